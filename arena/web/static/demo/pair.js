// One case, and what each of two runs made of it.

import { el } from "common/dom";
import { stepItem } from "common/step";
import { briefing, chip, outcome, score } from "common/widgets";

export const SIDES = ["Before", "After"];

export function pairCard({ task, seed, sides }) {
  const [text] = sides.map((side) => side.briefing);
  const truth = sides[0].breakdown.classification?.truth;
  const logs = text.split("\nLOGS\n")[1]; // In triage, all that differs from case to case.
  return el(
    "article.card.stack.case",
    el("div.row", el("h2", `${task}, seed ${seed}`), truth && el("span.muted", `The right answer is ${truth}.`)),
    logs && el("pre", logs.trimEnd()),
    el("details", el("summary", "The whole briefing"), briefing(text)),
    el("div.pair.sides", sides.map((record, at) => side(SIDES[at], record))),
  );
}

function side(title, record) {
  const [{ reply, rejected = [] } = {}] = record.steps;
  const head = el("div.row", el("h3", title), outcome(record), el("span.muted", `score ${score(record.score)}`));
  // Its one step is then the runner's, and only the reply is the model's own.
  if (record.steps.length === 1 && !reply && rejected.length > 0) {
    const shown = el("pre.unusable", { tabindex: 0 }, rejected.at(-1).reply);
    return el("section", head, el("div.step", el("div.row", chip("warn", "unusable reply")), shown));
  }
  return el("section", head, el("ol.transcript", { tabindex: 0 }, record.steps.map((step, at) => stepItem(step, `Step ${at + 1}`))));
}
