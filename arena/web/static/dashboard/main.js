import { byId, el, fill } from "common/dom";
import { figures, meter } from "common/widgets";
import { showQuestion } from "dashboard/bridge";
import { cardContent } from "dashboard/card";
import { followCurricula } from "dashboard/curriculum";
import { clearDetail, showDetail, showHeading } from "dashboard/detail";

const RETRY_MS = 2000;
const episodes = new Map(); // By number: the latest row, and its card.
let socket, load;
let watched = "";

function showRow(row) {
  const card = episodes.get(row.number)?.card ?? el("a.card.episode", { href: `#${row.number}` });
  episodes.set(row.number, { row, card: fill(card, cardContent(row)) });
  card.ariaCurrent = String(row.number) === watched;
  if (card.parentElement === byId(row.ended ? "ended" : "running")) return;
  const focused = document.activeElement === card;
  if (row.ended) byId("ended").prepend(card);
  else byId("running").append(card);
  if (focused) card.focus({ preventScroll: true });
}

function keepOnly(numbers) {
  for (const [number, { card }] of episodes) {
    if (!numbers.includes(number)) {
      card.remove();
      episodes.delete(number);
    }
  }
}

function showLoad() {
  const running = byId("running").children.length;
  byId("idle").hidden = running > 0;
  byId("ended-title").hidden = !byId("ended").children.length;
  fill(byId("load"), figures({
    Running: running,
    "Server slots": [`${load.slots} of ${load.capacity}`, meter(load.slots / load.capacity)],
    "Steps a second": load.steps_per_s,
    "Episodes a minute": load.episodes_per_min,
    Finished: load.finished.toLocaleString("en"),
  }));
}

function hear(news) {
  byId("offline").hidden = true;
  load = news.load ?? load;
  if (news.numbers) keepOnly(news.numbers);
  news.rows?.forEach(showRow);
  if ("question" in news) showQuestion(news.question);
  if (String(news.detail?.number) === watched) showDetail(news.detail);
  if (watched) showHeading(episodes.get(Number(watched))?.row);
  showLoad();
}

function watch() {
  const before = episodes.get(Number(watched));
  watched = location.hash.slice(1);
  clearDetail();
  showHeading(episodes.get(Number(watched))?.row);
  for (const [number, { card }] of episodes) card.ariaCurrent = String(number) === watched;
  byId("detail").hidden = !watched;
  (watched ? byId("detail") : before?.card)?.focus();
  if (socket.readyState === WebSocket.OPEN) socket.send(watched);
}

function connect() {
  socket = new WebSocket(`${location.origin.replace("http", "ws")}/dashboard/feed`);
  socket.onopen = () => {
    keepOnly([]); // A server that has restarted counts from 1 again.
    watch();
  };
  socket.onmessage = ({ data }) => hear(JSON.parse(data));
  socket.onclose = () => {
    byId("offline").hidden = false;
    setTimeout(connect, RETRY_MS);
  };
}

addEventListener("hashchange", watch);
addEventListener("keydown", ({ key }) => key === "Escape" && watched && (location.hash = ""));
connect();
followCurricula(() => socket.readyState === WebSocket.OPEN);
