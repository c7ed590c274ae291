// The sortable list. Only the rows in view exist, so its length does not matter.
const ROW_HEIGHT = 30, ROWS_DRAWN = 40;
const list = $("list"), roads = report.sources.filter((entry) => entry.road);
const measure = (heading, key, decimals, width) => ({ heading, decimals, width, value: (defect) => defect[key] });
const edge = (heading, index) => ({ heading, decimals: 0, width: 10, value: (defect) => defect.box[index] });
const columns = [
  measure("#", "id", 0, 6),
  report.sources.length > 1 && { heading: "File", width: 16, value: (defect) => report.sources[defect.source].name },
  { heading: "Class", width: 12, dot: true, value: (defect) => report.classes[defect.label].name },
  measure("Confidence", "confidence", 2, 11),
  roads.length > 0 && [
    measure("Start, m", "start_m", 2, 9),
    measure("End, m", "end_m", 2, 9),
    measure("Length, m", "length_m", 2, 10),
    measure("Time, ns", "time_ns", 1, 9),
    measure("Depth, m", "depth_m", 2, 9),
  ],
  roads.some((entry) => entry.road.track.length) && [
    measure("Latitude", "latitude", 6, 9),
    measure("Longitude", "longitude", 6, 10),
  ],
  roads.length < report.sources.length && ["Left, px", "Top, px", "Right, px", "Bottom, px"].map(edge),
  report.classes.some((entry) => entry.repair) && {
    heading: "Repair",
    width: 17,
    value: (defect) => report.classes[defect.label].repair ?? "",
  },
].flat().filter(Boolean);
const order = { column: null, sign: 1 }; // without a column: file by file, along the road
const alignment = (column) => ("decimals" in column ? "" : "text");

function sortShown() {
  if (!order.column) return;
  const { value } = order.column, collator = new Intl.Collator("en", { numeric: true });
  const compare = "decimals" in order.column ? (a, b) => a - b : collator.compare;
  // Blanks go last either way.
  state.shown.sort((first, second) => {
    const a = value(first), b = value(second);
    return (a === undefined) - (b === undefined) || order.sign * compare(a, b) || 0;
  });
}

function buildListHeadings() {
  const total = columns.reduce((sum, column) => sum + column.width, 0);
  list.style.setProperty("--least-width", `${total * 11}px`);
  for (const column of columns) {
    const heading = element("th", { scope: "col", className: alignment(column) }, element("button", {}, column.heading));
    heading.style.width = `${(100 * column.width) / total}%`;
    heading.onclick = () => {
      Object.assign(order, { column, sign: order.column === column ? -order.sign : 1 });
      for (const other of heading.parentNode.children) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", order.sign > 0 ? "ascending" : "descending");
      list.scrollTop = 0;
      update();
    };
    list.querySelector("thead tr").append(heading);
  }
}

function listRow(defect) {
  const row = element("tr", { className: "defect", onclick: () => select(defect) });
  row.setAttribute("aria-current", defect === state.selected);
  for (const column of columns) {
    const value = column.value(defect), cell = element("td", { className: alignment(column) });
    if (column.dot) cell.append(element("span", { className: "dot", style: `background: ${colour(defect.label)}` }));
    if ("decimals" in column) cell.append(value === undefined ? "–" : number(value, column.decimals));
    else cell.append((cell.title = value));
    row.append(cell);
  }
  return row;
}

function drawList(everything = false) {
  const count = state.shown.length, drawn = everything ? count : ROWS_DRAWN;
  const first = clamp(Math.floor(list.scrollTop / ROW_HEIGHT) - 10, 0, Math.max(0, count - drawn));
  const rows = state.shown.slice(first, first + drawn).map(listRow);
  const spacer = (skipped) => element("tr", { style: `height: ${skipped * ROW_HEIGHT}px` });
  list.querySelector("tbody").replaceChildren(spacer(first), ...rows, spacer(count - first - rows.length));
  $("list-note").textContent = count
    ? `${number(count)} shown. Click a row to see it, or a heading to sort.`
    : "Nothing passes these filters.";
}

function revealInList(defect) {
  const top = state.shown.indexOf(defect) * ROW_HEIGHT;
  list.scrollTop = clamp(list.scrollTop, top + 2 * ROW_HEIGHT - list.clientHeight, top);
  drawList();
}
