// The breakdown of a SOC incident or a supply-chain review.

import { el, table } from "common/dom";
import { chip, meter } from "common/widgets";

const number = (value) => String(+value.toFixed(2)).replace("-", "−");

export function caseGrade({ parts, classification: { truth, given }, missed, wrong }) {
  const rows = Object.entries(parts).map(([name, { earned, possible }]) => [
    name.replaceAll("_", " "),
    el(earned < 0 ? "span.bad" : "span", number(earned)),
    number(possible),
    possible > 0 && meter(Math.max(earned, 0) / possible),
  ]);
  const listed = (title, items) => items.length > 0 && [el("h3", title), el("ul", items.map((item) => el("li", item)))];
  return [
    el("p", given === truth ? chip("good", "right class") : chip("bad", given ? "wrong class" : "no class given"), ` It was ${truth}. The answer was ${given ?? "not given"}.`),
    table(["Part", "Earned", "Possible", "Share"], rows),
    listed("Missed", missed),
    listed("Wrong", wrong),
  ];
}
