// An interactive run's prompt, and the field for its reply.

import { byId, fill, visible } from "common/dom";
import { request } from "common/request";

const form = byId("bridge");
const { prompt, reply, copy, send } = form.elements;
let question = null;

export function showQuestion(next) {
  question = next;
  send.disabled = !question;
  // Once shown it stays, so that the keyboard's focus does too.
  if (!question) return fill(byId("bridge-title"), "Waiting for the next prompt…");
  form.hidden = false;
  prompt.value = visible(question.prompt);
  fill(byId("bridge-title"), `Copy this prompt into ${question.opening ? "a new" : "the same"} chat`);
  fill(copy, "Copy the prompt");
}

copy.addEventListener("click", async () => {
  prompt.select();
  await navigator.clipboard.writeText(prompt.value);
  fill(copy, "Copied");
  reply.focus();
});

reply.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) send.click();
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    await request("/dashboard/reply", { id: question.id, reply: reply.value });
    reply.value = "";
    fill(byId("bridge-problem"));
    copy.focus();
  } catch (error) {
    fill(byId("bridge-problem"), error.message);
  }
});
