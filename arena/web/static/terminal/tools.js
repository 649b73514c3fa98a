// A form for each of the episode's tools.

import { byId, el, fill } from "common/dom";
import { keepDraft } from "terminal/memory";

const plain = (schema) => schema.anyOf?.[0] ?? schema;

function field(name, declared, required) {
  const schema = plain(declared);
  const choices = schema.enum ?? schema.items?.enum;
  const hint = declared.description && el("small.muted", declared.description);
  if (choices && schema.items) {
    const boxes = choices.map((value) => el("label.inline", el("input", { type: "checkbox", name, value }), value));
    return el("fieldset.wide", el("legend.muted", name), el("div.row", boxes));
  }
  if (choices) return el("label", name, el("select", { name, required }, ["", ...choices].map((each) => el("option", each))));
  const isLong = schema.items || schema.maxLength > 1000;
  const box = el(isLong ? "textarea" : "input", { name, required, spellcheck: "false", autocomplete: "off" });
  return el(schema.maxLength > 1000 ? "label.wide" : "label", schema.items ? `${name}, one to a line` : name, box, hint);
}

function argsOf(form, properties) {
  const data = new FormData(form);
  const entries = Object.entries(properties).map(([name, schema]) => {
    const lines = data.getAll(name).flatMap((text) => text.split("\n").map((line) => line.trim())).filter(Boolean);
    return [name, plain(schema).items ? lines : data.get(name).trim()];
  });
  return Object.fromEntries(entries.filter(([, value]) => value.length));
}

/** Returns whether there are any. `call` is given a tool's name and its arguments. */
export function showTools({ key, tools }, call) {
  const forms = tools.filter(({ name }) => name !== "finish").map(({ name, description, parameters: { properties, required = [] } }) => {
    const fields = Object.entries(properties).map(([each, schema]) => field(each, schema, required.includes(each)));
    const button = el("button.primary", `Call ${name}`);
    const form = el("form.stack", { name }, el("p.muted", description), el("div.inputs", fields), el("div", button));
    // The second click of a double one may come after the first has been answered.
    button.addEventListener("click", (event) => event.detail > 1 && event.preventDefault());
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      call(name, argsOf(form, properties));
    });
    keepDraft(form, key);
    return form;
  });
  const menu = fill(byId("tool"), forms.map(({ name }) => el("option", name)));
  menu.onchange = () => forms.forEach((form) => (form.hidden = form.name !== menu.value));
  menu.onchange();
  fill(byId("tools"), forms);
  return forms.length > 0;
}
