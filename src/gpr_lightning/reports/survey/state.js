// What the page shows, and the helpers that its parts share.
const $ = (id) => document.getElementById(id);
const report = JSON.parse($("data").textContent);
// Told apart with any common colour blindness.
const COLOURS = ["#d55e00", "#0072b2", "#009e73", "#b04a86", "#a87800", "#5b4bb5"];
const INK = "#1c2733", QUIET = "#5b6877", LINE = "#dde2e8";

const state = {
  threshold: report.threshold,
  hiddenLabels: new Set(),
  source: report.defects.find((defect) => defect.id)?.source ?? 0,
  selected: null,
  shown: [], // the defects that pass the filters, in the list's order
  here: [], // those of them in the current source
};

const source = () => report.sources[state.source];
const colour = (label) => COLOURS[label % COLOURS.length];
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const middle = (defect) => (defect.box[0] + defect.box[2]) / 2;
const least = (values) => values.reduce((a, b) => Math.min(a, b), Infinity);
const most = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);
const nearest = (items, distance) => items.reduce((a, b) => (distance(b) < distance(a) ? b : a));

const formats = [];
function number(value, decimals = 0) {
  formats[decimals] ??= new Intl.NumberFormat("en", {
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
  });
  return formats[decimals].format(value + 0);
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// The value of `to` where `from`, which may rise or fall, first passes `value`; else at its nearer end.
function interpolate(value, from, to) {
  for (let i = 1; i < from.length; i++) {
    const share = (value - from[i - 1]) / (from[i] - from[i - 1]);
    if (share >= 0 && share <= 1) return to[i - 1] + share * (to[i] - to[i - 1]);
  }
  return Math.abs(value - from[0]) < Math.abs(value - from.at(-1)) ? to[0] : to.at(-1);
}
const chainageAt = (x) => interpolate(x, source().road.x, source().road.chainage);
const columnAt = (metres) => interpolate(metres, source().road.chainage, source().road.x);

// The smallest 1, 2 or 5 times a power of ten that is at least `rough`.
function roundStep(rough) {
  const power = 10 ** Math.floor(Math.log10(rough));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
}

// About `count` round values from `low` to `high`, each with its text.
function ticks(low, high, count, leastStep = 1e-6) {
  const step = roundStep(Math.max((high - low) / count, leastStep)), values = [];
  const decimals = Math.max(0, -Math.floor(Math.log10(step)));
  for (let i = Math.ceil(low / step); i * step <= high; i++) values.push([i * step, number(i * step, decimals)]);
  return values;
}

// A cleared canvas that is drawn on in CSS pixels and stays sharp on any screen.
function surface(canvas) {
  const width = canvas.clientWidth, height = canvas.clientHeight;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "12px system-ui, sans-serif";
  pen.textBaseline = "middle";
  const fill = (style, ...rectangle) => Object.assign(pen, { fillStyle: style }).fillRect(...rectangle);
  const write = (text, x, y, align = "center", style = QUIET) =>
    Object.assign(pen, { fillStyle: style, textAlign: align }).fillText(text, x, y);
  return { pen, width, height, fill, write };
}
