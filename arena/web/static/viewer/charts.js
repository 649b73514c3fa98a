import { el, visible } from "common/dom";
import { percent, runningTotals } from "common/widgets";
import { label } from "viewer/runs";

// Mid-tones, which read on both a light and a dark page.
const COLOURS = ["#14a899", "#e08a1e", "#5b8def", "#c764c4", "#8aa523", "#9a7b66", "#38a8d8", "#e0668c"];
const RED = "#e5484d";
Object.assign(Chart.defaults, { color: "#778598", borderColor: "#77859830", animation: false, maintainAspectRatio: false });
Chart.defaults.font.family = "system-ui, sans-serif";

let wanted = [];

/** Call once the view is on the page, where each chart can learn its size. */
export function drawCharts() {
  for (const chart of Object.values(Chart.instances)) chart.destroy();
  for (const [canvas, settings] of wanted) if (canvas.isConnected) new Chart(canvas, settings);
  wanted = [];
}

function stepChart(description, datasets, y, legend) {
  const canvas = el("canvas", { role: "img", "aria-label": description });
  const x = { type: "linear", bounds: "data", ticks: { precision: 0, includeBounds: false }, title: { display: true, text: "Steps" } };
  const options = { scales: { x, y }, plugins: { legend }, interaction: { mode: "nearest", intersect: false } };
  wanted.push([canvas, { type: "line", data: { datasets }, options }]);
  return canvas;
}

export function stepsToSolve(runs) {
  const length = Math.max(...runs.map((run) => run.solved_within.length)) + 1;
  const datasets = runs.map((run, index) => ({
    label: visible(label(run, runs)).slice(0, 60),
    data: Array.from({ length }, (_, x) => ({ x, y: run.solved_within[x] ?? run.solved_within.at(-1) })),
    borderColor: COLOURS[index % COLOURS.length],
    backgroundColor: COLOURS[index % COLOURS.length],
    borderDash: index < COLOURS.length ? [] : [6, 4],
    borderWidth: 2,
    pointRadius: 0,
    stepped: true,
    clip: 4,
  }));
  const summary = runs.map((run) => `${run.agent}: ${percent(run.solved_within.at(-1))} in ${run.solved_within.length - 1} steps`);
  const y = { min: 0, max: 1, ticks: { stepSize: 0.25, callback: percent } };
  const legend = { align: "start", labels: { boxWidth: 14, boxHeight: 2 } };
  return el("div.chart", stepChart(`Episodes solved. ${summary.join(". ")}`, datasets, y, legend));
}

export function rewardCurve(steps) {
  const refused = [false, ...steps.map((step) => Boolean(step.security_violation))];
  const colours = refused.map((is) => (is ? RED : COLOURS[0]));
  const dataset = {
    data: runningTotals(steps.map((step) => step.reward)).map((y, x) => ({ x, y })),
    borderColor: COLOURS[0],
    borderWidth: 2,
    pointBackgroundColor: colours,
    pointBorderColor: colours,
    pointRadius: refused.map((is) => (is ? 6 : 2)),
    pointStyle: refused.map((is) => (is ? "rectRot" : "circle")),
    clip: 8,
  };
  const y = { title: { display: true, text: "Reward so far" } };
  return el("div.chart.short", stepChart("Reward so far. Each step below gives its own.", [dataset], y, { display: false }));
}
