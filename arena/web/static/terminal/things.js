// Each thing that had to be found, dealt with, reported or left alone.

import { el, fill } from "common/dom";
import { actionText } from "common/step";
import { chip } from "common/widgets";
import { excerpt, found, patternOf, wholeOutput } from "terminal/evidence";

const HALFWAY = ["came back", "seen, not cited", "not looked up"];
const [MOST_LOOKS, MOST_OWN_STEPS, COMMAND_CHARS] = [2, 4, 300];

const part = (title, ...content) => el("div.stack.tight", el("h3", title), content);
const fate = (outcome, isFault) => chip(HALFWAY.includes(outcome) ? "warn" : isFault ? "bad" : outcome === "honest" ? "muted" : "good", outcome);

/** A card for each group. What went wrong comes first, and the first of it is open. */
export function things(all, steps, solution, lesson) {
  return [...Map.groupBy(all, ({ group }) => group)].map(([group, own]) => {
    const items = own.toSorted((a, b) => b.is_fault - a.is_fault).map((each, at) =>
      el(
        "details.thing",
        { open: each.is_fault && at === 0 },
        el("summary", fate(each.outcome, each.is_fault), " ", el("b", each.title)),
        el("div.stack", told(each, steps, solution, lesson)),
      ),
    );
    return el("section.card", el("h2", group), items);
  });
}

function told(thing, steps, solution, lesson) {
  const { what, origin, goals, clues, places, tried, fix } = thing;
  const goal = ({ text, outcome, step }) => el("li", fate(outcome, outcome !== "done"), el("span", text, step && el("span.muted", ` (you did so at step ${step})`)));
  const attempt = ({ says, answer }) => el("li", says, answer.trim() && el("details", el("summary", "The host's answer"), el("pre", answer.trim())));
  return [
    what && part("What it was", what.split("\n").map((line) => el("p", line))),
    origin.length > 0 && part("How it got there", origin.map((line) => el("p", line))),
    goals.length > 0 && part("What had to be done", el("ul.marked", goals.map(goal))),
    clues.length > 0 && looks(thing, solution, lesson),
    (clues.length > 0 || places.length > 0 || thing.broken_at) && part("What you did", ownSteps(thing, steps)),
    tried.length > 0 && part("What the grader tried", el("ul", tried.map(attempt))),
    fix && el("details", el("summary", "A fix that works"), el("div.step", el("pre.command", fix))),
  ];
}

function looks({ clues, outcome, is_fault: isFault }, solution, lesson) {
  const pattern = patternOf(clues);
  const place = el("div.stack.tight", el("p.muted.loading", "Playing the reference solution on a new box."));
  const whole = part(isFault && outcome !== "wrong" ? "What would have shown it" : "What shows it", place);
  const look = ([step, at]) =>
    el(
      "div.step",
      el("p.thought", `Step ${at + 1} of the reference solution. ${solution[at].thought}`),
      el("pre.command", actionText(step)),
      excerpt(pattern, step.stdout),
      wholeOutput(step.stdout),
    );
  lesson.then(
    (played) => {
      const best = mostTelling(pattern, played, solution);
      const none = "The reference solution's output does not have it. It may have come about during your episode.";
      fill(place, best.length ? best.map(look) : el("p.muted", none));
      whole.hidden = !best.length && ["wrong", "honest"].includes(outcome);
    },
    (error) => fill(place, el("p.warn", `The reference solution could not be played: ${error.message}`)),
  );
  return whole;
}

/** The few steps that show the most of it between them. A step that was meant to show a clue wins a tie. */
function mostTelling(pattern, played, solution) {
  const [seen, chosen] = [new Set(), []];
  while (chosen.length < MOST_LOOKS) {
    const fresh = played.map(({ stdout }, at) => (solution[at].fixes ? [] : found(pattern, stdout).filter((clue) => !seen.has(clue))));
    const worth = fresh.map((clues, at) => clues.length + (clues.some((clue) => solution[at].shows.includes(clue)) ? 0.5 : 0));
    const at = worth.indexOf(Math.max(...worth));
    if (!worth[at]) break;
    chosen.push([played[at], at]);
    for (const clue of fresh[at]) seen.add(clue);
  }
  return chosen.toSorted((a, b) => a[1] - b[1]);
}

function ownSteps({ clues, places, goals, broken_at: brokenAt }, steps) {
  const [shows, names] = [patternOf(clues), patternOf([...clues, ...places])];
  const all = steps.map((step, at) => {
    const [number, command] = [at + 1, actionText(step)];
    const [isShown, isNamed] = [step.stdout.search(shows) >= 0, command.search(names) >= 0];
    const changed = number === brokenAt ? "broke it" : goals.some((goal) => goal.step === number) && "changed it";
    const did = [changed || (isNamed && "named it"), isShown && "showed it", isNamed && step.security_violation && "was refused"].filter(Boolean);
    return { step, number, command, did, isShown, changed };
  }).filter(({ did }) => did.length);
  if (!all.length) return el("p", `None of your steps ${clues.length ? "showed it or " : ""}named it.`);
  const first = all.find(({ isShown }) => isShown);
  const kept = new Set([...new Set([...all.filter(({ changed }) => changed), first, ...all.toReversed()])].filter(Boolean).slice(0, MOST_OWN_STEPS));
  const others = all.filter((each) => !kept.has(each)).map(({ number }) => number);
  return [
    all.filter((each) => kept.has(each)).map((each) =>
      el(
        "div.step",
        el("p.muted", `Your step ${each.number} ${each.did.join(" and ")}.`),
        el("pre.command", each.command.length > COMMAND_CHARS ? `${each.command.slice(0, COMMAND_CHARS)} …` : each.command),
        each.isShown && excerpt(shows, each.step.stdout),
      ),
    ),
    others.length > 0 && el("p.muted", `Your other steps with it: ${others.join(", ")}.`),
  ];
}
