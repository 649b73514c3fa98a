import { el } from "common/dom";
import { figures, meter, runningTotals, score, signed, sparkline, threatChips } from "common/widgets";

/** The panel beside the terminal. */
export function status(view) {
  const left = view.max_steps - view.step;
  const title = view.masked ? "Blind" : `${view.task}, seed ${view.seed}, ${view.mode}`;
  const rewards = view.masked ? {} : { Score: score(view.score), Reward: signed(runningTotals(view.rewards).at(-1)) };
  return [
    el("h2", title),
    el("dl.figures", figures({ "Steps left": left, ...rewards })),
    meter(left / view.max_steps),
    view.masked
      ? el("p.muted", "Rewards would tell you how much is left, so they wait for the debrief.")
      : [el("div", el("small.muted", "Reward so far"), sparkline(view.rewards)), el("div.row", threatChips(view.threats))],
  ];
}
