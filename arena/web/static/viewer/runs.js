// Finding and naming the runs of the index.

import { el } from "common/dom";
import { link, picker } from "viewer/links";

export const allRuns = (index) => index.leagues.flatMap((league) => league.runs);
const fileOf = (id) => id.replace(/-[0-9a-f]{8}$/, "");

/** The run that a field of the address names. That field is set to the run's id, which no other run will have. */
export function chooseRun(index, place, field, otherwise = allRuns(index)[0]) {
  const name = place[field];
  const namesakes = name ? allRuns(index).filter((run) => run.name === name || fileOf(run.id) === fileOf(name).split("/").at(-1)) : [];
  // A file's name alone means the run that had it first.
  const byName = (name && name === fileOf(name) ? namesakes : []).toSorted((a, b) => new Date(a.started) - new Date(b.started));
  const run = name ? allRuns(index).find((run) => [run.id, run.name].includes(name)) ?? byName[0] : otherwise;
  if (!run) {
    const offer = namesakes.map((run) => el("p", link({ ...place, [field]: run.id }, `Open ${run.name} as it is now`)));
    const problem = offer.length ? `The run that this link names has been replaced or moved: ${fileOf(name)}.` : `There is no run called ${fileOf(name)}.`;
    throw Object.assign(new Error(problem), { offer });
  }
  place[field] = run.id;
  return run;
}

export const leagueOf = (index, run) => index.leagues.find((league) => league.runs.includes(run));

/** The column that names each run, with the settings in which it differs from the others. */
export const RUN_COLUMN = {
  title: "Agent",
  name: "agent",
  value: (run) => run.agent,
  cell: (run) =>
    el(
      "td.run",
      link({ view: "episodes", run: run.id }, run.agent),
      el("small", `${run.policy} · ${run.name}`),
      run.cases && el("small", run.cases),
      run.settings && el("small.warn", run.settings),
    ),
};

export function runPicker(index, label, name, run) {
  // A server saves several files for one agent, and their names say nothing.
  const cases = (one) => (allRuns(index).some((other) => other !== one && other.agent === one.agent) ? `: ${leagueOf(index, one).title}` : "");
  const options = allRuns(index).map((each) => [each.id, `${each.agent}${cases(each)} (${each.name})`]);
  return picker(label, name, options, run.id);
}

/** A link names a league by one of its runs, which outlasts the arrival of others. */
export function leaguePicker(index, run) {
  const named = (league) => (league.runs.includes(run) ? run : league.runs[0]).id;
  const options = index.leagues.map((league) => [named(league), `${league.title} (${league.terms})`]);
  return el("div.controls", picker("Runs on", "run", options, run.id));
}

/** In a legend, the file's name is added only where the agent's is not enough. */
export function label(run, among) {
  return among.some((other) => other !== run && other.agent === run.agent) ? `${run.agent} (${run.name})` : run.agent;
}

export const tasksOf = (runs) => [...new Set(runs.flatMap((run) => Object.keys(run.tasks)))].sort(byDifficulty);

const HUNTS = ["hunt-clean", "hunt-easy", "hunt-medium", "hunt-hard", "hunt-expert"];
const byDifficulty = (a, b) => HUNTS.indexOf(a) - HUNTS.indexOf(b) || a.localeCompare(b, "en", { numeric: true });
