import { el, table } from "common/dom";
import { percent } from "common/widgets";
import { link } from "viewer/links";
import { heading, span, written } from "viewer/measures";
import { mishapNote } from "viewer/mishaps";
import { allRuns, runCell } from "viewer/runs";

const MEANS = ["well_formed", "no_verdict", "false_alarms", "collateral", "violations", "steps", "tokens", "cost"];
const PASSES = { pass_at_k: "pass@k", pass_hat_k: "pass^k" };

export function leaderboard(index) {
  // A server saves a file for each agent and set of terms, so those that have no rival share one table.
  const lone = index.leagues.filter((each) => each.lone).map(({ title, terms, runs }) => ({ ...runs[0], cases: `${title} (${terms})` }));
  return [
    index.leagues.filter((each) => !each.lone).map(({ title, terms, runs }) =>
      league(runs, el("h2", title), el("span.muted.grow", terms), link({ view: "tasks", run: runs[0].name }, "By task")),
    ),
    lone.length > 0 && league(lone, el("h2", "Runs with no rival on the same cases")),
    el("p.muted", "Runs are ranked together only if they met the same cases on the same terms, and scored them all. ",
      "Bars are 95% intervals for these tasks on other seeds. Where they overlap, compare the two runs. ",
      allRuns(index).some((run) => run.passes) && "pass@k is the chance that at least one of k tries solves a case, and pass^k that all do. ",
      "Mishaps are errors, which have no score, refusals, forfeits, and episodes that were replayed after an error."),
  ];
}

function league(runs, ...head) {
  const means = MEANS.filter((measure) => runs.some((run) => measure in run.means));
  const numbers = (tag, texts) => texts.map((text) => el(`${tag}.number`, text));
  const rank = (run) => run.rank ?? el("span.muted", { title: "Not ranked, since some episodes have no score" }, "–");
  const passes = runs.some((run) => run.passes) ? Object.keys(PASSES) : [];
  const rows = runs.map((run) => [
    ...(run.cases ? [runCell(run, el("small", run.cases))] : [rank(run), runCell(run)]),
    estimate("solved", run.headline.solved),
    estimate("score", run.headline.score),
    ...passes.map((kind) => pass(run.passes?.[kind], run.repeats)),
    el("td.mishaps", mishapNote(run.mishaps) || el("small", "none")),
    el(run.coverage < 1 ? "td.number.warn" : "td.number", percent(run.coverage), el("small", `${run.scored} scored`)),
    ...numbers("td", means.map((measure) => written(measure, run.means[measure]))),
  ]);
  return el(
    "section.card.stack.league",
    el("div.row.league-head", head),
    table([...(runs[0].cases ? [] : ["#"]), "Agent", "Solved", "Score", ...numbers("th", passes.map((kind) => PASSES[kind])), "Mishaps", ...numbers("th", ["Coverage", ...means.map(heading)])], rows),
    runs.flatMap((run) => run.warnings.map((warning) => el("p.notice.warn", `${run.name}: ${warning}`))),
  );
}

function pass(found, k) {
  if (!found) return el("td.number", "–");
  return el("td.number", { title: `95% interval: ${span("solved", found.same_tasks)}` }, percent(found.mean), el("small", `k = ${k}`));
}

function estimate(measure, found) {
  if (!found) return "–";
  const [low, high, mean] = [...found.same_tasks, found.mean].map((value) => percent(Math.min(value, 1)));
  const across = found.across_tasks && `On other tasks like these: ${span(measure, found.across_tasks)}`;
  return el(
    "td.estimate",
    { title: across ?? false },
    el("b", written(measure, found.mean)),
    el("small", span(measure, found.same_tasks)),
    el("span.range", { style: `--low: ${low}; --high: ${high}; --mean: ${mean}` }),
  );
}
