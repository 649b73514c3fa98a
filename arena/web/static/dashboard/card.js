import { el } from "common/dom";
import { chip, meter, outcome, score, sparkline, threatChips } from "common/widgets";

export const TWIN = "Hidden while this case is played blind.";
export const isTwin = (row) => row.masked && (row.ended || row.mode !== "blind");
export const title = (row) => `#${row.number} ${row.masked ? "Task hidden" : `${row.task}, seed ${row.seed}`}`;

function state(row) {
  if (!row.ended) return chip("muted", row.mode);
  return row.result ? outcome(row.result) : chip("muted", row.masked ? "ended" : "left");
}

export function cardContent(row) {
  const refused = row.violations > 0 && el("span.bad", `${row.violations} refused · `);
  const why = isTwin(row) ? TWIN : "Blind: scores wait for the end.";
  return [
    el("div.row.spread", el("b.clipped", title(row)), state(row)),
    el("div.row.spread.muted", el("span.clipped", row.agent), el("span", refused, `step ${row.step} of ${row.max_steps}`)),
    meter(row.step / row.max_steps),
    el(row.busy ? "code.clipped.busy" : "code.clipped", row.last_command),
    row.masked
      ? el("div.foot.muted", why)
      : [el("div.threats", threatChips(row.threats)), el("div.foot", sparkline(row.rewards), el("b", score(row.score)))],
  ];
}
