import { drawCharts } from "common/charts";
import { byId, el, fill } from "common/dom";
import { compare } from "viewer/compare";
import { episode } from "viewer/episode";
import { episodes } from "viewer/episodes";
import { byTask, byTechnique } from "viewer/heat";
import { leaderboard } from "viewer/leaderboard";
import { href } from "viewer/links";
import { route } from "viewer/router";
import { load } from "viewer/source";

const TABS = { leaderboard: "Leaderboard", tasks: "Tasks", techniques: "Techniques", compare: "Compare", episodes: "Episodes" };
const VIEWS = { leaderboard, tasks: byTask, techniques: byTechnique, compare, episodes, episode };
const viewOf = (at) => (Object.hasOwn(VIEWS, at.view) ? at.view : "leaderboard");
const index = load("index");

function empty() {
  return el(
    "section.empty",
    el("h2", "No runs yet"),
    el("p", "This page shows the run files in benchmarks/ and runs/, or those named with --runs. To make one:"),
    el("p", el("code", "arena run --suite quick")),
  );
}

async function content(at) {
  const found = await index;
  const skipped = viewOf(at) === "leaderboard" && found.skipped.map((reason) => el("p.notice.warn", `Skipped: ${reason}`));
  return [skipped, found.leagues.length ? await VIEWS[viewOf(at)](found, at) : empty()];
}

function drawn(at) {
  const current = viewOf(at) === "episode" ? (at.other ? "compare" : "episodes") : viewOf(at);
  fill(byId("views"), Object.entries(TABS).map(([tab, title]) =>
    el("a", { href: href({ view: tab, run: at.run }), "data-control": title, "aria-current": tab === current && "page" }, title),
  ));
  drawCharts();
}

route(content, drawn);
