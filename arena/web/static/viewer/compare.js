import { el, table } from "common/dom";
import { figures, outcome, score } from "common/widgets";
import { stepsToSolve } from "viewer/charts";
import { address, episodeLink, episodeName } from "viewer/episodes";
import { picker } from "viewer/links";
import { change, heading, span, written } from "viewer/measures";
import { COUNTS, mishapChips } from "viewer/mishaps";
import { allRuns, chooseRun, leagueOf, runPicker } from "viewer/runs";
import { unlikeSettings } from "viewer/settings";
import { load } from "viewer/source";
import { pagedTable } from "viewer/table";

const number = (text) => el("td.number", text);
const key = ({ seed, variant, task }) => `${seed} ${variant} ${task}`;
const meanScore = (repeats) => (repeats.reduce((sum, episode) => sum + episode.score, 0) / repeats.length).toFixed(9);
const solved = (repeats) => repeats.some((episode) => episode.solved);
const SHOWN = {
  "": ["Scores that differ", (a, b) => meanScore(a) !== meanScore(b)],
  a: ["Solved only by A", (a, b) => solved(a) && !solved(b)],
  b: ["Solved only by B", (a, b) => solved(b) && !solved(a)],
  all: ["All in common", () => true],
};

export async function compare(index, place) {
  const a = chooseRun(index, place, "run");
  const b = chooseRun(index, place, "other", [...leagueOf(index, a).runs, ...allRuns(index)].find((run) => run !== a) ?? a);
  const controls = el("div.controls", runPicker(index, "A", "run", a), runPicker(index, "B", "other", b));
  if (a === b) return [controls, el("p.notice.warn", "Comparing takes two different runs.")];
  const comparison = await load("comparison", a.id, b.id);
  if (comparison.refused) return [controls, el("p.notice.warn", comparison.refused)];
  const [onlyA, onlyB] = comparison.solved_only_by;
  const onSharedCases = [a, b].map((run, at) => ({ ...run, solved_within: comparison.solved_within[at] }));
  const counts = { [`${a.repeats > 1 || b.repeats > 1 ? "Cases" : "Episodes"} in common`]: comparison.pairs, "Solved only by A": onlyA, "Solved only by B": onlyB };
  return [
    controls,
    comparison.warnings.map((warning) => el("p.notice.warn", warning.replace(/^First run/, "A").replace(/^Second run/, "B"))),
    el(
      "div.pair",
      el("section.card.stack", el("dl.figures", figures(counts)), unlikeSettings(comparison, ["A", "B"]), differences(comparison, [a, b]),
        el("p.muted", "Paired by task and seed. If an interval includes 0, the runs have not been shown to differ.")),
      el("section.card.stack", el("h2", "Episodes solved within a number of steps"), stepsToSolve(onSharedCases)),
    ),
    await pairs(a, b, new Set(comparison.left_out), place),
  ];
}

function differences({ overall, means }, runs) {
  const rows = Object.entries(overall).map(([measure, { mean, same_tasks: [low, high] }]) => [
    heading(measure),
    ...means[measure].map((value) => number(written(measure, value))),
    number(el(low > 0 || high < 0 ? "b" : "span", change(measure, mean))),
    number(span(measure, [low, high], change)),
  ]);
  const mishaps = Object.entries(COUNTS)
    .map(([kind, title]) => [title, runs.map((run) => run.mishaps[kind] ?? run.caveats[kind])])
    .filter(([, counts]) => counts.some(Boolean))
    .map(([title, counts]) => [el("td.warn", title), ...counts.map(number), "", ""]);
  return table(["Measure", ...["A", "B", "B − A", "95% interval"].map((text) => el("th.number", text))], [...rows, ...mishaps]);
}

/** Each case's scored repeats, in order. */
async function cases(run) {
  const scored = (await load("episodes", run.id)).filter((episode) => episode.score !== null);
  return Map.groupBy(scored.toSorted((one, other) => one.repeat - other.repeat), key);
}

async function pairs(a, b, leftOut, place) {
  const [first, second] = await Promise.all([cases(a), cases(b)]);
  const shown = Object.hasOwn(SHOWN, place.show) ? place.show : "";
  const found = [...first]
    .filter(([name]) => !leftOut.has(name))
    .map(([name, repeats]) => [repeats, second.get(name)])
    .filter(([one, other]) => other && SHOWN[shown][1](one, other));
  const result = (episode) => [
    el("div.row", score(episode.score), outcome(episode), mishapChips(episode)),
    episode.why.length > 0 && el("small", episode.why.join(" ")),
  ];
  const opener = ([one, other]) =>
    el("td.episode-name", episodeLink({ run: a.id, other: b.id, ...address(one[0]), other_repeat: address(other[0]).repeat }, place, episodeName(one[0])));
  const side = (title, name, at) => ({ title, name, value: (pair) => Number(meanScore(pair[at])), cell: (pair) => el("td.outcome", pair[at].map(result)) });
  const gain = ([one, other]) => meanScore(other) - meanScore(one);
  const columns = [
    { title: "Side by side", name: "episode", value: ([one]) => episodeName(one[0]), cell: opener },
    side(`A: ${a.agent}`, "a", 0),
    side(`B: ${b.agent}`, "b", 1),
    { title: "B − A", name: "gain", tag: "th.number", value: gain, cell: (pair) => number(change("score", gain(pair))) },
  ];
  const options = Object.entries(SHOWN).map(([value, [text]]) => [value, text]);
  return el("section.card.stack", el("div.controls", picker("Episodes", "show", options, shown)), pagedTable(columns, found, place));
}
