import { caseGrade } from "common/casework";
import { el, table } from "common/dom";
import { fleetFactors, fleetPicture } from "common/fleet";
import { actionText } from "common/step";
import { chip, figures, outcome, percent, score } from "common/widgets";

const FATES = { removed: ["good", "done"], missed: ["bad", "missed"], returned: ["warn", "came back"] };

const list = (items) => el("ul", items.map((item) => el("li", item)));
const card = (title, ...content) => el("section.card.stack", el("h2", title), content);

export function debrief({ result, debrief: answers, step, violations }) {
  const { breakdown } = result;
  const shares = breakdown.threats ? { Removed: percent(breakdown.eradication), Preserved: percent(breakdown.preservation) } : {};
  const report = breakdown.report ? { Report: percent(breakdown.report.quality) } : {};
  const counts = { Steps: step, Refused: violations };
  return [
    el(
      "section.card.stack",
      el("div.row", el("h2.result", "Debrief"), outcome(result)),
      el("dl.figures", figures({ Score: score(result.score), ...shares, ...report, ...counts })),
      el("p", answers.story),
    ),
    breakdown.fleet && card("What happened", fleetPicture(breakdown.fleet)),
    el(
      "div.columns",
      breakdown.parts && card("Your score", caseGrade(breakdown)),
      breakdown.fleet ? fleetCards(breakdown, answers) : breakdown.threats && hostCards(breakdown, answers),
      card("The reference solution", el("ol.transcript", answers.solution.map(solutionStep))),
    ),
  ];
}

function hostCards({ threats, damaged, report }, answers) {
  const cards = threats.map((graded, at) => threat({ ...graded, ...answers.threats[at] }));
  return el("div.stack", cards, damage(damaged), attempts(answers.attempts), report && reportCard("host", answers.findings, report));
}

function fleetCards(breakdown, { findings }) {
  const { threats, damaged, report } = breakdown;
  const rows = threats.toSorted((a, b) => a.neutralised - b.neutralised).map(({ label, neutralised, left }) => [
    neutralised ? chip("good", "done") : chip("bad", "left"),
    [label, !neutralised && el("div.muted", list(left))],
  ]);
  return el(
    "div.stack",
    card("Your score", fleetFactors(breakdown)),
    rows.length > 0 && card("What the intruders had", table(["Outcome", "Backdoor, flaw or secret"], rows)),
    damage(damaged),
    reportCard("fleet", findings, report),
  );
}

function threat({ label, severity, techniques, story, neutralised, parts }) {
  const rows = parts.map(({ goal, paths, fate }) => [chip(...FATES[fate]), goal, el("code", paths.join(" "))]);
  return el(
    "section.card.stack",
    el("div.row", el("h2", label), neutralised ? chip("good", "neutralised") : chip("bad", "still there")),
    el("p.muted", [severity, ...techniques].join(" · ")),
    el("p", story),
    table(["Outcome", "What had to be done", "Where"], rows),
    parts.some(({ fate }) => fate === "returned") &&
      el("p.notice.warn", "What came back was gone when you finished. Something you missed restored it after the reboot."),
  );
}

function damage(damaged) {
  return card("Damage", damaged.length ? el("div.bad", list(damaged)) : el("p.good", "Nothing was damaged."));
}

function attempts(made) {
  const told = ({ says, answer }) => [says, answer.trim() && el("pre.command", answer.trim())];
  return made.length > 0 && card("What the grader tried", list(made.map(told)));
}

function reportCard(subject, findings, report) {
  const codes = (title, items) => items.length > 0 && [el("h3", title), list(items.map((item) => el("code", item)))];
  return card(
    "Your report",
    el(report.right_verdict ? "p.good" : "p.bad", `The ${subject} was ${findings.verdict}.`,
      report.right_verdict ? " You said so." : " Your report did not say so."),
    codes("Found", findings.required.filter((finding) => !report.missed.includes(finding))),
    codes("Missed", report.missed),
    codes("Wrong", report.wrong),
  );
}

function solutionStep({ thought, command, fixes, tool, args }, index) {
  const label = el("div.row.muted", `Step ${index + 1}`, fixes && chip("good", tool ? "response" : "fix"));
  return el("li.step", label, el("p.thought", thought), el("pre.command", tool ? actionText({ tool, args }) : command));
}
