import { drawCharts } from "common/charts";
import { byId, el, fill } from "common/dom";
import { compare } from "viewer/compare";
import { episode } from "viewer/episode";
import { episodes } from "viewer/episodes";
import { byTask, byTechnique } from "viewer/heat";
import { leaderboard } from "viewer/leaderboard";
import { link, place } from "viewer/links";
import { load } from "viewer/source";

const TABS = { leaderboard: "Leaderboard", tasks: "Tasks", techniques: "Techniques", compare: "Compare", episodes: "Episodes" };
const VIEWS = { leaderboard, tasks: byTask, techniques: byTechnique, compare, episodes, episode };
const index = load("index");

function empty() {
  return el(
    "section.empty",
    el("h2", "No runs yet"),
    el("p", "This page shows the run files in benchmarks/ and runs/, or those named with --runs. To make one:"),
    el("p", el("code", "arena run --suite quick")),
  );
}

async function content(view, at) {
  const found = await index;
  const skipped = view === "leaderboard" && found.skipped.map((reason) => el("p.notice.warn", `Skipped: ${reason}`));
  return [skipped, found.leagues.length ? await VIEWS[view](found, at) : empty()];
}

async function show(event) {
  const [at, hash] = [place(), location.hash];
  const view = Object.hasOwn(VIEWS, at.view) ? at.view : "leaderboard";
  const made = await content(view, at).catch((error) => el("p.notice.bad", { role: "alert" }, error.message));
  if (location.hash !== hash) return;
  const { name, text } = document.activeElement;
  const tabs = Object.entries(TABS).map(([tab, title]) => {
    const item = link({ view: tab, run: at.run }, title);
    if (tab === view || tab === `${view}s`) item.ariaCurrent = "page";
    return item;
  });
  fill(byId("views"), tabs);
  fill(byId("view"), made);
  drawCharts();
  if (event) refocus(name, text);
  document.querySelector(".step.marked")?.scrollIntoView({ block: "nearest" });
}

/** The menu or link that led here has been replaced. If it has a successor, the keyboard goes on from there. */
function refocus(name, text) {
  const controls = [...document.querySelectorAll("main select, main a")];
  const successor = controls.find((control) => (name ? control.name === name : text && control.text === text));
  (successor ?? byId("view")).focus({ preventScroll: true });
  if (!successor) scrollTo(0, 0);
}

addEventListener("hashchange", show);
show();
