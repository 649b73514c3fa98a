import { el } from "common/dom";
import { endedBadly, outcomeChips } from "common/outcome";
import { chip, meter, score, sparkline, threatChips } from "common/widgets";

export const TWIN = "Hidden while this case is played blind.";
export const isTwin = (row) => row.masked && (row.ended || row.mode !== "blind");
export const title = (row) => `#${row.number} ${row.masked ? "Task hidden" : `${row.task}, seed ${row.seed}`}`;

export function cardContent(row) {
  const refused = row.violations > 0 && el("span.bad", `${row.violations} refused · `);
  const state = row.outcome ? outcomeChips(row.outcome) : chip("muted", row.ended ? "ended" : row.mode);
  return [
    el("div.row.spread", el("b.clipped", title(row)), el("span.chips", state)),
    el("div.row.spread.muted", el("span.clipped", row.agent), el("span", refused, `step ${row.step} of ${row.max_steps}`)),
    meter(row.step / row.max_steps),
    el(row.busy ? "code.clipped.busy" : "code.clipped", row.last_command),
    row.masked ? el("div.foot.muted", isTwin(row) ? TWIN : "Blind: scores wait for the end.") : [standing(row), foot(row)],
  ];
}

function standing({ outcome, threats }) {
  if (outcome && endedBadly(outcome)) return el("div.reason.clipped.warn", outcome.ending);
  if (outcome && !outcome.solved) return el("div.reason.clipped.bad", outcome.why.join(" "));
  const active = threats.filter((threat) => !threat.neutralised).length;
  return el("div.threats", threats.length > 1 ? chip(active ? "bad" : "good", `${active} of ${threats.length} threats active`) : threatChips(threats));
}

/** Once it has ended, only the score that is saved counts. An error has none. */
function foot({ rewards, ended, outcome, score: soFar }) {
  return el("div.foot", sparkline(rewards), el("b", score(ended ? outcome?.score : soFar)));
}
