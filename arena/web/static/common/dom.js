// Every string reaches the page through here, as a text node. Nothing is ever parsed as markup.

const INVISIBLE = /(?![\n\t])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;

/** Escape codes, and characters that hide or reorder text, become visible escapes such as \x1b. */
export function visible(text) {
  return String(text).replaceAll("\r\n", "\n").replace(INVISIBLE, (character) => {
    const code = character.codePointAt(0).toString(16);
    return code.length <= 2 ? `\\x${code.padStart(2, "0")}` : `\\u${code.padStart(4, "0")}`;
  });
}

export const byId = (id) => document.getElementById(id);

/** Children are nodes, text or lists of them. Those that are false, null or empty are left out. */
export function fill(parent, ...children) {
  const wanted = children.flat(Infinity).filter((child) => child || child === 0);
  parent.replaceChildren(...wanted.map((child) => (child instanceof Node ? child : visible(child))));
  return parent;
}

/** el("p.muted", {title: "optional attributes"}, ...children) */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false) element.setAttribute(name, value);
  }
  return fill(element, children);
}

export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return fill(element, children);
}

/** A heading or a cell is a th or a td, or else its content. */
export function table(headings, rows) {
  const cell = (tag) => (content) => (content instanceof HTMLTableCellElement ? content : el(tag, content));
  const head = el("thead", el("tr", headings.map(cell("th"))));
  const body = el("tbody", rows.map((row) => el("tr", row.map(cell("td")))));
  return el("div.scroll", { tabindex: 0 }, el("table", head, body));
}
