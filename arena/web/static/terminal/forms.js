// The two forms: which episode to play, and the report that ends it.

import { byId } from "common/dom";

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

/** What to type in order to finish, or null if the player would rather go on. */
export async function askToFinish({ wants_report: wantsReport, is_fleet: isFleet, tools }) {
  byId("consequence").textContent = tools.length
    ? "This gives up, with no report or verdict. To hand one in, use its tool."
    : `${isFleet ? "Every" : "The"} host will be rebooted and scored.`;
  byId("finding-kinds").textContent = isFleet ? "entry:HOST:USER, host or secret" : "path, user name or address";
  byId("confirm").textContent = tools.length ? "Give up" : "Reboot and score";
  const dialog = byId("finishing");
  byId("report").hidden = byId("report").disabled = !wantsReport;
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((closed) => dialog.addEventListener("close", closed, { once: true }));
  if (!dialog.returnValue) return null;
  if (!wantsReport) return "finish";
  const { verdict, findings } = Object.fromEntries(new FormData(dialog.firstElementChild));
  const lines = findings.split("\n").map((line) => line.trim());
  return `finish ${JSON.stringify({ verdict, findings: lines.filter(Boolean) })}`;
}

export function forgetReport() {
  byId("finishing").firstElementChild.reset();
}
