// The two heat maps: by task and by technique.

import { el } from "common/dom";
import { stepsToSolve } from "viewer/charts";
import { href, picker } from "viewer/links";
import { percent, span, written } from "viewer/measures";
import { mishapNote } from "viewer/mishaps";
import { chooseRun, label, leagueOf, leaguePicker, RUN_COLUMN, tasksOf } from "viewer/runs";
import { load } from "viewer/source";
import { sortedTable } from "viewer/table";

const widths = ({ length }) => ({ style: `--columns: ${length}` });
const own = (object, key) => (Object.hasOwn(object, key) ? object[key] : null);

function cell(share, filter, title, ...content) {
  const address = href({ view: "episodes", ...filter });
  return el("td.cell", { style: `--share: ${Math.min(share, 1)}` }, el("a", { href: address, title }, content));
}

export function byTask(index, place) {
  const chosen = chooseRun(index, place, "run");
  const { runs } = leagueOf(index, chosen);
  const measure = place.measure === "score" ? "score" : "solved";
  const tasks = tasksOf(runs);
  const column = (task) => ({
    title: task,
    name: `task ${task}`,
    value: (run) => own(run.tasks, task)?.[measure],
    cell: (run) => {
      const found = own(run.tasks, task);
      return found && cell(found[measure] ?? 0, { run: run.id, task }, `${task}: ${found.episodes} episodes`, written(measure, found[measure]), mishapNote(found));
    },
  });
  const controls = leaguePicker(index, chosen);
  controls.append(picker("Measure", "measure", [["solved", "Solved"], ["score", "Score"]], measure));
  return [
    controls,
    el("section.card.stack.heat", widths(tasks), el("h2", "Agent by task"), sortedTable([RUN_COLUMN, ...tasks.map(column)], runs, place)),
    el("section.card.stack", el("h2", "Episodes solved within a number of steps"), stepsToSolve(runs)),
  ];
}

export async function byTechnique(index, place) {
  const chosen = chooseRun(index, place, "run");
  const { runs } = leagueOf(index, chosen);
  const byRun = await Promise.all(runs.map((run) => load("techniques", run.id)));
  const techniques = [...new Set(byRun.flatMap(Object.keys))].sort();
  const names = {
    title: "Technique",
    name: "technique",
    value: (technique) => technique,
    cell: (technique) => el("td.run", el("b", technique), el("small", index.technique_titles[technique]?.join?.("; "))),
  };
  const column = (run, at) => ({
    title: [label(run, runs), run.settings && el("small.warn", run.settings)],
    name: run.id,
    value: (technique) => own(byRun[at], technique)?.removed,
    cell: (technique) => {
      const found = own(byRun[at], technique);
      const detail = found && el("small", `${span("removed", found.interval)}, n = ${found.cases}`);
      return found && cell(found.removed, { run: run.id, technique }, false, el("b", percent(found.removed)), detail, mishapNote(found));
    },
  });
  return [
    leaguePicker(index, chosen),
    el(
      "section.card.stack.heat",
      widths(runs),
      el("h2", "Threats removed, by ATT&CK technique"),
      el("p.muted", techniques.length
        ? "With 95% intervals. A threat has several techniques, so a low figure points at a weakness without isolating it."
        : "These runs name no techniques."),
      techniques.length > 0 && sortedTable([names, ...runs.map(column)], techniques, place),
    ),
  ];
}
