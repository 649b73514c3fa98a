// The detail of the grade of a host or a fleet.

import { el } from "common/dom";
import { chip, percent } from "common/widgets";

const line = (tone, state, ...content) => el("p", chip(tone, state), " ", content);
const listed = (items, write) => items.length > 0 && el("ul.muted", items.map((item) => el("li", write(item))));

export function hostGrade({ breakdown: { threats = [], damaged = [], attempts = [], report, fleet }, verdict, outcome }) {
  return [
    threats.toSorted((a, b) => a.neutralised - b.neutralised).map((each) => threat(each, fleet)),
    damaged.map((asset) => line("warn", "damaged", asset)),
    report && outcome.stop_reason !== "box_wrecked" && reportGrade(report, verdict, outcome),
    attempts.length > 0 && el("details", el("summary", "What the grader tried"), listed(attempts, (attempt) => attempt)),
  ];
}

/** On a host, `left` names goals, such as "process ended", that were not met. In a fleet it says what still worked. */
function threat({ label, neutralised, left, returned }, fleet) {
  return el(
    "div.graded",
    neutralised ? line("good", "neutralised", label) : line("bad", left.length || !returned.length ? "still there" : "came back", label),
    listed(left, (text) => (fleet ? text : [el("b.bad", "✗ Goal not met: "), `“${text}”`])),
    listed(returned, (goal) => [el("b.bad", "✗ Goal met, but undone by the reboot: "), `“${goal}”`]),
  );
}

function reportGrade({ right_verdict: right, quality, missed, wrong }, { truth, given }, { solved }) {
  const tone = quality === 1 ? "good" : solved ? "warn" : "bad";
  const told = right ? `The verdict, ${truth}, was right.` : `${given ? `The verdict, ${given}, was wrong` : "No verdict was given"}: it was ${truth}.`;
  return el(
    "div.graded",
    line(tone, `report ${percent(quality)}`, told),
    listed(missed, (finding) => [el("b.bad", "✗ Not reported: "), el("code", finding)]),
    listed(wrong, (finding) => [el("b.bad", "✗ Wrongly reported: "), el("code", finding)]),
  );
}
