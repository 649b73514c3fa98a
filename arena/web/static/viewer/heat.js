// The two heat maps: by task and by technique.

import { el, table } from "common/dom";
import { percent } from "common/widgets";
import { stepsToSolve } from "viewer/charts";
import { href, picker } from "viewer/links";
import { span, written } from "viewer/measures";
import { mishapNote } from "viewer/mishaps";
import { findRun, label, leagueOf, leaguePicker, runCell, tasksOf } from "viewer/runs";
import { load } from "viewer/source";

const columns = ({ length }) => ({ style: `--columns: ${length}` });

function cell(share, filter, title, ...content) {
  const address = href({ view: "episodes", ...filter });
  return el("td.cell", { style: `--share: ${Math.min(share, 1)}` }, el("a", { href: address, title }, content));
}

export function byTask(index, place) {
  const chosen = findRun(index, place.run);
  const { runs } = leagueOf(index, chosen);
  const measure = place.measure === "score" ? "score" : "solved";
  const tasks = tasksOf(runs);
  const taskCell = (run, task) => {
    if (!Object.hasOwn(run.tasks, task)) return "";
    const { [measure]: value = null, episodes, mishaps } = run.tasks[task];
    return cell(value ?? 0, { run: run.name, task }, `${task}: ${episodes} episodes`, written(measure, value), mishapNote(mishaps));
  };
  const rows = runs.map((run) => [runCell(run), ...tasks.map((task) => taskCell(run, task))]);
  const controls = leaguePicker(index, chosen);
  controls.append(picker("Measure", "measure", [["solved", "Solved"], ["score", "Score"]], measure));
  return [
    controls,
    el("section.card.stack.heat", columns(tasks), el("h2", "Agent by task"), table(["Agent", ...tasks], rows)),
    el("section.card.stack", el("h2", "Episodes solved within a number of steps"), stepsToSolve(runs)),
  ];
}

export async function byTechnique(index, place) {
  const chosen = findRun(index, place.run);
  const { runs } = leagueOf(index, chosen);
  const found = await Promise.all(runs.map((run) => load("techniques", run.name)));
  const techniques = [...new Set(found.flatMap(Object.keys))].sort();
  const techniqueCell = (technique) => (run, at) => {
    if (!Object.hasOwn(found[at], technique)) return "";
    const { removed, cases, interval, mishaps } = found[at][technique];
    const detail = el("small", `${span("removed", interval)}, n = ${cases}`);
    return cell(removed, { run: run.name, technique }, false, el("b", percent(removed)), detail, mishapNote(mishaps));
  };
  const rows = techniques.map((technique) => [
    el("td.run", el("b", technique), el("small", index.technique_titles[technique]?.join?.("; "))),
    ...runs.map(techniqueCell(technique)),
  ]);
  return [
    leaguePicker(index, chosen),
    el(
      "section.card.stack.heat",
      columns(runs),
      el("h2", "Threats removed, by ATT&CK technique"),
      el("p.muted", rows.length
        ? "With 95% intervals. A threat has several techniques, so a low figure points at a weakness without isolating it."
        : "These runs name no techniques."),
      rows.length > 0 && table(["Technique", ...runs.map((run) => label(run, runs))], rows),
    ),
  ];
}
