// The episodes' cards. They keep their places while the pointer is on them, so that a click opens the one that was meant.

import { byId, el, fill } from "common/dom";
import { cardContent } from "dashboard/card";

const [running, ended] = [byId("running"), byId("ended")];
const episodes = new Map(); // By number: the latest row, and its card.
let pointed = null; // The section that the pointer is in.
let postponed = null;
let watched = "";

export const rowOf = (number) => episodes.get(Number(number))?.row;
export const cardOf = (number) => episodes.get(Number(number))?.card;
export const countRunning = () => [...episodes.values()].filter(({ row }) => !row.ended).length;

/** `numbers` are all that the board holds, if that has changed. */
export function showRows(rows = [], numbers = null) {
  const kept = numbers && new Set(numbers);
  for (const number of episodes.keys()) if (kept && !kept.has(number)) episodes.delete(number);
  for (const row of rows) {
    const card = cardOf(row.number) ?? el("a.card.episode", { href: `#${row.number}`, "aria-current": String(row.number) === watched });
    episodes.set(row.number, { row, card: fill(card, cardContent(row)) });
  }
  arrange();
}

export function markWatched(number) {
  watched = number;
  for (const [each, { card }] of episodes) card.ariaCurrent = String(each) === watched;
}

/** For a change to what lies above the ended cards. Only the latest one that had to wait is made. */
export function belowIsStill(change) {
  postponed = pointed === ended ? change : null;
  if (!postponed) change();
}

function arrange() {
  const cards = new Set([...episodes.values()].map(({ card }) => card));
  const gone = [...running.children, ...ended.children].filter((card) => !cards.has(card));
  let waiting = gone.length > 0;
  for (const { row, card } of episodes.values()) {
    if (card.parentElement === (row.ended ? ended : running)) continue;
    // A new card at the end of the running ones moves none of those.
    const isHarmless = pointed === running && !card.isConnected && running.children.length < episodes.size;
    const focused = document.activeElement === card;
    if (pointed && !isHarmless) waiting = true;
    else if (row.ended && !pointed) ended.prepend(card);
    else running.append(card);
    if (focused) card.focus({ preventScroll: true });
  }
  byId("held").hidden = !(pointed && waiting);
  if (pointed) return;
  gone.forEach((card) => card.remove());
  byId("idle").hidden = running.children.length > 0 || document.body.classList.contains("of-a-run");
  byId("ended-title").hidden = !ended.children.length;
}

function point(section) {
  pointed = section;
  arrange();
  if (postponed) belowIsStill(postponed);
}

for (const section of [running, ended]) {
  section.addEventListener("pointerenter", () => point(section));
  // A finger leaves before its click arrives.
  section.addEventListener("pointerleave", ({ pointerType }) => setTimeout(() => pointed === section && (pointerType !== "mouse" || !section.matches(":hover")) && point(null), 100));
}
