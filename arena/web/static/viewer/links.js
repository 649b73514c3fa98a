// All that a view depends on is in the address, so every filter and episode has a link.

import { el } from "common/dom";

export const place = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export function href(fields) {
  return `#${new URLSearchParams(Object.entries(fields).filter(([, value]) => value || value === 0))}`;
}

export const link = (fields, ...content) => el("a", { href: href(fields) }, content);

/** A menu for one field of the address. Each option is a value and its text. */
export function picker(label, name, options, chosen = "") {
  const items = options.map(([value, text]) => el("option", { value, selected: value === chosen }, text));
  const select = el("select", { name }, items);
  select.addEventListener("change", () => (location.hash = href({ ...place(), [name]: select.value, page: "" })));
  return el("label", label, select);
}
