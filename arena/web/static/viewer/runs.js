// Finding and naming the runs of the index.

import { el } from "common/dom";
import { link, picker } from "viewer/links";

export const allRuns = (index) => index.leagues.flatMap((league) => league.runs);

export function findRun(index, name, otherwise = allRuns(index)[0]) {
  const run = name ? allRuns(index).find((run) => run.name === name) : otherwise;
  if (!run) throw new Error(`There is no run called ${name}.`);
  return run;
}

export const leagueOf = (index, run) => index.leagues.find((league) => league.runs.includes(run));

export function runCell(run, ...more) {
  return el("td.run", link({ view: "episodes", run: run.name }, run.agent), el("small", `${run.policy} · ${run.name}`), more);
}

export function runPicker(index, label, name, run) {
  return picker(label, name, allRuns(index).map((each) => [each.name, `${each.agent} (${each.name})`]), run.name);
}

/** A link names a league by one of its runs, which outlasts the arrival of others. */
export function leaguePicker(index, run) {
  const named = (league) => (league.runs.includes(run) ? run : league.runs[0]).name;
  const options = index.leagues.map((league) => [named(league), `${league.title} (${league.terms})`]);
  return el("div.controls", picker("Runs on", "run", options, run.name));
}

/** In a legend, the file's name is added only where the agent's is not enough. */
export function label(run, among) {
  return among.some((other) => other !== run && other.agent === run.agent) ? `${run.agent} (${run.name})` : run.agent;
}

export const tasksOf = (runs) => [...new Set(runs.flatMap((run) => Object.keys(run.tasks)))].sort(byDifficulty);

const HUNTS = ["hunt-clean", "hunt-easy", "hunt-medium", "hunt-hard", "hunt-expert"];
const byDifficulty = (a, b) => HUNTS.indexOf(a) - HUNTS.indexOf(b) || a.localeCompare(b, "en", { numeric: true });
