// Tables that are sorted and paged by fields of the address.

import { el, table } from "common/dom";
import { href } from "viewer/links";

const PAGE_ROWS = 50;
const compare = (a, b) => (typeof a === "string" ? a.localeCompare(b, "en", { numeric: true }) : a - b);

/**
 * Each column has a `title` and a `cell` for an item. One that sorts also has a `name` and a `value` for an item.
 * `tag` is its heading's selector, and `scope` tells this table's headings from those of another on the page.
 */
export function sortedTable(columns, items, place, scope = "") {
  return drawn(columns, sorted(columns, items, place), place, scope);
}

/** One page of a table of episodes, with links to the next and the previous. */
export function pagedTable(columns, items, place) {
  if (!items.length) return el("p.muted", "No episode matches.");
  const pages = Math.ceil(items.length / PAGE_ROWS);
  const page = Math.min(Math.max(parseInt(place.page) || 1, 1), pages);
  const count = `Episodes: ${items.length.toLocaleString("en")}${pages > 1 ? `. Page ${page} of ${pages}` : ""}.`;
  return [
    pager(count, page, pages, place),
    drawn(columns, sorted(columns, items, place).slice((page - 1) * PAGE_ROWS, page * PAGE_ROWS), place),
  ];
}

export function pager(count, page, pages, place) {
  const turn = (text, to) => to >= 1 && to <= pages && el("a", { href: href({ ...place, page: to }), "data-control": text }, text);
  return el("div.row", el("span.muted.grow", count), turn("Previous", page - 1), turn("Next", page + 1));
}

/** An item with no value comes last, in either order. */
function sorted(columns, items, { sort, order }) {
  const value = columns.find(({ name }) => name && name === sort)?.value;
  if (!value) return items;
  const [known, unknown] = [true, false].map((has) => items.filter((item) => (value(item) != null) === has));
  return [...known.sort((a, b) => compare(value(a), value(b)) * (order === "down" ? -1 : 1)), ...unknown];
}

function drawn(columns, items, place, scope = "") {
  const heading = ({ title, name, tag = "th" }) => {
    if (!name) return el(tag, title);
    const order = place.sort === name && (place.order === "down" ? "descending" : "ascending");
    const address = href({ ...place, sort: name, order: order === "ascending" && "down", page: "" });
    return el(tag, { "aria-sort": order }, el("a.sort", { href: address, "data-control": `sort ${scope} ${name}` }, title));
  };
  return table(columns.map(heading), items.map((item) => columns.map(({ cell }) => cell(item))));
}
