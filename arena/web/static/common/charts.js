import { el } from "common/dom";

// Mid-tones, which read on both a light and a dark page.
export const COLOURS = ["#14a899", "#e08a1e", "#5b8def", "#c764c4", "#8aa523", "#9a7b66", "#38a8d8", "#e0668c"];
Object.assign(Chart.defaults, { color: "#778598", borderColor: "#77859830", animation: false, maintainAspectRatio: false });
Chart.defaults.font.family = "system-ui, sans-serif";

let wanted = [];

/** Call once the view is on the page, where each chart can learn its size. */
export function drawCharts() {
  for (const chart of Object.values(Chart.instances)) chart.destroy();
  for (const [canvas, settings] of wanted) if (canvas.isConnected) new Chart(canvas, settings);
  wanted = [];
}

export function lineChart(counted, description, datasets, y, legend) {
  const canvas = el("canvas", { role: "img", "aria-label": description });
  const x = { type: "linear", bounds: "data", ticks: { precision: 0, includeBounds: false }, title: { display: true, text: counted } };
  const options = { scales: { x, y }, plugins: { legend }, interaction: { mode: "nearest", intersect: false } };
  wanted.push([canvas, { type: "line", data: { datasets }, options }]);
  return canvas;
}
