import { el } from "common/dom";
import { chip, outcome, score } from "common/widgets";
import { href, link, picker } from "viewer/links";
import { heading, written } from "viewer/measures";
import { mishapChips } from "viewer/mishaps";
import { chooseRun, runPicker } from "viewer/runs";
import { highlight, search, searchForm } from "viewer/search";
import { load } from "viewer/source";
import { pagedTable } from "viewer/table";

const OUTCOMES = {
  solved: ["Solved", (episode) => episode.solved],
  unsolved: ["Not solved", (episode) => episode.score !== null && !episode.solved],
  collateral: ["With damage", (episode) => episode.collateral],
  violations: ["With a refused command", (episode) => episode.violations],
  false_alarms: ["False alarm raised", (episode) => episode.false_alarms],
  no_verdict: ["No verdict given", (episode) => episode.no_verdict],
  refusals: ["Ended in a refusal", (episode) => episode.mishaps.includes("refusals")],
  forfeits: ["Forfeited", (episode) => episode.mishaps.includes("forfeits")],
  cut_off: ["With a reply cut off", (episode) => episode.cut_off],
  hints: ["With hints", (episode) => episode.hints > 0],
  replayed: ["Replayed after an error", (episode) => episode.mishaps.includes("replayed")],
  error: ["Ended in an error", (episode) => episode.score === null],
};

/** The first repeat goes without saying in a link. */
export const address = ({ task, seed, variant, repeat }) => ({ task, seed, variant, repeat: repeat > 1 && repeat });
export const episodeName = ({ task, seed, repeat }, repeats) => `${task}, seed ${seed}${repeats ? `, repeat ${repeat}` : ""}`;
/** `from` holds the list's own address, so that the transcript can lead back to it. */
export const episodeLink = (fields, from, text) => link({ view: "episode", ...fields, from: href(from).slice(1) }, text);

export async function episodes(index, place) {
  const run = chooseRun(index, place, "run");
  const all = await load("episodes", run.id);
  const key = (episode) => href(address(episode));
  const hits = place.find && new Map((await search(run, all, place.find)).map((hit) => [key(hit), hit]));
  const wanted = (episode) =>
    (!hits || hits.has(key(episode))) &&
    (!place.task || episode.task === place.task) &&
    (!place.technique || episode.techniques?.includes(place.technique)) &&
    (OUTCOMES[place.outcome]?.[1]?.(episode) ?? !place.outcome);
  const filter = (label, name, values) => {
    const options = [...new Set([...values, place[name]])].filter(Boolean).sort();
    return picker(label, name, [["", "All"], ...options.map((value) => [value, value])], place[name]);
  };
  const name = (episode) => episodeName(episode, run.repeats > 1);
  const opener = (episode) => {
    const hit = hits && hits.get(key(episode));
    return el(
      "td.episode-name",
      episodeLink({ run: run.id, ...address(episode), step: hit && hit.step, find: place.find }, place, name(episode)),
      hit && el("small", `Step ${hit.step}: `, highlight(el("code", hit.excerpt.replaceAll("\n", " ")), place.find)),
    );
  };
  const number = (measure, write) => ({ title: heading(measure), name: measure, tag: "th.number", value: (episode) => episode[measure], cell: (episode) => el("td.number", { "data-label": heading(measure) }, write(episode[measure])) });
  const columns = [
    { title: "Episode", name: "episode", value: name, cell: opener },
    number("score", score),
    { title: "Outcome", name: "outcome", value: (episode) => `${episode.solved ?? ""} ${episode.stop_reason}`, cell: outcomeCell },
    number("steps", (steps) => steps ?? "–"),
    ...["tokens", "cost"].filter((measure) => measure in run.means).map((measure) => number(measure, (value) => written(measure, value))),
  ];
  return [
    el(
      "div.controls",
      runPicker(index, "Run", "run", run),
      filter("Task", "task", all.map((episode) => episode.task)),
      filter("Technique", "technique", all.flatMap((episode) => episode.techniques ?? [])),
      picker("Outcome", "outcome", [["", "All"], ...Object.entries(OUTCOMES).map(([value, [text]]) => [value, text])], place.outcome),
      searchForm(place.find),
    ),
    el("section.card.stack.list", pagedTable(columns, all.filter(wanted), place)),
  ];
}

function outcomeCell(episode) {
  const chips = [outcome(episode), mishapChips(episode), episode.collateral && chip("warn", "damage"), episode.violations && chip("bad", "refused command")];
  return el("td.outcome", el("div.row", chips), episode.why.length > 0 && el("small", episode.why.join(" ")));
}
