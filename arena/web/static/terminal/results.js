// What the tools have answered. They print lines of JSON, which a person reads as tables and records.

import { el, table } from "common/dom";

export const isRecord = (value) => value?.constructor === Object;
const words = (name) => name.replaceAll("_", " ");

export function recordOf(line) {
  try {
    return line.startsWith("{") ? JSON.parse(line) : null;
  } catch {
    return null;
  }
}

/** Neighbours that are all text, or all records with the same fields. */
function runs(items) {
  const shape = (item) => (isRecord(item) ? `{${Object.keys(item)}}` : "");
  const found = [];
  for (const item of items) {
    if (found.length && shape(found.at(-1)[0]) === shape(item)) found.at(-1).push(item);
    else found.push([item]);
  }
  return found;
}

function records(run) {
  const cells = (record) => Object.entries(record).map(([name, value]) => el("td", { "data-name": words(name) }, el("div", shown(value))));
  if (run.length > 1) return table(Object.keys(run[0]).map(words), run.map(cells));
  const fields = Object.entries(run[0]).map(([name, value]) => el("div", el("dt", words(name)), el("dd", shown(value))));
  return el("dl.record", fields);
}

function shown(value) {
  if (isRecord(value)) return records([value]);
  if (!Array.isArray(value)) return value?.includes?.("\n") ? el("pre", value) : String(value ?? "none");
  if (!value.length) return "none";
  return runs(value).map((run) => (isRecord(run[0]) ? records(run) : run.map((each) => el("div", shown(each)))));
}

export function result({ tool, args, stdout, stderr }, number) {
  const lines = stdout.trimEnd().split("\n").map((line) => recordOf(line) ?? line);
  const given = Object.entries(args).map(([name, value]) => `${words(name)}: ${[value].flat().join(", ")}`);
  return el(
    "li.result",
    el("div.row", el("span.muted", `Step ${number}`), el("h3", el("code", tool)), el("span.muted", given.join(" · "))),
    stdout.trim() && runs(lines).map((run) => (isRecord(run[0]) ? records(run) : el("pre", run.join("\n")))),
    stderr && el("p.warn", stderr),
  );
}
