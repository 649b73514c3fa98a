import { el, table } from "common/dom";

const text = (value) => (value === null ? "not set" : typeof value === "object" ? JSON.stringify(value) : String(value));

/** Every way in which two runs were played differently, to stand beside their figures. */
export function unlikeSettings({ differences }, sides) {
  const rows = Object.entries(differences).map(([name, values]) => [el("code", name), ...values.map(text)]);
  return rows.length > 0 && el(
    "div.notice.warn.settings",
    el("p", el("b", "These runs were played with different settings,"), " which may account for some or all of the difference."),
    table(["Setting", ...sides], rows),
  );
}
