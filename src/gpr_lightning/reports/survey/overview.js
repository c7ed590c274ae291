// The whole survey at a glance: defects per 100 m, and the GPS track. A click on either goes there.
const BIN_M = 100, METRES_PER_DEGREE = 111_195;

function drawDensity() {
  const { chainage } = source().road, canvas = $("density");
  const { width, height, fill, write } = surface(canvas);
  const start = Math.floor(least(chainage) / BIN_M) * BIN_M;
  // A last few centimetres do not earn a bar of their own.
  const count = Math.max(1, Math.ceil((most(chainage) - start) / BIN_M - 0.005));
  const binOf = (metres) => clamp(Math.floor((metres - start) / BIN_M), 0, count - 1);
  const bins = Array.from({ length: count }, () => report.classes.map(() => 0));
  for (const defect of state.here) bins[binOf((defect.start_m + defect.end_m) / 2)][defect.label]++;
  const totals = bins.map((bin) => bin.reduce((a, b) => a + b)), peak = most(totals);
  const stretch = (bin) => `${number(start + bin * BIN_M)}–${number(start + (bin + 1) * BIN_M)} m`;
  $("density-note").textContent = peak ? `most: ${peak} at ${stretch(totals.indexOf(peak))}` : "none";

  const left = 30, right = width - 24, top = 8, bottom = height - 24, bar = (right - left) / count;
  const xOf = (metres) => left + ((metres - start) / BIN_M) * bar;
  const unit = (bottom - top) / Math.max(peak, 1), gap = bar > 4 ? Math.min(bar * 0.12, 6) : 0;
  for (const [value, text] of ticks(0, Math.max(peak, 1), 4, 1)) {
    fill(LINE, left, Math.round(bottom - value * unit), right - left, 1);
    write(text, left - 6, bottom - value * unit, "right");
  }
  bins.forEach((bin, index) => {
    let y = bottom;
    bin.forEach((defects, label) => {
      y -= defects * unit;
      fill(colour(label), left + index * bar + gap / 2, y, Math.max(bar - gap, 1), defects * unit);
    });
  });
  const [divisor, name] = count > 10 ? [1000, "km"] : [1, "m"];
  for (const [value, text] of ticks(start / divisor, (start + count * BIN_M) / divisor, width / 90)) {
    fill(QUIET, xOf(value * divisor), bottom, 1, 4);
    write(`${text} ${name}`, xOf(value * divisor), bottom + 14);
  }
  const [from, to] = visibleColumns().map((x) => xOf(chainageAt(x)));
  fill("#1c273326", from, top, to - from, bottom - top);
  fill(INK, (from + to) / 2 - 0.75, 0, 1.5, bottom);

  const metresAt = (event) => start + ((event.offsetX - left) / bar) * BIN_M;
  canvas.onclick = (event) => goTo(columnAt(metresAt(event)));
  canvas.onmousemove = (event) => {
    const bin = binOf(metresAt(event));
    canvas.title = `${stretch(bin)}: ${bins[bin].map((n, i) => `${n} ${report.classes[i].name}`).join(", ")}`;
  };
}

function drawMap() {
  const { track } = source().road, canvas = $("map");
  const { pen, width, height, fill, write } = surface(canvas);
  const [, latitude0, longitude0] = track[0], narrowing = Math.cos((latitude0 * Math.PI) / 180);
  $("map-note").textContent = `from ${number(latitude0, 5)}, ${number(longitude0, 5)}`;
  const metres = (latitude, longitude) => [
    (((longitude - longitude0 + 540) % 360) - 180) * narrowing * METRES_PER_DEGREE,
    (latitude0 - latitude) * METRES_PER_DEGREE,
  ];
  const course = track.map(([, latitude, longitude]) => metres(latitude, longitude));
  const [[west, east], [north, south]] = [0, 1]
    .map((axis) => course.map((point) => point[axis]))
    .map((values) => [least(values), most(values)]);
  const scale = Math.min((width - 90) / Math.max(east - west, 5), (height - 44) / Math.max(south - north, 5));
  const place = ([x, y]) => [
    width / 2 + (x - (west + east) / 2) * scale,
    height / 2 - 8 + (y - (north + south) / 2) * scale,
  ];
  const points = course.map((point, i) => [...place(point), track[i][0]]);
  const circle = ([x, y], radius) => (pen.beginPath(), pen.arc(x, y, radius, 0, 2 * Math.PI));

  Object.assign(pen, { strokeStyle: "#c5cdd6", lineWidth: 7, lineJoin: "round", lineCap: "round" });
  for (const [x, y] of points) pen.lineTo(x, y);
  pen.stroke();
  for (const defect of state.here.filter((defect) => "latitude" in defect)) {
    pen.fillStyle = colour(defect.label);
    circle(place(metres(defect.latitude, defect.longitude)), 2);
    pen.fill();
  }
  const [from, to] = visibleColumns();
  circle(nearest(points, (point) => Math.abs(point[2] - (from + to) / 2)), 7);
  Object.assign(pen, { strokeStyle: INK, lineWidth: 2 }).stroke();
  const [startX, startY] = points[0], leftwards = startX <= points.at(-1)[0];
  write("start", startX + (leftwards ? -11 : 11), startY, leftwards ? "right" : "left");
  const rule = roundStep(40 / scale);
  fill(QUIET, 0, height - 8, rule * scale, 2);
  write(rule >= 1000 ? `${rule / 1000} km` : `${rule} m`, rule * scale + 6, height - 7, "left");
  write("N ↑", width - 2, height - 7, "right");

  canvas.onclick = (event) =>
    goTo(nearest(points, ([x, y]) => Math.hypot(x - event.offsetX, y - event.offsetY))[2]);
}

function drawOverview() {
  const { road } = source();
  $("overview").hidden = !road;
  $("map-panel").hidden = !road?.track.length;
  if (road) drawDensity();
  if (road?.track.length) drawMap();
}
