// The episode's tools, each with a form that writes the call for those who would rather not type JSON.

import { byId, el, fill } from "common/dom";

const plain = (schema) => schema.anyOf?.[0] ?? schema;

function field(name, declared, required) {
  const schema = plain(declared);
  const choices = schema.enum ?? schema.items?.enum;
  const hint = declared.description && el("small.muted", declared.description);
  if (choices && schema.items) {
    const boxes = choices.map((value) => el("label.inline", el("input", { type: "checkbox", name, value }), value));
    return el("div.row", { role: "group", "aria-label": name }, boxes);
  }
  if (choices) return el("label", name, el("select", { name, required }, ["", ...choices].map((each) => el("option", each))));
  const isLong = schema.items || schema.maxLength > 1000;
  const box = el(isLong ? "textarea" : "input", { name, required, spellcheck: "false", autocomplete: "off" });
  return el("label", schema.items ? `${name}, one to a line` : name, box, hint);
}

function argsOf(form, properties) {
  const data = new FormData(form);
  const entries = Object.entries(properties).map(([name, schema]) => {
    const lines = data.getAll(name).flatMap((text) => text.split("\n").map((line) => line.trim())).filter(Boolean);
    return [name, plain(schema).items ? lines : data.get(name).trim()];
  });
  return Object.fromEntries(entries.filter(([, value]) => value.length));
}

/** `send` is given what a person would have typed. */
export function showTools(tools, send) {
  const forms = tools.map(({ name, description, parameters: { properties, required = [] } }) => {
    const fields = Object.entries(properties).map(([key, schema]) => field(key, schema, required.includes(key)));
    const form = el("form.stack", el("p.muted", description), fields, el("div", el("button", `Call ${name}`)));
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const args = argsOf(form, properties);
      send(Object.keys(args).length ? `${name} ${JSON.stringify(args)}` : name);
    });
    return el("details", { name: "tool", open: tools.length === 1 }, el("summary", el("code", name)), form);
  });
  fill(byId("tools"), forms).parentElement.hidden = !forms.length;
}
