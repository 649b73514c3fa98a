// Which episode to play, and the questions that come before one ends.

import { byId, fill } from "common/dom";

const form = byId("choice");
const random = (limit) => Math.floor(Math.random() * limit);

export function onChoice(start) {
  const fields = form.elements;
  const lock = () => (fields.seed.disabled = fields.mode.disabled = !fields.task_id.value);
  // A link such as /web?task_id=T04&seed=7 fills the form, and so does a reload.
  for (const [name, value] of new URLSearchParams(location.search)) {
    if (fields.namedItem(name)?.name) fields.namedItem(name).value = value;
  }
  lock();
  form.addEventListener("change", lock);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const chosen = Object.fromEntries(new FormData(form));
    history.replaceState(null, "", `?${new URLSearchParams(chosen)}`);
    const hunts = byId("hunts").children;
    const surprise = { task_id: hunts[random(hunts.length)].value, seed: String(random(1e9)), mode: "blind" };
    start(chosen.task_id ? chosen : { ...chosen, ...surprise });
  });
}

/** The first button keeps the episode, so a stray Space or Enter ends nothing. */
export async function confirmed(question, consequence, answer, { withReport = false } = {}) {
  const dialog = byId("finishing");
  fill(byId("finishing-title"), question);
  fill(byId("consequence"), consequence);
  fill(byId("confirm"), answer);
  byId("report").hidden = byId("report").disabled = !withReport;
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((closed) => dialog.addEventListener("close", closed, { once: true }));
  return Boolean(dialog.returnValue);
}

/** The arguments of `finish`, or null if the player would rather go on. */
export async function askToFinish({ reports, is_fleet: isFleet, running }) {
  const withReport = reports.includes("finish");
  const givesUp = reports.length > 0 && !withReport;
  const consequence = givesUp
    ? `This gives up, with no answer. To hand one in, use the tool ${reports.join(" or ")}.`
    : `${isFleet ? "Every" : "The"} host will be rebooted and scored.`;
  const stops = running ? " The command that is running will be stopped." : "";
  fill(byId("finding-kinds"), isFleet ? "entry:HOST:USER, host or secret" : "path, user name or address");
  if (!(await confirmed("Finish this episode?", consequence + stops, givesUp ? "Give up" : "Reboot and score", { withReport }))) return null;
  if (!withReport) return {};
  const { verdict, findings } = Object.fromEntries(new FormData(document.forms.finish));
  return { verdict, findings: findings.split("\n").map((line) => line.trim()).filter(Boolean) };
}
