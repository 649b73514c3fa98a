// A curriculum's ratings and diversity over time.

import { COLOURS, drawCharts, lineChart } from "common/charts";
import { byId, el, fill, table, visible } from "common/dom";
import { request } from "common/request";
import { figures, percent } from "common/widgets";
import { belowIsStill } from "dashboard/floor";

const EVERY_MS = 3000;
const GREY = "#778598";
const LEGEND = { align: "start", labels: { boxWidth: 14, boxHeight: 2 } };
const choice = byId("curriculum-name");
let shown = "";
let fixed; // A run shows its own curriculum, or none if this is null. A server shows any.
let last = null; // The latest request, so that an answer that was overtaken is dropped.
let isOnline = () => false;

function line(label, colour, points) {
  const data = points.map(([x, y]) => ({ x, y }));
  return { label: visible(label).slice(0, 40), data, borderColor: colour, backgroundColor: colour, borderWidth: 2, pointRadius: data.length > 1 ? 0 : 3 };
}

function show({ generation, results, generations, agents, possible_techniques: possible }) {
  const now = generations.at(-1);
  const ofCases = (value) => [...generations.map((each) => [each.results_before, value(each)]), [results, value(now)]];
  const ratings = [
    line("the cases", GREY, ofCases((each) => each.mean_rating)),
    ...agents.map(({ name, history }, at) => line(name, COLOURS[at % COLOURS.length], history.map((each) => [each.results, each.rating]))),
  ];
  const breadth = [
    line("diversity", GREY, ofCases((each) => each.diversity)),
    line("techniques kept", COLOURS[2], ofCases((each) => each.techniques / possible)),
  ];
  const rows = agents.map(({ name, episodes, rating, success }) => [name, episodes, Math.round(rating), percent(success)]);
  fill(
    byId("curriculum-stats"),
    el("dl.figures", figures({ Generation: generation, Episodes: results, Techniques: `${now.techniques} of ${possible}`, Diversity: percent(now.diversity) })),
    el(
      "div.trends",
      el("div", lineChart("Episodes", "Ratings over time", ratings, { title: { display: true, text: "Elo rating" } }, LEGEND)),
      el("div", lineChart("Episodes", "Diversity over time", breadth, { min: 0, max: 1, ticks: { callback: percent } }, LEGEND)),
    ),
    rows.length > 0 && table(["Agent", "Episodes", "Rating", "Solved lately"], rows),
  );
  drawCharts();
}

function offer(names) {
  if (String(names) !== String([...choice.options].map((option) => option.value))) {
    const chosen = choice.value;
    fill(choice, names.map((name) => el("option", { selected: name === chosen }, name)));
  }
}

function showCurriculum(stats) {
  const state = `${stats.curriculum} ${stats.generation} ${stats.results}`;
  if (fixed) offer([fixed]);
  if (stats.curriculum !== choice.value || state === shown) return;
  shown = state;
  belowIsStill(() => {
    byId("curriculum").hidden = false;
    show(stats);
  });
}

async function refresh() {
  const mine = (last = {});
  const names = fixed === undefined ? await request("/env/curricula") : [fixed].filter(Boolean);
  offer(names);
  if (!names.length) return (byId("curriculum").hidden = true), (shown = "");
  const stats = await request(`/env/evolution-stats?${new URLSearchParams({ curriculum: choice.value })}`);
  if (mine === last) showCurriculum(stats);
}

function tryToRefresh() {
  if (!isOnline()) return;
  refresh().catch((error) => isOnline() && (fill(byId("curriculum-stats"), el("p.bad", error.message)), (shown = "")));
}

/** `run` is the run that the page watches, or null on a server. */
export function followCurricula(run, online) {
  const wanted = run ? run.curriculum : undefined;
  if (online === isOnline && wanted === fixed) return;
  [fixed, isOnline] = [wanted, online];
  tryToRefresh();
}

export function showLastCurriculum(stats) {
  [fixed, last, isOnline] = [stats.curriculum, null, () => false];
  showCurriculum(stats);
}

choice.addEventListener("change", tryToRefresh);
setInterval(() => document.hidden || tryToRefresh(), EVERY_MS);
