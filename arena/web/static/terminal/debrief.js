// What happened, what it scored and why. The server works it all out, and this lays it out.

import { el, fill } from "common/dom";
import { fleetPicture } from "common/fleet";
import { request } from "common/request";
import { actionText } from "common/step";
import { chip, figures, outcome } from "common/widgets";
import { account } from "terminal/account";
import { wholeOutput } from "terminal/evidence";
import { remember, techniques } from "terminal/techniques";
import { things } from "terminal/things";

const card = (title, ...content) => el("section.card.stack", el("h2", title), content);
let asked = {};

export function debrief({ key, result, debrief: answers, step, violations, steps }) {
  // An episode that the arena failed in has no score and no answers.
  if (!answers) return summary(result ?? {}, {}, { Steps: step });
  const { breakdown } = result;
  const hasLooks = answers.solution.some(({ fixes }) => !fixes);
  const lesson = hasLooks ? lessonOf(key) : Promise.resolve([]);
  remember(key, answers.techniques ?? []);
  return [
    summary(result, answers, { Steps: step, Refused: violations }),
    el(
      "div.columns",
      el("div.stack", answers.account && card("Your score", account(answers.account))),
      el("div.stack", things(answers.things ?? [], steps, answers.solution, lesson), techniques()),
    ),
    breakdown.fleet && card("Map and timeline", fleetPicture(breakdown.fleet)),
    card("The reference solution", hasLooks && progress(lesson), el("ol.transcript", answers.solution.map((each, at) => solutionStep(each, at, lesson)))),
  ];
}

/** The steps of the reference solution, as played on a new box. The page may be drawn again without asking twice. */
function lessonOf(key) {
  if (asked.key !== key) {
    asked = { key, lesson: request(`/web/episodes/${key}/lesson`).then(({ steps }) => steps) };
    asked.lesson.catch(() => asked.key === key && (asked = {}));
  }
  return asked.lesson;
}

function summary(result, { story, account }, counts) {
  const hints = result.breakdown?.hints;
  const retry = el("button.primary", "Play this case again");
  retry.addEventListener("click", () => dispatchEvent(new CustomEvent("retry")));
  const score = [account?.total.value ?? String(result.score ?? "none"), hints > 0 && [" ", chip("warn", `with ${hints} ${hints > 1 ? "hints" : "hint"}`)]];
  const needs = (account?.needs ?? []).map(({ text, is_met }) => el("li", is_met ? chip("good", "met") : chip("bad", "not met"), el("span", text)));
  return el(
    "section.card.stack",
    el("div.row.spread", el("div.row", el("h2.result", "Debrief"), outcome(result)), retry),
    el("dl.figures", figures({ Score: score, ...counts })),
    el(
      "div.columns",
      needs.length > 0 && el("div.stack.tight", el("h3", "A solve needs"), el("ul.marked", needs)),
      story && el("div.stack.tight", el("h3", "What happened"), story.split("\n").map((paragraph) => el("p", paragraph))),
    ),
  );
}

function progress(lesson) {
  const line = el("p.muted.loading", { role: "status" }, "It is being played on a new box of the same case, for its real output.");
  lesson
    .then(
      () => fill(line, "This output is from a new box of the same case, on which it was played up to its last look."),
      (error) => fill(line, `It could not be played: ${error.message} Reload the page to try again.`),
    )
    .then(() => line.classList.remove("loading"));
  return line;
}

function solutionStep({ thought, command, fixes, tool, args }, at, lesson) {
  const label = el("div.row.muted", `Step ${at + 1}`, fixes && chip("good", tool ? "response" : "fix"));
  const item = el("li.step", label, el("p.thought", thought), el("pre.command", tool ? actionText({ tool, args }) : command));
  lesson.then((played) => played[at]?.stdout && item.append(wholeOutput(played[at].stdout)), () => {});
  return item;
}
