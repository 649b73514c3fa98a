import { byId, fill } from "common/dom";
import { figures, meter } from "common/widgets";
import { closeBridge, showQuestion } from "dashboard/bridge";
import { followCurricula, showLastCurriculum } from "dashboard/curriculum";
import { clearDetail, showDetail, showHeading } from "dashboard/detail";
import { cardOf, countRunning, markWatched, rowOf, showRows } from "dashboard/floor";
import { sayLost, sayNothing, sayOver } from "dashboard/notice";

const RETRY_MS = 2000;
const kept = new Map(); // By number: the transcripts that a run has handed over at its end.
const isOnline = () => socket.readyState === WebSocket.OPEN && !over;
let socket, load, run, heading;
let watched = "";
let over = false;

function showLoad() {
  const share = (part, whole) => [`${part.toLocaleString("en")} of ${whole.toLocaleString("en")}`, meter(whole && part / whole)];
  const rates = over ? {} : { "Steps a second": load.steps_per_s, "Episodes a minute": load.episodes_per_min };
  fill(byId("load"), figures({
    Running: countRunning(),
    ...(run ? { Scored: share(run.scored, run.total), Errors: run.errors, ...rates }
      : { "Server slots": share(load.slots, load.capacity), ...rates, Finished: load.finished.toLocaleString("en") }),
  }));
}

function hear(news) {
  if (news.kept) return kept.set(String(news.kept.number), news.kept);
  if (news.curriculum) return showLastCurriculum(news.curriculum);
  [load, over] = [news.load ?? load, Boolean(news.over)];
  if ("run" in news) {
    run = news.run;
    document.body.classList.toggle("of-a-run", Boolean(run));
    if (!over) followCurricula(run, isOnline);
  }
  showRows(news.rows, news.numbers);
  if ("question" in news) showQuestion(news.question);
  if (String(news.detail?.number) === watched) showDetail(news.detail);
  if (over) (sayOver(run), closeBridge(), showWatched());
  else if (watched && heading !== rowOf(watched)) showHeading((heading = rowOf(watched)));
  showLoad();
}

function showWatched() {
  clearDetail();
  showHeading((heading = rowOf(watched)));
  if (kept.has(watched)) showDetail(kept.get(watched));
  else if (isOnline()) socket.send(watched);
  else if (heading) fill(byId("processes"), "Its transcript cannot be fetched while nothing answers.");
}

function watch() {
  const before = cardOf(watched);
  watched = location.hash.slice(1);
  markWatched(watched);
  showWatched();
  byId("detail").hidden = !watched;
  (watched ? byId("detail") : before)?.focus();
}

function connect() {
  socket = new WebSocket(`${location.origin.replace("http", "ws")}/dashboard/feed`);
  socket.onopen = () => {
    sayNothing();
    showRows([], []); // A server that has restarted counts from 1 again.
    watch();
  };
  socket.onmessage = ({ data }) => hear(JSON.parse(data));
  socket.onclose = ({ code }) => {
    if (over) return;
    sayLost(code, run);
    setTimeout(connect, RETRY_MS);
  };
}

addEventListener("hashchange", watch);
addEventListener("keydown", ({ key }) => key === "Escape" && watched && (location.hash = ""));
connect();
