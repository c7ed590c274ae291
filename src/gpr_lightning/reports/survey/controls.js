// The totals and the controls, and what follows from using them.
let drawing = false;
function redraw() {
  if (drawing) return;
  drawing = true;
  requestAnimationFrame(() => {
    drawing = false;
    drawOverview();
    drawRadargram();
  });
}

function totalCard(name, label) {
  const title = element("span", { className: "name" }, name), detail = element("span", { className: "quiet" });
  const count = element("b"), card = element(label === null ? "div" : "label", { className: "total" }, count, title, detail);
  if (label !== null) {
    card.style.setProperty("--colour", colour(label));
    const onchange = ({ target }) => (state.hiddenLabels[target.checked ? "delete" : "add"](label), update());
    title.append(element("input", { type: "checkbox", checked: true, title: "Show this class", onchange }));
  }
  $("totals").append(card);
  return (confident) => {
    const defects = confident.filter((defect) => label === null || defect.label === label);
    const located = defects.filter((defect) => "length_m" in defect);
    const kilometres = roads.reduce((sum, entry) => sum + entry.road.length, 0) / 1000;
    const files = new Set(defects.map((defect) => defect.source)).size;
    count.textContent = number(defects.length);
    detail.textContent = [
      roads.length && `${number(located.reduce((sum, defect) => sum + defect.length_m, 0), 1)} m in all`,
      kilometres >= 0.1 && `${number(located.length / kilometres, 1)} per km`,
      report.sources.length > 1 && `in ${number(files)} of ${number(report.sources.length)} files`,
      report.classes[label]?.repair,
    ].filter(Boolean).join(" · ");
  };
}
const cards = [totalCard("All defects", null), ...report.classes.map(({ name }, label) => totalCard(name, label))];

function update() {
  const confident = report.defects.filter((defect) => defect.confidence >= state.threshold);
  state.shown = confident.filter((defect) => !state.hiddenLabels.has(defect.label));
  state.here = state.shown.filter((defect) => defect.source === state.source);
  sortShown();
  for (const showTotal of cards) showTotal(confident);
  const chosen = Number(state.threshold.toFixed(3)), asListed = state.threshold === report.threshold;
  $("confidence").value = state.threshold;
  $("confidence-value").textContent = chosen;
  $("reset").disabled = asListed;
  $("confidence-note").textContent = asListed ? "as in defects.csv" : `to save this list, predict with --threshold ${chosen}`;
  drawList();
  redraw();
}

function showSource(index) {
  $("source").value = state.source = index;
  $("go-choice").hidden = !source().road;
  update();
  goTo(0, source().road ? 1 : Math.min(plotHeight() / source().height, Math.max(plotWidth() / source().width, 0.5)));
}

function select(defect, { jump = true } = {}) {
  state.selected = defect;
  if (defect.source !== state.source) showSource(defect.source);
  if (jump) goTo(middle(defect), Math.min(zoom, (0.9 * plotWidth()) / (defect.box[2] - defect.box[0])));
  $("radargram-panel").scrollIntoView({ block: "nearest" });
  revealInList(defect);
  redraw();
}

function step(by) {
  const index = state.shown.indexOf(state.selected), [from] = visibleColumns();
  const inView = !order.column && state.here.find((defect) => defect.box[2] > from);
  const next = index < 0 ? inView || state.shown[0] : state.shown[index + by];
  if (next) select(next);
}

$("confidence").min = report.lowest;
$("confidence").oninput = ({ target }) => {
  state.threshold = Math.max(report.lowest, Math.round(100 * target.value) / 100);
  update();
};
$("confidence").onkeydown = (event) => {
  const by = { ArrowLeft: -0.01, ArrowDown: -0.01, ArrowRight: 0.01, ArrowUp: 0.01 }[event.key];
  if (!by) return;
  event.preventDefault();
  event.target.value = state.threshold + by;
  event.target.oninput(event);
};
$("reset").onclick = () => ((state.threshold = report.threshold), update());
for (const [index, { name }] of report.sources.entries()) $("source").append(new Option(name, index));
$("source-choice").hidden = report.sources.length < 2;
$("source").onchange = ({ target }) => showSource(Number(target.value));
$("go").onchange = ({ target }) => target.value && goTo(columnAt(Number(target.value)));
$("boxes").onchange = scroller.onscroll = redraw;
$("zoom-in").onclick = () => goTo(centreColumn(), zoom * 2);
$("zoom-out").onclick = () => goTo(centreColumn(), zoom / 2);
$("previous").onclick = () => step(-1);
$("next").onclick = () => step(1);
list.onscroll = window.onafterprint = () => drawList();
list.onkeydown = (event) => {
  const by = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (by) event.preventDefault(), step(by);
};
window.onbeforeprint = () => drawList(true);
window.onresize = () => goTo(centreColumn());
// The pictures follow this script, so that the list is there at once.
window.onload = redraw;

buildListHeadings();
showSource(state.source);
