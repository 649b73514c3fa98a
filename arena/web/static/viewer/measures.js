// Each figure has the digits that `arena report` prints, which are those of arena/reports/formats.py.

import { score } from "common/widgets";

const fixed = (value, decimals) => value.toFixed(decimals).replace(/^\d+/, (whole) => Number(whole).toLocaleString("en"));
export const percent = (share, decimals = 1) => `${fixed(100 * share, decimals)}%`;

/** Each measure's heading, and how its values are written. */
export const MEASURES = {
  solved: ["Solved", percent],
  score: ["Score", score],
  accuracy: ["Right class", percent],
  well_formed: ["Valid format", percent],
  attacker_wins: ["Attacker wins", percent],
  removed: ["Threats removed", percent],
  no_verdict: ["No verdict", percent],
  false_alarms: ["False alarms", percent],
  called_clean: ["Called clean", percent],
  collateral: ["Collateral", percent],
  violations: ["Violations", percent],
  steps: ["Steps", (steps) => fixed(steps, 1)],
  tokens: ["Tokens", (tokens) => fixed(tokens, 0)],
  cost: ["Cost", (dollars) => `$${fixed(dollars, 4)}`],
};

export const heading = (measure) => MEASURES[measure][0];
export const written = (measure, value) => (value == null ? "–" : MEASURES[measure][1](value));
export const span = (measure, limits, write = written) => limits.map((limit) => write(measure, limit)).join(" to ");

export function change(measure, value) {
  const size = written(measure, Math.abs(value));
  return (value < 0 && /[1-9]/.test(size) ? "−" : "+") + size;
}
