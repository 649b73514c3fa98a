import { el, table } from "common/dom";
import { chip, outcome, score } from "common/widgets";
import { link, picker } from "viewer/links";
import { mishapChips } from "viewer/mishaps";
import { findRun, runPicker } from "viewer/runs";
import { load } from "viewer/source";

const PAGE_ROWS = 50;
const OUTCOMES = {
  solved: ["Solved", (episode) => episode.solved],
  unsolved: ["Not solved", (episode) => episode.score !== null && !episode.solved],
  collateral: ["With damage", (episode) => episode.collateral],
  violations: ["With a refused command", (episode) => episode.violations],
  false_alarms: ["False alarm raised", (episode) => episode.false_alarms],
  no_verdict: ["No verdict given", (episode) => episode.no_verdict],
  refusals: ["Ended in a refusal", (episode) => episode.mishaps.includes("refusals")],
  forfeits: ["Forfeited", (episode) => episode.mishaps.includes("forfeits")],
  replayed: ["Replayed after an error", (episode) => episode.mishaps.includes("replayed")],
  error: ["Ended in an error", (episode) => episode.score === null],
};

/** The first repeat goes without saying in a link. */
export const address = ({ task, seed, variant, repeat }) => ({ task, seed, variant, repeat: repeat > 1 && repeat });
export const episodeName = ({ task, seed, repeat }, repeats) => `${task}, seed ${seed}${repeats ? `, repeat ${repeat}` : ""}`;

export async function episodes(index, place) {
  const run = findRun(index, place.run);
  const all = await load("episodes", run.name);
  const wanted = (episode) =>
    (!place.task || episode.task === place.task) &&
    (!place.technique || episode.techniques?.includes(place.technique)) &&
    (OUTCOMES[place.outcome]?.[1]?.(episode) ?? !place.outcome);
  const filter = (label, name, values) => {
    const options = [...new Set([...values, place[name]])].filter(Boolean).sort();
    return picker(label, name, [["", "All"], ...options.map((value) => [value, value])], place[name]);
  };
  const outcomes = Object.entries(OUTCOMES).map(([value, [text]]) => [value, text]);
  const row = (episode) => [
    link({ view: "episode", run: run.name, ...address(episode) }, episodeName(episode, run.repeats > 1)),
    el("div.row", outcome(episode), mishapChips(episode.mishaps), episode.collateral && chip("warn", "damage"), episode.violations && chip("bad", "refused command")),
    el("td.number", score(episode.score)),
    el("td.number", episode.steps),
  ];
  const headings = ["Episode", "Outcome", el("th.number", "Score"), el("th.number", "Steps")];
  return [
    el(
      "div.controls",
      runPicker(index, "Run", "run", run),
      filter("Task", "task", all.map((episode) => episode.task)),
      filter("Technique", "technique", all.flatMap((episode) => episode.techniques ?? [])),
      picker("Outcome", "outcome", [["", "All"], ...outcomes], place.outcome),
    ),
    el("section.card.stack", paged(headings, all.filter(wanted), row, place)),
  ];
}

/** One page of a table of episodes, with links to the next and the previous. */
export function paged(headings, items, row, place) {
  if (!items.length) return el("p.muted", "No episode matches.");
  const pages = Math.ceil(items.length / PAGE_ROWS);
  const page = Math.min(Math.max(parseInt(place.page) || 1, 1), pages);
  const turn = (text, to) => to >= 1 && to <= pages && link({ ...place, page: to }, text);
  const count = `Episodes: ${items.length.toLocaleString("en")}${pages > 1 ? `. Page ${page} of ${pages}` : ""}.`;
  return [
    el("div.row", el("span.muted.grow", count), turn("Previous", page - 1), turn("Next", page + 1)),
    table(headings, items.slice((page - 1) * PAGE_ROWS, page * PAGE_ROWS).map(row)),
  ];
}
