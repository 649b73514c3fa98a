// A score, figure by figure, each with its arithmetic and its reasons.

import { el } from "common/dom";

const typeset = (text) => text.replaceAll("*", "×").replaceAll("/", "÷").replaceAll("-", "−").replace("^2", "²");

export function account({ rule, total }) {
  return [el("p.muted", rule), el("ul.terms", term(total))];
}

function term({ name, value, most, working, why, parts }) {
  return el(
    "li.term",
    el(
      "div.head",
      el("b", name),
      el("span.number", el((most || 1) - value > 0.00011 ? "b.value.bad" : "b.value.good", typeset(value)), +most > 0 && el("span.muted", ` of ${most}`)),
    ),
    working && working !== value && el("code.working", `= ${typeset(working)}`),
    why.map((reason) => el("p.muted", reason)),
    parts.length > 0 && el("ul.terms", parts.map(term)),
  );
}
