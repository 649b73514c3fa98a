import { el } from "common/dom";
import { link } from "viewer/links";
import { heading, percent, span, written } from "viewer/measures";
import { mishapNote } from "viewer/mishaps";
import { allRuns, RUN_COLUMN } from "viewer/runs";
import { sortedTable } from "viewer/table";

const MEANS = ["well_formed", "attacker_wins", "no_verdict", "false_alarms", "called_clean", "collateral", "violations", "steps", "tokens", "cost"];
const PASSES = { pass_at_k: "pass@k", pass_hat_k: "pass^k" };

export function leaderboard(index, place) {
  // A server saves a file for each agent and set of terms, so those that have no rival share one table.
  const lone = index.leagues.filter((each) => each.lone).map(({ title, terms, runs }) => ({ ...runs[0], cases: `${title} (${terms})` }));
  return [
    index.leagues.filter((each) => !each.lone).map(({ title, terms, runs }) =>
      league(runs, place, el("h2", title), el("span.muted.grow", terms), link({ view: "tasks", run: runs[0].id }, "By task")),
    ),
    lone.length > 0 && league(lone, place, el("h2", "Runs with no rival on the same cases")),
    el("p.muted", "Runs are ranked together only if they met the same cases on the same terms, and scored them all. ",
      "Bars are 95% intervals for these tasks on other seeds. Where they overlap, compare the two runs. ",
      "Steps, tokens and cost are means for an episode. ",
      allRuns(index).some((run) => run.passes) && "pass@k is the chance that at least one of k tries solves a case, and pass^k that all do. ",
      "Mishaps are errors, which have no score, refusals, forfeits, and episodes that were replayed after an error."),
  ];
}

function league(runs, place, ...head) {
  const unranked = () => el("span.muted", { title: "Not ranked, since some episodes have no score" }, "–");
  const columns = [
    runs.some((run) => run.rank) && { title: "#", name: "rank", value: (run) => run.rank, cell: (run) => run.rank ?? unranked() },
    RUN_COLUMN,
    ...["solved", "score"].map((name) => ({ title: heading(name), name, value: (run) => run.headline[name]?.mean, cell: (run) => estimate(name, run.headline[name]) })),
    { title: "Mishaps", cell: (run) => el("td.mishaps", mishapNote(run) || el("small", "none")) },
    ...Object.entries(runs.some((run) => run.passes) ? PASSES : {}).map(([name, title]) =>
      number(title, name, (run) => run.passes?.[name].mean, (run) => pass(run.passes?.[name], run.repeats)),
    ),
    number("Coverage", "coverage", (run) => run.coverage, coverage),
    ...MEANS.filter((name) => runs.some((run) => name in run.means)).map((name) =>
      number(heading(name), name, (run) => run.means[name], (run) => el("td.number", written(name, run.means[name]))),
    ),
  ];
  return el(
    "section.card.stack.league",
    el("div.row.league-head", head),
    runs.some((run) => run.settings) && el("p.warn", "These runs were played with different settings. Each one's are below its name."),
    sortedTable(columns.filter(Boolean), runs, place, runs[0].id),
    runs.flatMap((run) => run.warnings.map((warning) => el("p.notice.warn", `${run.name}: ${warning}`))),
  );
}

const number = (title, name, value, cell) => ({ title, name, value, cell, tag: "th.number" });
const coverage = (run) => el(run.coverage < 1 ? "td.number.warn" : "td.number", percent(run.coverage, 2), el("small", `${run.scored} scored`));

function pass(found, k) {
  if (!found) return el("td.number", "–");
  return el("td.number", percent(found.mean), el("small", `k = ${k}`), el("small", span("solved", found.same_tasks)));
}

function estimate(measure, found) {
  if (!found) return "–";
  const [low, high, mean] = [...found.same_tasks, found.mean].map((value) => percent(Math.min(value, 1)));
  const across = found.across_tasks && `On other tasks like these: ${span(measure, found.across_tasks)}`;
  return el(
    "td.estimate",
    { title: across ?? false },
    el("b", written(measure, found.mean)),
    " ",
    el("small", span(measure, found.same_tasks)),
    el("span.range", { style: `--low: ${low}; --high: ${high}; --mean: ${mean}` }),
  );
}
