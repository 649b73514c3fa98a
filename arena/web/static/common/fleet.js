// A fleet's map, timeline and score. While it runs, the server sends only what the agent knows.

import { el, fill, svg, table } from "common/dom";
import { chip, percent } from "common/widgets";

// Hosts stand in two columns and every line runs between them, so that no line passes behind a host.
const COLUMNS = [["web", "standby", "database", "replica", "backup", "logs"], ["jump", "build", "workstation"]];
const [WIDTH, HOST_WIDTH, HOST_HEIGHT, PITCH, OUTSIDE_HEIGHT] = [360, 128, 54, 68, 24];
const STATES = { untouched: ["muted", "○ untouched"], cleaned: ["good", "✓ cleaned"], left: ["bad", "✗ still open"] };
const SIDES = { intruder: ["bad", "▲ intruder"], responder: ["accent", "● responder"], business: ["warn", "■ business"] };
const [START_MINUTE, DAY] = [9 * 60, 24 * 60];
const OUTSIDE = "the internet";

export function fleetMap({ hosts, dependencies, timeline }) {
  const moves = movesOf(timeline, new Set(hosts.map(({ name }) => name)));
  const hasOutside = moves.some(([from]) => from === OUTSIDE);
  const places = layOut(hosts, hasOutside ? PITCH - 10 : 2);
  const height = Math.max(...[...places.values()].map(({ y }) => y)) + HOST_HEIGHT + 2;
  const pairs = new Map(dependencies.map(({ client, server }) => [String([client, server].sort()), [client, server]]));
  const needs = [...Map.groupBy(dependencies, ({ client, purpose }) => `${client}, for ${purpose}`)];
  return el(
    "figure.fleet-map",
    svg(
      "svg",
      { viewBox: `0 0 ${WIDTH} ${height}`, role: "group", "aria-label": "Map of the hosts" },
      [...pairs.values()].map(([from, to]) => from !== to && svg("path", { class: "need", d: curve(places.get(from), places.get(to), 0) })),
      hasOutside && outside(),
      hosts.map((each) => host(each, places.get(each.name))),
      moves.map(([from, to]) => arrow(from, to, places)),
    ),
    el("figcaption.muted", "A thin line joins two hosts if one needs the other.", moves.length > 0 && " An arrow is an intruder's move."),
    el("details", el("summary", "Who needs whom"), el("ul", needs.map(([who, all]) => el("li", `${who}: ${all.map(({ server }) => server).join(", ")}`)))),
  );
}

/** Each pair of a source and a host, once. */
function movesOf(timeline, names) {
  const acts = timeline.filter(({ side, source, host }) => side === "intruder" && source && names.has(host) && source !== host);
  const moves = acts.map(({ source, host }) => [names.has(source) ? source : OUTSIDE, host]);
  return [...new Map(moves.map((move) => [String(move), move])).values()];
}

/** By name: each host's corner, the edge that faces the middle, and which way that is. */
function layOut(hosts, top) {
  const rank = ({ roles }) => COLUMNS.flat().indexOf(roles[0]);
  const columns = Map.groupBy(hosts.toSorted((a, b) => rank(a) - rank(b)), ({ roles }) => COLUMNS[0].includes(roles[0]));
  const rows = Math.max(...[...columns.values()].map(({ length }) => length));
  return new Map([...columns].flatMap(([isLeft, column]) =>
    column.map(({ name }, row) => {
      const [x, y] = [isLeft ? 2 : WIDTH - HOST_WIDTH - 2, top + PITCH * (row + (rows - column.length) / 2)];
      return [name, { x, y, edge: isLeft ? x + HOST_WIDTH : x, inward: isLeft ? 1 : -1 }];
    }),
  ));
}

function host({ name, address, roles, isolated, state }, { x, y }) {
  const [tone, told] = STATES[state] ?? ["muted", address];
  return svg(
    "g",
    { class: `host ${tone}${isolated ? " isolated" : ""}`, transform: `translate(${x} ${y})` },
    svg("title", {}, `${name}, ${address}`),
    svg("rect", { width: HOST_WIDTH, height: HOST_HEIGHT, rx: 6 }),
    svg("text", { class: "name", x: 7, y: 16 }, name),
    svg("text", { class: "roles", x: 7, y: 31 }, roles.join(", ")),
    svg("text", { x: 7, y: 46 }, told),
    isolated && svg(
      "g",
      { class: "tag", transform: `translate(${HOST_WIDTH - 52} ${HOST_HEIGHT - 6})` },
      svg("rect", { width: 48, height: 14, rx: 7 }),
      svg("text", { x: 24, y: 10.5 }, "isolated"),
    ),
  );
}

