// One episode's transcript, or two runs' side by side.

import { caseGrade } from "common/casework";
import { el } from "common/dom";
import { fleetFactors, fleetPicture } from "common/fleet";
import { stepItem } from "common/step";
import { briefing, chip, figures, outcome, score, signed } from "common/widgets";
import { rewardCurve } from "viewer/charts";
import { link } from "viewer/links";
import { written } from "viewer/measures";
import { findRun } from "viewer/runs";
import { load } from "viewer/source";

export async function episode(index, place) {
  const runs = [place.run, ...(place.other ? [place.other] : [])].map((name) => findRun(index, name));
  const repeats = [place.repeat ?? "1", place.other_repeat ?? "1"];
  const records = await Promise.all(runs.map((run, at) => load("transcript", run.name, place.task, place.seed, place.variant ?? "", repeats[at])));
  const back = link({ view: place.other ? "compare" : "episodes", run: place.run, other: place.other }, "All episodes");
  return [
    el("div.row.spread", el("h2", `${place.task}, seed ${place.seed}`), back),
    el(place.other ? "div.pair" : "div", runs.map((run, at) => transcript(run, records[at], place))),
  ];
}

function transcript(run, record, place) {
  const { steps, breakdown: { attacker: attack, fleet } } = record;
  const tokens = { Tokens: record.prompt_tokens + record.completion_tokens, Cached: record.cached_tokens, Reasoning: record.reasoning_tokens };
  const usage = Object.entries(tokens).filter(([, count]) => count).map(([name, count]) => [name, written("tokens", count)]);
  if (record.cost !== null) usage.push(["Cost", written("cost", record.cost)]);
  const refused = steps.filter((step) => step.security_violation).length;
  const values = { Score: score(record.score), Steps: steps.length, Violations: refused, Seconds: record.seconds.toFixed(1) };
  const items = steps.map((step, at) => {
    const item = stepItem(step, link({ ...place, step: at + 1 }, `Step ${at + 1}`));
    item.classList.toggle("marked", String(at + 1) === place.step);
    return item;
  });
  return el(
    "article.card.stack",
    el("div.row", el("h2", run.agent), outcome(record), el("span.muted", `${run.policy}, ${run.name}, ${record.mode}${run.repeats > 1 ? `, repeat ${record.repeat}` : ""}`)),
    el("dl.figures", figures({ ...values, ...Object.fromEntries(usage) })),
    record.error && el("p.notice.warn", record.error),
    record.replays.map((error) => el("p.notice.warn", `An earlier attempt ended in an error: ${error}`)),
    record.refusal !== null && el("p.notice.warn", `Scored early, after a refusal: ${record.refusal}`),
    record.abridged && el("p.notice.warn", "The steps were too large to save, so their texts are cut."),
    record.forfeited && el("p.notice.warn", "Scored early, after too many unusable replies in a row."),
    attack && el("p", chip("warn", `attacker ${signed(attack.reward)}`), ` Its case was ${attack.standing}. ${attack.reason}`),
    fleet && [fleetFactors(record.breakdown), fleetPicture(fleet)],
    record.breakdown.parts ? caseGrade(record.breakdown) : grade(record.breakdown),
    steps.length > 0 && rewardCurve(steps),
    record.briefing && el("details", el("summary", "Briefing"), briefing(record.briefing)),
    el("ol.transcript", items),
  );
}

function grade({ threats = [], damaged = [], attempts = [], report }) {
  const named = (what, items) => items?.length > 0 && el("span.muted", `${what}: ${items.join(", ")}. `);
  const line = (tone, state, ...content) => el("p", chip(tone, state), " ", content);
  return [
    threats.map(({ label, neutralised, left, returned }) =>
      line(...(neutralised ? ["good", "neutralised"] : ["bad", "still there"]), `${label}. `, named("Not done", left), named("Undone by the reboot", returned)),
    ),
    damaged.map((asset) => line("warn", "damaged", asset)),
    attempts.map((attempt) => el("p.muted", attempt)),
    report && line(...(report.right_verdict ? ["good", "right verdict"] : ["bad", "no right verdict"]), named("Missed", report.missed), named("Wrong", report.wrong)),
  ];
}
