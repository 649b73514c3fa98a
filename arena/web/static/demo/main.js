import { byId, el, fill } from "common/dom";
import { figures } from "common/widgets";
import { pairCard, SIDES } from "demo/pair";
import { link, picker, place } from "viewer/links";
import { change, heading, span, written } from "viewer/measures";
import { mishapNote } from "viewer/mishaps";
import { allRuns, findRun, runPicker } from "viewer/runs";
import { load } from "viewer/source";

const MEASURES = ["solved", "well_formed", "no_verdict", "score"];
const SHOWN = [["", "All, in order of seed"], ["better", "Better after"], ["worse", "Worse after"]];
const index = load("index");

/** The least and the most trained model that met the same cases, or else any two runs that did. */
function usualRuns({ leagues }) {
  const models = leagues.map(({ runs }) => runs.filter((run) => run.trainings).sort((a, b) => a.trainings.length - b.trainings.length));
  const runs = [...models, ...leagues.map(({ runs }) => runs.toReversed())].find((runs) => runs.length > 1) ?? [];
  return [runs[0], runs.at(-1)];
}

function summary(runs, { overall, means, pairs }) {
  const measures = MEASURES.filter((measure) => measure in overall);
  const side = (run, at) =>
    el(
      "section",
      el("div.row", el("h2", `${SIDES[at]}: ${run.agent}`), el("span.muted", run.policy), mishapNote(run.mishaps)),
      el("dl.figures", figures(Object.fromEntries(measures.map((each) => [heading(each), written(each, means[each][at])])))),
    );
  const { mean, same_tasks: limits } = overall.solved;
  const gain = `On these ${pairs} cases, the share solved changes by ${change("solved", mean)} (95% interval: ${span("solved", limits, change)}).`;
  return el("section.card.stack", el("div.pair.sides", runs.map(side)), el("p.muted", gain));
}

function pager({ total, page, pages, pairs }, at) {
  const to = (other, text) => other >= 1 && other <= pages && link({ ...at, page: other }, text);
  return el("div.row", el("span.muted", `${pairs.length} of ${total} pairs, page ${page} of ${pages}`), to(page - 1, "Previous"), to(page + 1, "Next"));
}

async function content(at) {
  const found = await index;
  if (allRuns(found).length < 2) {
    return el("section.empty", el("h2", "It takes two runs"), el("p", "Play the same cases before and after training, into runs/:"),
      el("p", el("code", "arena run --suite triage --agent hf --model MODEL")));
  }
  const usual = usualRuns(found);
  const runs = [at.before, at.after].map((name, side) => findRun(found, name, usual[side] ?? allRuns(found)[side]));
  const names = runs.map((run) => run.name);
  const controls = el("div.controls", SIDES.map((title, side) => runPicker(found, title, title.toLowerCase(), runs[side])), picker("Cases", "show", SHOWN, at.show));
  const comparison = await load("comparison", ...names);
  if (comparison.refused) return [controls, el("p.notice.warn", comparison.refused)];
  const shown = await load("pairs", ...names, at.show ?? "", at.page ?? "");
  const warnings = comparison.warnings.map((warning) => el("p.notice.warn", warning));
  return [controls, warnings, summary(runs, comparison), pager(shown, at), shown.pairs.map(pairCard), shown.pages > 1 && pager(shown, at)];
}

async function show(event) {
  const hash = location.hash;
  const made = await content(place()).catch((error) => el("p.notice.bad", { role: "alert" }, error.message));
  if (location.hash !== hash) return;
  const { name } = document.activeElement;
  fill(byId("view"), made);
  if (!event) return;
  ([...document.querySelectorAll("select")].find((menu) => menu.name === name) ?? byId("view")).focus();
  scrollTo(0, 0);
}

addEventListener("hashchange", show);
show();
