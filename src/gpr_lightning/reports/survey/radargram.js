// A window onto the radargram. Only the strips in view are decoded and drawn.
const MARGIN = { left: 52, right: 56, top: 18, bottom: 24 };
const STRIPS_KEPT = 32;
const MAX_SCROLL_WIDTH = 15e6; // browsers lay out nothing wider
const scroller = $("scroller"), strips = new Map();
let zoom = 1; // screen pixels per column

const plotWidth = () => scroller.clientWidth - MARGIN.left - MARGIN.right;
const plotHeight = () => $("radargram").clientHeight - MARGIN.top - MARGIN.bottom;
const screenX = (x) => MARGIN.left + x * zoom - scroller.scrollLeft;
const screenY = (y) => MARGIN.top + (y * plotHeight()) / source().height;
const centreColumn = () => (scroller.scrollLeft + plotWidth() / 2) / zoom;
const visibleColumns = () =>
  [0, plotWidth()].map((offset) => Math.min((scroller.scrollLeft + offset) / zoom, source().width));

function onScreen({ box: [left, top, right, bottom] }) {
  return [screenX(left), screenY(top), (right - left) * zoom, screenY(bottom) - screenY(top)];
}

function goTo(column, newZoom = zoom) {
  zoom = Math.min(clamp(newZoom, 1 / 16, 8), MAX_SCROLL_WIDTH / source().width);
  $("radargram").style.width = `${scroller.clientWidth}px`;
  $("road").style.width = `${source().width * zoom + MARGIN.left + MARGIN.right}px`;
  scroller.scrollLeft = column * zoom - plotWidth() / 2;
  redraw();
}

function strip(index) {
  const id = `strip-${state.source}-${index}`;
  if (!strips.has(id) && $(id)) {
    const src = `data:image/jpeg;base64,${$(id).textContent}`;
    strips.set(id, element("img", { onload: redraw, src }));
    if (strips.size > STRIPS_KEPT) strips.delete(strips.keys().next().value);
  }
  return strips.get(id);
}

function drawRadargram() {
  const canvas = surface($("radargram")), { pen } = canvas, [from, to] = visibleColumns();
  pen.save();
  pen.rect(MARGIN.left, MARGIN.top, plotWidth(), plotHeight());
  pen.clip();
  canvas.fill("#808080", MARGIN.left, MARGIN.top, (to - from) * zoom, plotHeight());
  source().strips.forEach(([start, stop], index) => {
    const image = stop > from && start < to && strip(index), left = Math.floor(screenX(start));
    if (image?.naturalWidth) pen.drawImage(image, left, MARGIN.top, Math.floor(screenX(stop)) - left, plotHeight());
  });
  if ($("boxes").checked) {
    for (const defect of state.here) if (defect.box[2] > from && defect.box[0] < to) drawBox(canvas, defect);
  }
  pen.restore();
  drawAxes(canvas, from, to);
}

function drawBox({ pen, fill, write }, defect) {
  const [x, y, width, height] = onScreen(defect), chosen = defect === state.selected;
  for (const [strokeStyle, lineWidth] of [[chosen ? "#ffe100" : "#ffffffb0", chosen ? 7 : 4], [colour(defect.label), 2]]) {
    Object.assign(pen, { strokeStyle, lineWidth }).strokeRect(x, y, width, height);
  }
  if (zoom < 0.4 && !chosen) return;
  const name = `${defect.id ? `#${defect.id} ` : ""}${report.classes[defect.label].name}`;
  const text = `${name} ${number(defect.confidence, 2)}`, room = pen.measureText(text).width + 8;
  const left = clamp(x - 1, MARGIN.left, MARGIN.left + plotWidth() - room);
  const top = y - 18 < MARGIN.top ? y + height + 2 : y - 18;
  fill(colour(defect.label), left, top, room, 16);
  write(text, left + 4, top + 8.5, "left", "#fff");
}

function drawAxes({ fill, write }, from, to) {
  const { road, height, name } = source(), bottom = MARGIN.top + plotHeight(), right = screenX(to);
  const ends = road ? [from, to].map(chainageAt) : [from, to], unit = road ? "m" : "px";
  for (const [value, text] of ticks(least(ends), most(ends), Math.max(1, ((to - from) * zoom) / 80))) {
    const x = screenX(road ? columnAt(value) : value);
    fill(QUIET, x, bottom, 1, 4);
    write(`${text} ${unit}`, x, bottom + 14);
  }
  const [first, step] = road ? [road.topNs, road.nsPerPixel] : [0, 1], last = first + height * step;
  write(road ? "time, ns" : "row, px", 0, 7, "left");
  for (const [value, text] of ticks(first, last, 6)) {
    const y = screenY((value - first) / step);
    fill(QUIET, MARGIN.left - 4, y, 4, 1);
    write(text, MARGIN.left - 7, y, "right");
  }
  if (road) {
    write("depth, m", right + MARGIN.right, 7, "right");
    for (const [depth, text] of ticks(0, last * report.metresPerNs, 7)) {
      const y = screenY((depth / report.metresPerNs - first) / step);
      fill(QUIET, right, y, 4, 1);
      write(text, right + 7, y, "left");
    }
  }
  const file = report.sources.length > 1 ? `${name}, ` : "";
  $("position").textContent = `${file}${ends.map((end) => number(end, road ? 1 : 0)).join(" to ")} ${unit}`;
}

let dragged = 0;
$("radargram").onpointerdown = () => (dragged = 0);
$("radargram").onpointermove = (event) => {
  if (event.buttons !== 1 || event.pointerType !== "mouse") return;
  scroller.scrollLeft -= event.movementX;
  dragged += Math.abs(event.movementX);
};
$("radargram").onclick = ({ offsetX, offsetY }) => {
  const hit = state.here.find((defect) => {
    const [x, y, width, height] = onScreen(defect);
    return offsetX >= x && offsetX <= x + width && offsetY >= y && offsetY <= y + height;
  });
  if (hit && dragged < 4) select(hit, { jump: false });
};
