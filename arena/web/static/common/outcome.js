// How an episode ended and why it was not solved, from the words of arena/reports/outcomes.py.

import { el } from "common/dom";
import { chip, outcome } from "common/widgets";

export const hintChip = (hints) => hints > 0 && chip("warn", `${hints} hint${hints > 1 ? "s" : ""}`);

export function outcomeChips(ended) {
  return [outcome(ended), ended.mishap && chip("warn", ended.mishap), hintChip(ended.hints)];
}

/** Whether the ending says more about a failure than the grade does. */
export const endedBadly = ({ mishap, stop_reason: stop }) => Boolean(mishap) || ["error", "box_wrecked", "abandoned"].includes(stop);

export function explanation(ended) {
  return [
    el(endedBadly(ended) ? "p.notice.warn.ending" : "p.muted.ending", ended.ending),
    ended.why.length > 0 && el("div.notice.bad.why", el("b", "Why it was not solved"), ended.why.map((reason) => el("p", reason))),
  ];
}
