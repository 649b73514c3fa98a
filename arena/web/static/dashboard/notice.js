// Why the page has stopped changing. It stays in sight wherever the page is scrolled to.

import { byId, el, fill } from "common/dom";

const ENDS = { finished: "The run has finished.", interrupted: "The run was interrupted.", failed: "The run has failed." };
const STOPPED_CODE = 1012; // The server closes its sockets with this when it is told to stop.

function say(tone, ...content) {
  fill(byId("offline"), content).className = tone;
  document.body.classList.toggle("lost", content.length > 0);
}

export const sayNothing = () => say("");

export function sayLost(code, run) {
  const [what, next] = run
    ? ["The run is not answering, and did not say that it had ended.", `What it has scored is saved in ${run.file}.`]
    : [code === STOPPED_CODE ? "The server was stopped." : "The server is not answering.", "If it has been started again, open the new link that it printed."];
  const tone = !run && code === STOPPED_CODE ? "warn" : "bad";
  // Each failed try to connect ends here too, and knows less than the first.
  if (!byId("offline").textContent) say(tone, el("b", what), " These cards are as they last stood. ", next);
}

export function sayOver({ state, problem, scored, total, errors, file }) {
  const tone = state === "failed" ? "bad" : state === "finished" && scored === total ? "good" : "warn";
  const counts = `${scored} of ${total} episodes are scored${errors ? `, and ${errors} ended in an error` : ""}.`;
  say(tone, el("b", ENDS[state]), ` ${problem} ${counts} The cards still open. For the figures: `, el("code", `arena report ${file}`));
}
