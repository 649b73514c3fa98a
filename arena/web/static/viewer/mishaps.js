// The episodes that a mean hides: those that it leaves out, that ended early, or that were given another try.

import { el } from "common/dom";
import { chip } from "common/widgets";

const NOUNS = { errors: "error", refusals: "refusal", forfeits: "forfeit", replayed: "replayed episode" };
export const MISHAPS = { errors: "Errors", refusals: "Refusals", forfeits: "Forfeits", replayed: "Replayed" };

/** Those that happened, in words. */
export function mishapNote(mishaps) {
  const found = Object.entries(mishaps).filter(([, count]) => count > 0);
  return found.length > 0 && el("small.warn", found.map(([kind, count]) => `${count} ${NOUNS[kind]}${count > 1 ? "s" : ""}`).join(", "));
}

/** Of one episode. An error is already its outcome. */
export function mishapChips(kinds) {
  return kinds.filter((kind) => kind !== "errors").map((kind) => chip("warn", kind === "replayed" ? kind : NOUNS[kind]));
}
