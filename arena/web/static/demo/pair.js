// One case, and what each of two runs made of it.

import { el } from "common/dom";
import { outcomeChips } from "common/outcome";
import { stepItem } from "common/step";
import { briefing, score } from "common/widgets";

export function pairCard({ task, seed, sides: records, scores }, runs, titles) {
  const text = records[0].briefing;
  const truth = records[0].breakdown.classification?.truth;
  const logs = text.split("\nLOGS\n")[1]; // In triage, all that differs from case to case.
  const mean = (record, at) => runs[at].repeats > 1 && ` in repeat ${record.repeat}, and ${score(scores[at])} over all`;
  return el(
    "article.card.stack.case",
    el("div.row", el("h2", `${task}, seed ${seed}`), truth && el("span.muted", `The right answer is ${truth}.`)),
    logs && el("pre", logs.trimEnd()),
    el("details", el("summary", "The whole briefing"), briefing(text)),
    el("div.pair.sides", records.map((record, at) => side(titles[at], record, mean(record, at)))),
  );
}

function side(title, { outcome, steps }, mean) {
  const head = el("div.row", el("h3", title), outcomeChips(outcome), el("span.muted", `score ${score(outcome.score)}`, mean));
  const why = [outcome.mishap && el("p.warn", outcome.ending), outcome.why.length > 0 && el("p.bad", outcome.why.join(" "))];
  // Its one step is then the arena's, and only the reply is the model's own.
  if (steps.length === 1 && steps[0].forced && steps[0].rejected.length > 0) {
    return el("section", head, why, el("div.step", el("pre.unusable", { tabindex: 0 }, steps[0].rejected.at(-1).reply)));
  }
  return el("section", head, why, el("ol.transcript", { tabindex: 0 }, steps.map((step, at) => stepItem(step, `Step ${at + 1}`))));
}
