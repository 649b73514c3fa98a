import { byId, el, fill } from "common/dom";
import { figures } from "common/widgets";
import { pairCard } from "demo/pair";
import { picker } from "viewer/links";
import { change, heading, span, written } from "viewer/measures";
import { mishapNote } from "viewer/mishaps";
import { route } from "viewer/router";
import { allRuns, chooseRun, runPicker } from "viewer/runs";
import { unlikeSettings } from "viewer/settings";
import { load } from "viewer/source";
import { pager } from "viewer/table";

const MEASURES = ["solved", "well_formed", "no_verdict", "score"];
const FIELDS = ["before", "after"];
// By what is known of how the second run's model was made: the page's title, its two sides, and a warning.
const RELATIONS = {
  trained: { title: "Before and after training", sides: ["Before", "After"] },
  unknown: {
    title: "Less and more training",
    sides: ["Less trained", "More trained"],
    caveat: "Nothing here confirms that both come from one base model. The trained model's run file does not name its base.",
  },
  unrelated: {
    title: "Two runs side by side",
    sides: ["A", "B"],
    caveat: "Nothing shows that B was trained from A, so do not read the difference as an effect of training.",
  },
};
const index = load("index");
let title;

/** The least and the most trained of one model, or else any two runs that met the same cases. */
async function usualRuns(found) {
  const related = (await load("usual pair")).map((id) => allRuns(found).find((run) => run.id === id)).filter(Boolean);
  const rivals = found.leagues.find(({ runs }) => runs.length > 1)?.runs;
  return related.length === 2 ? related : rivals ? [rivals.at(-1), rivals[0]] : allRuns(found);
}

function summary(runs, comparison, { sides, caveat }) {
  const { overall, means, pairs } = comparison;
  const measures = MEASURES.filter((measure) => measure in overall);
  const side = (run, at) =>
    el(
      "section",
      el("div.row", el("h2", `${sides[at]}: ${run.agent}`), el("span.muted", run.policy)),
      el("dl.figures", figures(Object.fromEntries(measures.map((each) => [heading(each), written(each, means[each][at])])))),
      mishapNote(run),
    );
  const { mean, same_tasks: limits } = overall.solved;
  return el(
    "section.card.stack.summary",
    el("div.pair.sides", runs.map(side)),
    el("p", `On these ${pairs} cases, the share solved differs by ${change("solved", mean)} (95% interval: ${span("solved", limits, change)}).`, caveat && el("span.warn", ` ${caveat}`)),
    unlikeSettings(comparison, sides),
    comparison.warnings.map((warning) => el("p.notice.warn", warning.replace(/^(First|Second) run/, (_, side) => sides[side === "First" ? 0 : 1]))),
  );
}

async function content(at) {
  const found = await index;
  title = RELATIONS.trained.title;
  if (allRuns(found).length < 2) {
    return el("section.empty", el("h2", "It takes two runs"), el("p", "Train a model on live boxes, and play the same cases before and after:"),
      el("p", el("code", "arena train recipe --out models/responder && arena serve --runs models/responder/runs")));
  }
  const usual = at.before && at.after ? [] : await usualRuns(found);
  const runs = FIELDS.map((field, side) => chooseRun(found, at, field, usual[side]));
  const [comparison, shown] = await Promise.all([load("comparison", at.before, at.after), load("pairs", at.before, at.after, at.show ?? "", at.page ?? "")]);
  const relation = RELATIONS[shown.relation];
  const { sides } = relation;
  title = relation.title;
  const cases = [["", "All, in order of seed"], ["better", `${sides[1]} scored higher`], ["worse", `${sides[1]} scored lower`]];
  const controls = el("div.controls", FIELDS.map((field, side) => runPicker(found, sides[side], field, runs[side])), picker("Cases", "show", cases, at.show));
  if (comparison.refused) return [controls, el("p.notice.warn", comparison.refused)];
  const pages = () => pager(`${shown.pairs.length} of ${shown.total} pairs, page ${shown.page} of ${shown.pages}`, shown.page, shown.pages, at);
  return [controls, summary(runs, comparison, relation), pages(), shown.pairs.map((pair) => pairCard(pair, runs, sides)), shown.pages > 1 && pages()];
}

route(content, () => {
  fill(byId("title"), title);
  document.title = `${title} · Threat Arena`;
});
