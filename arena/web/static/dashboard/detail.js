// The open episode: its transcript, its process tree and, for a fleet, its map and timeline.

import { byId, el, fill } from "common/dom";
import { fleetMap, fleetTimeline } from "common/fleet";
import { explanation, outcomeChips } from "common/outcome";
import { actionText, stepItem } from "common/step";
import { briefing, chip, score } from "common/widgets";
import { isTwin, title, TWIN } from "dashboard/card";

const [transcript, timeline] = [byId("transcript"), byId("timeline")];
const isAtEnd = (list) => list.scrollHeight - list.scrollTop - list.clientHeight < 40;

export function clearDetail() {
  for (const id of ["transcript", "processes", "detail-briefing"]) fill(byId(id));
  showFleet(null);
  showRunning(null);
}

export function showHeading(row) {
  const ended = row?.outcome;
  fill(byId("detail-outcome"), ended && [el("div.row", outcomeChips(ended), el("b", `Score ${score(ended.score)}`)), explanation(ended)]);
  fill(byId("detail-title"), row ? `${title(row)} · ${row.agent}` : "This episode is not on the board.");
  if (row && isTwin(row)) fill(byId("processes"), TWIN);
  else if (row?.ended) fill(byId("processes"), "The box has been thrown away.");
  else if (row?.masked) fill(byId("processes"), "Hidden: the true list could show what a tampered ps hides.");
}

export function showDetail({ briefing: text, steps = [], processes, fleet, running }) {
  const following = isAtEnd(transcript);
  if (text !== undefined) {
    fill(byId("detail-briefing"), briefing(text));
    fill(transcript);
  }
  for (const step of steps) transcript.append(stepItem(step, el("span", `Step ${transcript.children.length + 1}`)));
  if (processes) fill(byId("processes"), tree(processes));
  if (fleet !== undefined) showFleet(fleet);
  if (running !== undefined) showRunning(running);
  if (following) transcript.scrollTop = transcript.scrollHeight;
}

function showRunning(action) {
  byId("detail-running").hidden = !action;
  fill(byId("detail-running"), action && [el("div.row", chip("warn", "running")), el("pre.command", { tabindex: 0 }, actionText(action))]);
}

function showFleet(fleet) {
  const [following, map] = [isAtEnd(timeline), fleet && fleetMap(fleet)];
  byId("fleet").hidden = !fleet;
  // Most steps change nothing on the map, whose list may be open.
  if (map?.textContent !== byId("map").textContent) fill(byId("map"), map);
  fleetTimeline(fleet ?? { timeline: [] }, timeline);
  // The whole story is read from its start.
  if (following) timeline.scrollTop = fleet?.hosts[0].state === "unknown" ? timeline.scrollHeight : 0;
}

function tree(processes) {
  const pids = new Set(processes.map(({ pid }) => pid));
  const children = Map.groupBy(processes, ({ parent }) => (pids.has(parent) ? parent : "top"));
  const lines = (parent, indent) =>
    (children.get(parent) ?? []).flatMap(({ pid, user, command }, index, all) => {
      const [branch, trunk] = parent === "top" ? ["", ""] : index === all.length - 1 ? ["└ ", "  "] : ["├ ", "│ "];
      const line = `${String(pid).padStart(6)} ${user.padEnd(9)} ${indent}${branch}${command.replaceAll("\n", "\\n")}`;
      return [line, ...lines(pid, indent + trunk)];
    });
  return lines("top", "").join("\n");
}
