// What a mean hides: episodes that it leaves out, that ended early, that were given another try, or that had help.

import { el } from "common/dom";
import { hintChip } from "common/outcome";
import { chip } from "common/widgets";

const NOUNS = { errors: "error", refusals: "refusal", forfeits: "forfeit", replayed: "replayed episode" };
const CAVEATS = { cut_off: "with a reply cut off", hinted: "with hints" };
export const COUNTS = { errors: "Errors", refusals: "Refusals", forfeits: "Forfeits", replayed: "Replayed", cut_off: "With a reply cut off", hinted: "With hints" };

/** Those that happened in a run, a task or a technique, in words. */
export function mishapNote({ mishaps, caveats }) {
  const words = ([kind, count]) => `${count} ${CAVEATS[kind] ?? NOUNS[kind] + (count > 1 ? "s" : "")}`;
  const found = Object.entries({ ...mishaps, ...caveats }).filter(([, count]) => count > 0);
  return found.length > 0 && el("small.warn", found.map(words).join(", "));
}

/** Of one episode. An error is already its outcome. */
export function mishapChips({ mishaps, cut_off: cutOff, hints }) {
  return [
    mishaps.filter((kind) => kind !== "errors").map((kind) => chip("warn", kind === "replayed" ? kind : NOUNS[kind])),
    cutOff && chip("warn", "reply cut off"),
    hintChip(hints),
  ];
}
