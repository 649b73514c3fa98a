import { el } from "common/dom";
import { figures, runningTotals, score, signed, threatChips } from "common/widgets";

const FEW_STEPS = 5;

export const title = (view) => (view.masked ? "A blind episode" : `${view.task}, seed ${view.seed}, ${view.mode}`);

/** The bar that stays at the top of the window. */
export function status(view) {
  const left = view.max_steps - view.step;
  const steps = view.shell && left <= FEW_STEPS && !view.ended ? el("span.warn", left) : left;
  const earned = view.masked || view.ended ? {} : { Score: score(view.score), Reward: signed(runningTotals(view.rewards).at(-1)) };
  return [el("h2", title(view)), el("dl.figures", figures({ "Steps left": steps, ...earned }))];
}

/** What stands under that bar. */
export function guidance(view) {
  if (view.ended) return [];
  const left = view.max_steps - view.step;
  const ending = view.reports.length ? "The last is kept for your report." : "After the last, the episode is scored as it stands.";
  const warning = left === 1 && view.reports.length ? "One step is left, and it is kept for your report." : `Steps left: ${left}. ${ending}`;
  return [
    view.shell && left <= FEW_STEPS && el("p.notice.warn", warning),
    view.threats?.length > 0 && el("div.row", threatChips(view.threats)),
    view.hints.map((hint, index) => el("p.notice.hint", `Hint ${index + 1}: ${hint}`)),
  ];
}
