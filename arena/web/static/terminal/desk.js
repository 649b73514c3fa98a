// One open episode: its terminal, its tools and, at the end, its debrief.

import { byId, fill } from "common/dom";
import { request } from "common/request";
import { briefing } from "common/widgets";
import { Connection } from "terminal/connection";
import { debrief } from "terminal/debrief";
import { askToFinish, confirmed } from "terminal/forms";
import { forget, keepDraft, remember } from "terminal/memory";
import { result } from "terminal/results";
import { Screen } from "terminal/screen";
import { guidance, status } from "terminal/status";
import { showTools } from "terminal/tools";

export let view = null; // The episode, as the server last showed it.
let screen, connection;
let isCalling = false;

export function complain(message) {
  fill(byId("problem"), message).hidden = !message;
}

/** `lost` is told why, if the server no longer has the episode. */
export function attach(key, lost) {
  connection?.close();
  view = null;
  connection = new Connection(key, {
    opened() {
      byId("offline").hidden = true;
      screen?.reset();
      screen?.sendSize();
    },
    dropped() {
      byId("offline").hidden = Boolean(view?.ended);
    },
    heard(news) {
      if (news.away_limit_s) fill(byId("away"), span(news.away_limit_s));
      if (news.view) show({ ...news.view, key });
      if (news.screen) screen?.write(news.screen);
      if (news.confirm_finish) finish();
      if (news.problem) complain(news.problem);
      if (news.gone) lose(key, () => lost(news.gone));
    },
  });
}

function lose(key, tell) {
  connection.close();
  forget(key);
  if (view?.ended) return;
  view = null;
  byId("episode").hidden = byId("controls").hidden = true;
  tell();
}

function span(seconds) {
  const [unit, size] = seconds >= 7200 ? ["hours", 3600] : seconds >= 120 ? ["minutes", 60] : ["seconds", 1];
  return `${Math.floor(seconds / size)} ${unit}`;
}

function lay(first) {
  remember(first.key);
  byId("new").open = false;
  byId("welcome").hidden = true;
  byId("episode").hidden = byId("controls").hidden = false;
  fill(byId("briefing"), briefing(first.briefing));
  fill(byId("results"));
  keepDraft(document.forms.finish, first.key);
  const hasTools = showTools(first, useTool);
  byId("desk").classList.toggle("casework", hasTools);
  byId("tools-card").hidden = !hasTools;
  byId("console").hidden = !first.shell;
  if (first.shell) screen ??= new Screen(byId("screen"), (message) => connection.send(message));
  screen?.sendSize();
  // In casework the briefing is long, and the terminal is far below it.
  if (hasTools) byId("briefing-card").firstElementChild.focus();
  else screen.focus();
}

function show(next) {
  const before = view;
  if (!before) lay(next);
  view = { ...next, steps: [...(before?.steps.slice(0, next.first_step) ?? []), ...next.steps] };
  fill(byId("status"), status(view));
  // A screen reader would read it out again if it were rebuilt.
  const said = fill(document.createElement("div"), guidance(view));
  if (said.textContent !== byId("guidance").textContent) fill(byId("guidance"), [...said.children]);
  byId("stop").hidden = !view.running;
  byId("finish").hidden = byId("hint").hidden = view.ended;
  byId("tools-card").inert = view.ended;
  showSteps(before?.steps.length ?? 0, Boolean(before));
  if (!view.ended) return (byId("debrief").hidden = true);
  if (before?.ended) return;
  forget(view.key);
  byId("finishing").close();
  byId("new").open = true;
  fill(byId("debrief"), debrief(view)).hidden = false;
  byId("debrief").focus({ preventScroll: true });
  scrollTo(0, 0);
}

function showSteps(first, isLive) {
  for (const [index, step] of [...view.steps.entries()].slice(first)) {
    if (step.tool && !step.done) byId("results").prepend(result(step, index + 1));
    // A screen reader cannot follow the terminal's grid.
    if (isLive) fill(byId("spoken"), `${step.stdout}${step.stderr}`.slice(0, 2000));
  }
  byId("results-card").hidden = !byId("results").children.length;
  if (isLive && view.steps[first]?.tool && !view.ended) {
    byId("results").scrollTop = 0;
    byId("results").firstElementChild.scrollIntoView({ block: "nearest" });
  }
}

async function post(route, body) {
  if (isCalling) return;
  isCalling = true;
  byId("episode").ariaBusy = "true";
  await request(`/web/episodes/${view.key}/${route}`, body).then(() => complain(""), (error) => complain(error.message));
  isCalling = false;
  byId("episode").ariaBusy = null;
}

const call = (tool, args) => post("call", { tool, args, after_steps: view.step });

async function useTool(tool, args) {
  const ends = view.reports.includes(tool);
  if (!ends || (await confirmed("Hand this in?", "It ends the episode, and is scored as it is.", "Hand it in"))) await call(tool, args);
}

async function finish() {
  const args = await askToFinish(view);
  if (args) await call("finish", args);
}

byId("finish").addEventListener("click", finish);
byId("hint").addEventListener("click", async ({ detail }) => {
  const mayAsk = view.hints.length || (await confirmed("Take a hint?", "It uses no step, but your result will say how many you took.", "Show a hint"));
  if (mayAsk && detail < 2) await post("hint", {});
});
byId("stop").addEventListener("click", () => {
  screen.focus();
  connection.send({ kill: true });
});
