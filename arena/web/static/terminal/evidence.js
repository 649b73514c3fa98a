// Finds a thing in commands and their output, and shows the lines that matter.

import { el } from "common/dom";
import { isRecord, recordOf } from "terminal/results";

const [MOST_LINES, MOST_CHARS, AROUND] = [8, 600, 110];

/** It matches any of the texts, but not inside a longer name, address or path. */
export function patternOf(texts) {
  const whole = (text) => `${/^[\w/]/.test(text) ? "(?<!\\w)" : ""}${text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}${/\w$/.test(text) ? "(?![\\w-]|\\.\\w)" : ""}`;
  return new RegExp(`(${texts.toSorted((a, b) => b.length - a.length).map(whole).join("|") || "(?!)"})`, "g");
}

export const found = (pattern, text) => [...new Set(text.match(pattern) ?? [])];

export function excerpt(pattern, output) {
  const lines = [...new Set(output.split("\n"))].filter((line) => line.search(pattern) >= 0);
  // A line that brings a new clue is shown before one that repeats an old one.
  const seen = new Set();
  const fresh = lines.filter((line) => found(pattern, line).filter((clue) => !seen.has(clue) && seen.add(clue)).length);
  const kept = new Set([...new Set([...fresh, ...lines])].slice(0, MOST_LINES));
  const more = lines.length - kept.size;
  return el("div.excerpt", lines.filter((line) => kept.has(line)).map((line) => shown(line, pattern)), more > 0 && el("p.muted", `${more} more such lines.`));
}

/** It is laid out only when opened, since an output can be long. */
export function wholeOutput(output) {
  const lines = output.trimEnd().split("\n");
  const details = el("details", el("summary", lines.length > 1 ? `All ${lines.length} lines of its output` : "All of its output"));
  const laidOut = () => (lines.some(recordOf) ? lines.map((line) => whole(line, patternOf([]))) : el("pre", output.trimEnd()));
  details.addEventListener("toggle", () => details.append(el("div.output.excerpt", { tabindex: 0 }, laidOut())), { once: true });
  return details;
}

function shown(line, pattern) {
  if (line.length <= MOST_CHARS) return whole(line, pattern);
  const record = recordOf(line);
  const rows = record ? innermost(record, pattern) : [];
  const distinct = [...new Map(rows.map((row) => [JSON.stringify(row), row])).values()];
  if (rows.length) return distinct.slice(0, MOST_LINES).map((each) => fields(each, pattern));
  const { index, 0: clue } = line.matchAll(pattern).next().value;
  return el("pre", index > AROUND && "… ", marked(line.slice(Math.max(index - AROUND, 0), index + clue.length + AROUND), pattern), " …");
}

function whole(line, pattern) {
  const record = recordOf(line);
  return record ? fields(record, pattern) : el("pre", marked(line, pattern));
}

/** The smallest records within a record that hold a clue, each with only its own plain fields. */
function innermost(record, pattern) {
  const holds = (value) => JSON.stringify(value).search(pattern) >= 0;
  const isNested = (value) => [value].flat().some(isRecord);
  const entries = Object.entries(record).map(([name, value]) => [name, Array.isArray(value) && !isNested(value) ? value.filter(holds) : value]);
  const own = Object.fromEntries(entries.filter(([, value]) => !isNested(value) && String(value)));
  return [...(holds(own) ? [own] : []), ...Object.values(record).flat().filter(isRecord).flatMap((each) => innermost(each, pattern))];
}

function fields(record, pattern) {
  const told = (value) =>
    isRecord(value) ? fields(value, pattern)
    : Array.isArray(value) ? value.map((each, at) => [at > 0 && !isRecord(each) && ", ", told(each)])
    : marked(String(value), pattern);
  return el("dl.fields", Object.entries(record).map(([name, value]) => el("div", el("dt", name), el("dd", told(value)))));
}

const marked = (text, pattern) => text.split(pattern).map((piece, at) => (at % 2 ? el("mark", piece) : piece));
