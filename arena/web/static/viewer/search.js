// Finding text in a run's commands and output. A server does it in arena/viewer/search.py, and an exported page here.

import { el, visible } from "common/dom";
import { actionText } from "common/step";
import { href, place } from "viewer/links";
import { exported, load } from "viewer/source";

const AROUND_CHARS = 60;
let last = {}; // Sorting, paging and going back ask again.

export function search(run, episodes, text) {
  const asked = JSON.stringify([run.id, episodes.length, text]);
  if (last.asked !== asked) {
    last = { asked, found: exported ? searchHere(run, episodes, text.toLowerCase()) : load("search", run.id, text) };
    last.found.catch(() => (last = {}));
  }
  return last.found;
}

async function searchHere(run, episodes, wanted) {
  const found = [];
  for (const { task, seed, variant, repeat } of episodes) {
    const { steps } = await load("transcript", run.id, task, seed, variant, String(repeat));
    const texts = steps.flatMap((step, at) => [step.forced ? "" : actionText(step), step.stdout, step.stderr].map((text) => [at + 1, text ?? ""]));
    const [step, text] = texts.find(([, text]) => text.toLowerCase().includes(wanted)) ?? [];
    if (!step) continue;
    const at = text.toLowerCase().indexOf(wanted);
    found.push({ task, seed, variant, repeat, step, excerpt: text.slice(Math.max(at - AROUND_CHARS, 0), at + wanted.length + AROUND_CHARS) });
  }
  return found;
}

export function searchForm(text = "") {
  const field = el("input", { type: "search", name: "find", value: text, maxlength: 500, spellcheck: "false" });
  const form = el("form.controls", { role: "search" }, el("label", "Commands and output", field), el("button", { name: "search" }, "Search"));
  const go = () => (location.hash = href({ ...place(), find: field.value, page: "" }));
  form.addEventListener("submit", (event) => (event.preventDefault(), go()));
  field.addEventListener("search", () => field.value || go()); // The field's own cross has emptied it.
  return form;
}

/** Marks each place where the text is, in an element that holds only text. */
export function highlight(element, text) {
  const pattern = new RegExp(`(${visible(text).replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")})`, "i");
  element.replaceChildren(...element.textContent.split(pattern).map((part, at) => (at % 2 ? el("mark", part) : part)));
  return element;
}
