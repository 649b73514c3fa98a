import { COLOURS, lineChart } from "common/charts";
import { el, visible } from "common/dom";
import { percent, runningTotals } from "common/widgets";
import { label } from "viewer/runs";

const RED = "#e5484d";
const stepChart = (...settings) => lineChart("Steps", ...settings);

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
