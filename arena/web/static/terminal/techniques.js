// The ATT&CK techniques that this browser's episodes have met, and how each went.

import { el, table } from "common/dom";

const PREFIX = "techniques:"; // An item for each episode, so that a reload or a second tab counts nothing twice.

export function remember(key, met) {
  try {
    if (met.length) localStorage.setItem(PREFIX + key, JSON.stringify(met));
  } catch {
    // Storage is off or full, and the debrief is whole without it.
  }
}

/** Null until an episode has met one. */
export function techniques() {
  const episodes = stored();
  const rows = [...Map.groupBy(episodes.flat(), ({ id }) => id)].map(([id, times]) => (
    { id, name: times.find(({ name }) => name)?.name, met: times.length, missed: times.filter(({ handled }) => !handled).length }
  ));
  if (!rows.length) return null;
  rows.sort((a, b) => b.missed - a.missed || a.id.localeCompare(b.id));
  const row = ({ id, name, met, missed }) => [[name, " ", el("span.muted", id)], el("td.number", met), el(missed ? "td.number.bad" : "td.number", missed)];
  return el(
    "section.card.stack.techniques",
    el("h2", "Your ATT&CK techniques"),
    el("p.muted", `From ${episodes.length} ${episodes.length > 1 ? "episodes" : "episode"} in this browser. One is missed if you did not deal with all that used it.`),
    table(["Technique", el("th.number", "Faced"), el("th.number", "Missed")], rows.map(row)),
  );
}

function stored() {
  const read = (name) => {
    try {
      return JSON.parse(localStorage.getItem(name)).filter(({ id }) => typeof id === "string");
    } catch {
      return [];
    }
  };
  try {
    return Object.keys(localStorage).filter((name) => name.startsWith(PREFIX)).map(read).filter(({ length }) => length);
  } catch {
    return [];
  }
}
