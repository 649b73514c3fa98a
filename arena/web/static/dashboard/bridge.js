// An interactive run's prompt, and the field for its reply.

import { byId, fill, visible } from "common/dom";
import { request } from "common/request";

const form = byId("bridge");
const { prompt, reply, copy, send } = form.elements;
let question = null;

export function showQuestion(next) {
  // What was typed for another prompt, or went wrong with it, must not pass for this one's.
  if (next?.id !== question?.id) (reply.value = ""), fill(byId("bridge-problem"));
  question = next;
  send.disabled = copy.ariaDisabled = !question;
  prompt.value = visible(question?.prompt ?? "");
  // Once shown it stays, so that the keyboard's focus does too.
  if (!question) return fill(byId("bridge-title"), "Waiting for the next prompt…");
  form.hidden = false;
  fill(byId("bridge-title"), `Copy this prompt into ${question.opening ? "a new" : "the same"} chat`);
  fill(copy, "Copy the prompt");
}

export function closeBridge() {
  form.hidden = true;
}

copy.addEventListener("click", async () => {
  if (!question) return;
  prompt.select();
  try {
    await navigator.clipboard.writeText(prompt.value);
  } catch {
    return fill(byId("bridge-problem"), "The browser did not allow copying. The prompt is selected: press Ctrl-C.");
  }
  fill(byId("bridge-problem"));
  fill(copy, "Copied");
  reply.focus();
});

reply.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) send.click();
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { id } = question;
  fill(byId("bridge-problem"));
  send.disabled = true; // A second press would be refused, and look like a failure of the first.
  copy.focus();
  try {
    await request("/dashboard/reply", { id, reply: reply.value });
  } catch (error) {
    if (question?.id !== id) return;
    fill(byId("bridge-problem"), error.message);
    send.disabled = false;
    reply.focus();
  }
});
