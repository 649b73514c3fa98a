// Documents by name: from the server, or from the parcels at the end of an exported page.

import { request } from "common/request";

export const exported = document.querySelector("main[data-exported]");
const parcels = new Map(); // By a document's name: the element that holds it, and its line there.
const seen = new WeakSet();
let opened = {}; // The last parcel, since a search reads each of its documents in turn.

export function load(...name) {
  if (exported) return unpack(JSON.stringify(name));
  return request(`/benchmarks/document?${new URLSearchParams(name.map((part) => ["name", part]))}`);
}

async function unpack(name) {
  for (noteParcels(); !parcels.has(name); noteParcels()) {
    if (document.readyState !== "loading") throw new Error("This page holds no such run or episode.");
    await new Promise((later) => setTimeout(later, 20));
  }
  const [element, line] = parcels.get(name);
  if (opened.element !== element) opened = { element, lines: linesOf(element) };
  return JSON.parse((await opened.lines)[line]);
}

async function linesOf(element) {
  const packed = await fetch(`data:application/gzip;base64,${element.textContent}`);
  return (await new Response(packed.body.pipeThrough(new DecompressionStream("gzip"))).text()).split("\n");
}

function noteParcels() {
  for (const element of document.querySelectorAll("script[data-names]")) {
    // Until something follows it, it may be only half read.
    if (seen.has(element) || !element.nextSibling) continue;
    seen.add(element);
    JSON.parse(atob(element.dataset.names)).forEach((name, line) => parcels.set(JSON.stringify(name), [element, line]));
  }
}
