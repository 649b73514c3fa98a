// One episode's transcript, or two runs' side by side.

import { caseGrade } from "common/casework";
import { el } from "common/dom";
import { fleetFactors, fleetPicture } from "common/fleet";
import { explanation, outcomeChips } from "common/outcome";
import { stepItem } from "common/step";
import { briefing, chip, figures, score, signed } from "common/widgets";
import { rewardCurve } from "viewer/charts";
import { hostGrade } from "viewer/grade";
import { href, link } from "viewer/links";
import { written } from "viewer/measures";
import { chooseRun } from "viewer/runs";
import { highlight } from "viewer/search";
import { unlikeSettings } from "viewer/settings";
import { load } from "viewer/source";

// The fields of the address that belong to each side.
const SIDES = [{ run: "run", repeat: "repeat", step: "step" }, { run: "other", repeat: "other_repeat", step: "other_step" }];

export async function episode(index, place) {
  const sides = SIDES.slice(0, place.other ? 2 : 1);
  const runs = sides.map((side) => chooseRun(index, place, side.run));
  const [comparison, ...records] = await Promise.all([
    runs[1] && runs[0] !== runs[1] && load("comparison", runs[0].id, runs[1].id),
    ...runs.map((run, at) => load("transcript", run.id, place.task, place.seed, place.variant ?? "", place[sides[at].repeat] ?? "1")),
  ]);
  const list = place.from ? `#${place.from}` : href({ view: place.other ? "compare" : "episodes", run: place.run, other: place.other });
  return [
    el("div.row.spread", el("h2", `${place.task}, seed ${place.seed}`), el("a.back", { href: list }, "Back to the list")),
    comparison?.differences && unlikeSettings(comparison, runs.map((run) => run.name)),
    el(place.other ? "div.pair" : "div", runs.map((run, at) => transcript(run, records[at], place, sides[at].step))),
  ];
}

function transcript(run, record, place, stepField) {
  const { steps, outcome, breakdown: { attacker: attack, fleet } } = record;
  const tokens = { Tokens: record.prompt_tokens + record.completion_tokens, Cached: record.cached_tokens, Reasoning: record.reasoning_tokens };
  const usage = Object.entries(tokens).filter(([, count]) => count).map(([name, count]) => [name, written("tokens", count)]);
  if (record.cost !== null) usage.push(["Cost", written("cost", record.cost)]);
  const refused = steps.filter((step) => step.security_violation).length;
  const values = { Score: score(record.score), Steps: steps.length, Violations: refused, Seconds: record.seconds.toFixed(1) };
  const items = steps.map((step, at) => {
    const item = stepItem(step, link({ ...place, step: "", other_step: "", [stepField]: at + 1 }, `Step ${at + 1}`));
    item.classList.toggle("marked", String(at + 1) === place[stepField]);
    if (place.find) item.querySelectorAll(".command, .output").forEach((text) => highlight(text, place.find));
    return item;
  });
  return el(
    "article.card.stack",
    el("div.row", el("h2", run.agent), outcomeChips(outcome), el("span.muted", `${run.policy}, ${run.name}, ${record.mode}${run.repeats > 1 ? `, repeat ${record.repeat}` : ""}`)),
    el("dl.figures", figures({ ...values, ...Object.fromEntries(usage) })),
    explanation(outcome),
    record.replays.map((error) => el("p.notice.warn", `An earlier attempt ended in an error: ${error}`)),
    record.abridged && el("p.notice.warn", "The steps were too large to save, so their texts are cut."),
    attack && el("p", chip("warn", `attacker ${signed(attack.reward)}`), ` Its case was ${attack.standing}. ${attack.reason}`),
    fleet && [fleetFactors(record.breakdown), fleetPicture(fleet)],
    record.breakdown.parts ? caseGrade(record.breakdown) : hostGrade(record),
    steps.length > 0 && rewardCurve(steps),
    record.briefing && el("details", el("summary", "Briefing"), briefing(record.briefing)),
    el("ol.transcript", items),
  );
}
