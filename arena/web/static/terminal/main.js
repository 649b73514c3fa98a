// Starts episodes, and returns to those that are unfinished.

import { byId, el, fill } from "common/dom";
import { request } from "common/request";
import { attach, complain, view } from "terminal/desk";
import { confirmed, onChoice } from "terminal/forms";
import { forget, remembered } from "terminal/memory";
import { title } from "terminal/status";
import { techniques } from "terminal/techniques";

// The tab keeps its own key too, so that a reload returns to the same episode.
function open(key) {
  sessionStorage.setItem("episode", key);
  complain("");
  attach(key, (why) => {
    sessionStorage.removeItem("episode");
    complain(`This episode is gone: ${why.split(";")[0]}. Press Start for another.`);
    welcome();
  });
}

async function welcome() {
  byId("welcome").hidden = false;
  byId("new").open = true;
  fill(byId("progress"), techniques());
  const keys = remembered();
  const rows = keys.length ? await request(`/web/episodes?${new URLSearchParams(keys.map((key) => ["key", key]))}`) : {};
  keys.filter((key) => !rows[key]).forEach(forget);
  const buttons = Object.entries(rows).map(([key, row]) => {
    const button = el("button", `Resume: ${title(row)}, ${row.step} of ${row.max_steps} steps used`);
    button.addEventListener("click", () => open(key));
    return button;
  });
  fill(byId("unfinished"), buttons);
}

async function begin(route, body) {
  byId("start").disabled = true;
  fill(byId("start"), "Starting…");
  await request(route, body).then(({ key }) => open(key), (error) => complain(error.message));
  fill(byId("start"), "Start").disabled = false;
}

onChoice(async (choice) => {
  // The server leaves an episode alone if another tab shows it.
  const wouldLose = view && !view.ended && view.tabs === 1;
  if (wouldLose && !(await confirmed("Start another episode?", "This one will be lost, with no score.", "Give it up"))) return;
  await begin("/web/episodes", { ...choice, episode_id: wouldLose ? view.key : null });
});
addEventListener("retry", () => byId("start").disabled || begin(`/web/episodes/${view.key}/retry`, {}));

if (sessionStorage.getItem("episode")) open(sessionStorage.getItem("episode"));
else welcome().catch((error) => complain(error.message));
