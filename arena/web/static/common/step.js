import { el } from "common/dom";
import { chip, signed } from "common/widgets";

/** A step's action, as a person would type it. */
export function actionText({ command, tool, args }) {
  return command ?? (Object.keys(args).length ? `${tool} ${JSON.stringify(args)}` : tool);
}

/** One item of a transcript. `label` is its number, or a link to it. */
export function stepItem(step, label) {
  const output = (text, tone) => text && el(`pre.output.${tone}`, { tabindex: 0 }, text.trimEnd());
  return el(
    step.security_violation ? "li.step.violation" : "li.step",
    el(
      "div.row.muted",
      label,
      step.role === "attacker" && chip("warn", "attacker"),
      step.security_violation && chip("bad", "refused"),
      step.forced && chip("warn", "not the agent's"),
      step.interactive && chip("warn", "interactive: cannot be replayed"),
      step.timed_out && chip("warn", "timed out"),
      step.truncated && chip("warn", "shortened"),
      step.exit_code !== 0 && !step.security_violation && el("span", `exit code ${step.exit_code}`),
      step.reward != null && el(step.reward < 0 ? "span.bad" : "span", `reward ${signed(step.reward, 3)}`),
    ),
    step.rejected?.map(({ reply, reason }) => el("details", el("summary", `Unusable reply: ${reason}`), el("pre", reply))),
    step.thought && el("p.thought", step.thought),
    step.forced ? el("p.warn", "The arena ended the turn here.") : el("pre.command", actionText(step)),
    step.security_violation ? el("p.bad", step.security_violation) : [output(step.stdout, ""), output(step.stderr, "bad")],
    step.reply && el("details", el("summary", "The model's whole reply"), el("pre", step.reply)),
  );
}
