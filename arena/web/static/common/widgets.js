import { el, svg } from "common/dom";

const STOPS = { max_steps: "out of steps", box_wrecked: "box wrecked", abandoned: "abandoned", error: "error" };

export const percent = (share) => `${+(100 * share).toFixed(1)}%`;
export const signed = (value, digits = 2) => (value < 0 ? "−" : "+") + Math.abs(value).toFixed(digits);
// As in `arena report`: rounded to the nearest, but 1.000 never stands for less.
export const score = (value) => (value == null ? "–" : (value < 1 ? Math.min(value, 0.999) : value).toFixed(3));
export const chip = (tone, text) => el(`span.chip.${tone}`, text);
export const meter = (share) => el("span.meter", { style: `--share: ${100 * share}%` });

export function runningTotals(rewards) {
  let total = 0;
  return [0, ...rewards.map((reward) => (total += reward ?? 0))];
}

export function figures(values) {
  return Object.entries(values).map(([name, value]) => el("div", el("dt", name), el("dd", value)));
}

export function outcome({ solved, stop_reason }) {
  if (solved) return chip("good", "solved");
  return chip(stop_reason === "error" ? "warn" : "bad", STOPS[stop_reason] ?? "not solved");
}

export function threatChips(threats) {
  return threats.map(({ label, neutralised }) =>
    neutralised ? chip("good", `✓ ${label}: neutralised`) : chip("bad", `● ${label}: active`),
  );
}

const withCode = (line) => line.split(/`([^`]+)`/).map((piece, at) => (at % 2 ? el("code", piece) : piece));

export function briefing(text) {
  const lines = text.split("\n").filter((line) => line.trim());
  const kind = (line) => (line.startsWith("ALERT") ? "p.notice.warn" : /^L\d+ /.test(line) ? "pre" : "p");
  return el("div.briefing", lines.map((line) => el(kind(line), withCode(line))));
}

/** The reward so far, step by step. */
export function sparkline(rewards) {
  const totals = runningTotals(rewards);
  const [least, most] = [Math.min(...totals), Math.max(...totals, 0.25)];
  const height = (total) => (most - total) / (most - least);
  const width = Math.max(rewards.length, 8);
  const label = `Reward so far: ${signed(totals.at(-1))}`;
  const line = svg("svg", { class: "sparkline", viewBox: `0 0 ${width} 1`, preserveAspectRatio: "none", role: "img" });
  line.ariaLabel = label;
  line.append(
    svg("line", { x2: width, y1: height(0), y2: height(0) }),
    svg("polyline", { points: totals.map((total, step) => `${step},${height(total)}`).join(" ") }),
  );
  return line;
}
