import { el, table } from "common/dom";
import { figures, outcome, score } from "common/widgets";
import { stepsToSolve } from "viewer/charts";
import { paged } from "viewer/episodes";
import { link, picker } from "viewer/links";
import { change, heading, span, written } from "viewer/measures";
import { MISHAPS, mishapChips } from "viewer/mishaps";
import { allRuns, findRun, leagueOf, runPicker } from "viewer/runs";
import { load } from "viewer/source";

const number = (text) => el("td.number", text);
const key = ({ seed, variant, task }) => `${seed} ${variant} ${task}`;
const SHOWN = {
  "": ["Scores that differ", (a, b) => a.score !== b.score],
  a: ["Solved only by A", (a, b) => a.solved && !b.solved],
  b: ["Solved only by B", (a, b) => b.solved && !a.solved],
  all: ["All in common", () => true],
};

export async function compare(index, place) {
  const a = findRun(index, place.run);
  const b = findRun(index, place.other, [...leagueOf(index, a).runs, ...allRuns(index)].find((run) => run !== a) ?? a);
  const controls = el("div.controls", runPicker(index, "A", "run", a), runPicker(index, "B", "other", b));
  if (a === b) return [controls, el("p.notice.warn", "Comparing takes two different runs.")];
  const comparison = await load("comparison", a.name, b.name);
  if (comparison.refused) return [controls, el("p.notice.warn", comparison.refused)];
  const [onlyA, onlyB] = comparison.solved_only_by;
  const onSharedCases = [a, b].map((run, at) => ({ ...run, solved_within: comparison.solved_within[at] }));
  const counts = { "Episodes in common": comparison.pairs, "Solved only by A": onlyA, "Solved only by B": onlyB };
  return [
    controls,
    comparison.warnings.map((warning) => el("p.notice.warn", warning)),
    el(
      "div.pair",
      el("section.card.stack", el("dl.figures", figures(counts)), differences(comparison, [a, b]),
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
  const mishaps = Object.entries(MISHAPS).map(([kind, title]) => [title, ...runs.map((run) => number(run.mishaps[kind])), "", ""]);
  return table(["Measure", ...["A", "B", "B − A", "95% interval"].map((text) => el("th.number", text))], [...rows, ...mishaps]);
}

async function pairs(a, b, leftOut, place) {
  const scored = async (run) => (await load("episodes", run.name)).filter((episode) => episode.score !== null);
  const [first, second] = await Promise.all([scored(a), scored(b)]);
  const others = new Map(second.map((episode) => [key(episode), episode]));
  const shown = Object.hasOwn(SHOWN, place.show) ? place.show : "";
  const found = first
    .filter((episode) => !leftOut.has(key(episode)))
    .map((episode) => [episode, others.get(key(episode))])
    .filter(([one, other]) => other && SHOWN[shown][1](one, other));
  const result = (episode) => [`${score(episode.score)} `, outcome(episode), mishapChips(episode.mishaps)];
  const row = ([one, other]) => {
    const { task, seed, variant } = one;
    return [link({ view: "episode", run: a.name, other: b.name, task, seed, variant }, `${task}, seed ${seed}`), result(one), result(other)];
  };
  const options = Object.entries(SHOWN).map(([value, [text]]) => [value, text]);
  return el(
    "section.card.stack",
    el("div.controls", picker("Episodes", "show", options, shown)),
    paged(["Side by side", `A: ${a.agent}`, `B: ${b.agent}`], found, row, place),
  );
}
