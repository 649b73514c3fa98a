// Shows the view that the address names, and keeps the reader's place in each.

import { byId, el, fill } from "common/dom";
import { href, place } from "viewer/links";

const view = byId("view");
const left = new Map(); // By address: where the reader was on leaving it.
let shown = null;
let goingBack = false;
let turn = 0;

/**
 * `render` gives the content for the fields of an address. It adds to those fields whatever it chooses for the
 * reader, such as the runs, so that the address reopens the same view once there are other runs to choose.
 * `drawn` is called when that content is on the page.
 */
export function route(render, drawn = () => {}) {
  async function show() {
    const [at, mine, returning] = [place(), ++turn, goingBack || history.state !== null];
    goingBack = false;
    if (shown !== null && view.ariaBusy !== "true") left.set(shown, position());
    setLoading(true);
    const made = await render(at).catch((error) => el("div.notice.bad", { role: "alert" }, error.message, error.offer));
    if (mine !== turn) return;
    const before = shown === null ? null : position();
    shown = href(at);
    const kept = returning && (left.get(shown) ?? history.state);
    history.replaceState(history.state ?? {}, "", shown === "#" ? location.pathname + location.search : shown);
    fill(view, made);
    setLoading(false);
    drawn(at);
    settle(kept?.y === undefined ? null : kept, before);
  }
  history.scrollRestoration = "manual";
  addEventListener("hashchange", show);
  addEventListener("click", ({ target }) => (goingBack = Boolean(target.closest("a.back"))));
  // For a reload, or a return from another page.
  addEventListener("scrollend", () => view.ariaBusy === "true" || history.replaceState(position(), ""));
  show();
}

function setLoading(loading) {
  view.ariaBusy = loading;
  fill(byId("loading"), loading && "Loading…");
}

/** What tells a control from the others, and outlasts its being made again. */
const nameOf = (control) => control.dataset.control ?? control.getAttribute("name") ?? control.getAttribute("href");
const position = () => ({ y: scrollY, control: nameOf(document.activeElement) });
const find = (name) => name && [...document.querySelectorAll("main :is(a, select, input, button)")].find((each) => nameOf(each) === name);

/** Where the reader was in this view, or else at the successor of the control that led here, or else at the top. */
function settle(kept, before) {
  const step = view.querySelector(".step.marked");
  const control = find(kept?.control) || (!kept && (step?.querySelector("a") || find(before?.control)));
  if (before) (control || view).focus({ preventScroll: true });
  if (kept) scrollTo(0, kept.y);
  else if (control) (step ?? control).scrollIntoView({ block: "nearest" });
  else scrollTo(0, 0);
}
