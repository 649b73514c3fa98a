import { percent } from "common/widgets";

// As in the terminal: rounded, but 1.000 never stands for less.
const score = (value) => (value < 1 ? Math.min(value, 0.999) : value).toFixed(3);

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
  steps: ["Steps", (steps) => steps.toFixed(1)],
  tokens: ["Tokens", (tokens) => Math.round(tokens).toLocaleString("en")],
  cost: ["Cost", (dollars) => `$${dollars.toFixed(4)}`],
};

export const heading = (measure) => MEASURES[measure][0];
export const written = (measure, value) => (value == null ? "–" : MEASURES[measure][1](value));
export const change = (measure, value) => (value < 0 ? "−" : value > 0 ? "+" : "") + written(measure, Math.abs(value));
export const span = (measure, limits, write = written) => limits.map((limit) => write(measure, limit)).join(" to ");