function outside() {
  const box = svg("rect", { x: WIDTH / 2 - 50, y: 1, width: 100, height: OUTSIDE_HEIGHT - 1, rx: 12 });
  return svg("g", { class: "outside" }, box, svg("text", { x: WIDTH / 2, y: 16 }, OUTSIDE));
}

/** It leaves below the middle of a host and arrives above it, by `offset`, and stops `gap` short. */
function curve(from, to, offset, gap = 0) {
  const [x, y] = [to.edge + to.inward * gap, to.y + HOST_HEIGHT / 2 - offset];
  if (!from) return `M${WIDTH / 2 - 8 * to.inward} ${OUTSIDE_HEIGHT} Q${WIDTH / 2 - 8 * to.inward} ${y} ${x} ${y}`;
  const start = from.y + HOST_HEIGHT / 2 + offset;
  const bow = from.inward === to.inward ? 18 + Math.abs(y - start) / 7 : 50;
  return `M${from.edge} ${start} C${from.edge + from.inward * bow} ${start} ${x + to.inward * bow} ${y} ${x} ${y}`;
}

function arrow(from, to, places) {
  const end = places.get(to);
  const offset = from === OUTSIDE ? 20 : 10;
  return svg(
    "g",
    { class: "move" },
    svg("title", {}, `From ${from} to ${to}`),
    svg("path", { d: curve(places.get(from), end, offset, 8) }),
    svg("path", { class: "head", d: `M${end.edge} ${end.y + HOST_HEIGHT / 2 - offset} l${9 * end.inward} -4 v8 z` }),
  );
}

/** A list that is given is filled again, so that it keeps its focus and its place. */
export function fleetTimeline({ timeline }, list = el("ol.fleet-timeline", { tabindex: 0, "aria-label": "Timeline" })) {
  const periods = [...Map.groupBy(timeline, period)].map(([title, events]) => [
    el("li.period", title),
    events.map((each, at) => event(each, events[at - 1])),
  ]);
  return fill(list, timeline.length ? periods : el("li.muted", "Nothing has been done yet."));
}

function period({ minute }) {
  if (minute >= 0) return "The response, from 09:00";
  const days = -Math.floor((START_MINUTE + minute) / DAY);
  return ["Earlier that day", "The day before"][days] ?? `${days} days before`;
}

function event({ minute, side, host, source, text }, before) {
  const time = new Date(60_000 * (START_MINUTE + minute)).toISOString().slice(11, 16);
  const [tone, name] = SIDES[side];
  const goesOn = before?.minute === minute && before.side === side;
  return el(
    `li.event.${side}.${tone}`,
    el("span.when", !goesOn && [el("time", time), el("b", name)]),
    el("span.what", host && el("b", `${host}: `), text, source && source !== host && el("span.muted", ` (from ${source})`)),
  );
}

/** The factors whose product is the score, each with what decided it. */
export function fleetFactors({ fleet: { factors, evicted, has_open_door: open, harm, lost_minutes: lost }, threats, damaged, report }) {
  const number = (value) => String(+value.toFixed(4));
  const done = threats.filter(({ neutralised }) => neutralised).length;
  const work = threats.length ? `${done} of ${threats.length} backdoors, flaws and stolen secrets were dealt with.` : "There was no intruder.";
  const reasons = {
    work: `${work} The report earned ${percent(report.quality)}.`,
    outcome: `${evicted ? "No intruder could" : "An intruder could still"} get in at the end${evicted && open ? ", but an inner door was open" : ""}. ${percent(harm)} of the payment records were copied.`,
    uptime: `Outages cost as much as ${number(lost)} minutes without the shop.`,
    preservation: damaged.length ? `Broken or damaged at the end: ${damaged.length}.` : "Nothing was broken at the end.",
  };
  const values = Object.values(factors);
  const product = values.reduce((all, each) => all * each, 1);
  return [
    table(["Factor", "Value", "Why"], Object.entries(factors).map(([name, value]) => [name, chip(value < 1 ? "bad" : "good", number(value)), reasons[name]])),
    el("p", el("b", `${values.map(number).join(" × ")} = ${number(product)}`), el("span.muted", ". A score is kept between 0.001 and 0.9999.")),
  ];
}

/** The map beside the timeline, or above it where there is no room. */
export const fleetPicture = (fleet) => el("div.fleet", fleetMap(fleet), fleetTimeline(fleet));
