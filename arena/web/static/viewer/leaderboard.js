import { el, table } from "common/dom";
import { percent } from "common/widgets";
import { link } from "viewer/links";
import { heading, span, written } from "viewer/measures";
import { runCell } from "viewer/runs";

const MEANS = ["well_formed", "false_alarms", "collateral", "violations", "steps", "tokens"];

export function leaderboard(index) {
  return [
    index.leagues.map(league),
    el("p.muted", "Runs are ranked together only if they met the same cases on the same terms, and scored them all. ",
      "Bars are 95% intervals for these tasks on other seeds. Where they overlap, compare the two runs."),
  ];
}

function league({ title, terms, runs }) {
  const means = MEANS.filter((measure) => runs.some((run) => measure in run.means));
  const numbers = (tag, texts) => texts.map((text) => el(`${tag}.number`, text));
  const rows = runs.map((run) => [
    run.rank ?? el("span.muted", { title: "Not ranked, since some episodes have no score" }, "–"),
    runCell(run),
    estimate("solved", run.headline.solved),
    estimate("score", run.headline.score),
    el(run.coverage < 1 ? "td.number.warn" : "td.number", percent(run.coverage), el("small", `${run.scored} scored`)),
    ...numbers("td", means.map((measure) => written(measure, run.means[measure]))),
  ]);
  return el(
    "section.card.stack.league",
    el("div.row.league-head", el("h2", title), el("span.muted.grow", terms), link({ view: "tasks", run: runs[0].name }, "By task")),
    table(["#", "Agent", "Solved", "Score", ...numbers("th", ["Coverage", ...means.map(heading)])], rows),
    runs.flatMap((run) => run.warnings.map((warning) => el("p.notice.warn", `${run.name}: ${warning}`))),
  );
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
