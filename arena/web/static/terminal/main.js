import { byId, fill } from "common/dom";
import { request } from "common/request";
import { actionText } from "common/step";
import { briefing, signed } from "common/widgets";
import { debrief } from "terminal/debrief";
import { Editor } from "terminal/editor";
import { askToFinish, forgetReport, onChoice } from "terminal/forms";
import { Screen } from "terminal/screen";
import { status } from "terminal/status";
import { showTools } from "terminal/tools";

let screen, editor;
let view = null; // The episode, as the server last showed it.
let waiting = false; // For a command to end.

// The key is kept by the tab, so a reload finds its episode and no other visitor does.
const route = (rest = "") => `/web/episodes/${sessionStorage.getItem("episode")}${rest}`;
const prompt = (steps) => `[${view.max_steps - steps} left] # `;

function complain(message) {
  fill(byId("problem"), message).hidden = !message;
}

function setWaiting(value) {
  waiting = value;
  byId("stop").hidden = !waiting;
  byId("finish").disabled = waiting || !view || view.ended;
}

/** The server no longer has the episode. */
function lose(error) {
  sessionStorage.removeItem("episode");
  byId("welcome").hidden = view !== null;
  if (view?.ended) return;
  view = null;
  editor?.stop();
  setWaiting(false);
  complain(`This episode is gone: ${error.message.split(";")[0]}. Press Start for another.`);
}

function printOutput(step) {
  if (step.security_violation) {
    screen.print(`Refused: ${step.security_violation}`, "bad");
  } else {
    screen.print(step.stdout);
    screen.print(step.stderr, "warn");
  }
  const code = step.exit_code !== 0 && !step.security_violation && `exit code ${step.exit_code}`;
  const notes = [code, step.reward && `reward ${signed(step.reward, 3)}`].filter(Boolean);
  if (notes.length) screen.print(`[${notes.join(", ")}]`, "dim");
}

function printStep(step, stepsBefore) {
  screen.anchor();
  screen.settleInput(prompt(stepsBefore), actionText(step));
  printOutput(step);
}

function show(next) {
  view = next;
  fill(byId("status"), status(view));
  fill(byId("debrief"), view.debrief && debrief(view)).hidden = !view.debrief;
  setWaiting(false);
  if (!view.ended) return editor.read(prompt(view.step));
  editor.stop();
  screen.print("The episode has ended. The debrief is above.", "dim");
  byId("debrief").focus({ preventScroll: true });
  scrollTo(0, 0);
}

async function open(first) {
  view = first;
  sessionStorage.setItem("episode", view.key);
  byId("welcome").hidden = true;
  byId("desk").hidden = false;
  fill(byId("briefing"), briefing(view.briefing));
  fill(byId("status"), status(view));
  showTools(view.tools, type);
  screen ??= new Screen(byId("screen"));
  editor ??= new Editor(screen, { enter, interrupt, end: finish });
  editor.stop();
  screen.reset();
  const ending = view.tools.length ? "So is a tool: use its form, or type its name and JSON." : "Type finish when you are done.";
  const oneTry = "There is no shell. Answer with the tool's form. You have one try.";
  screen.print(view.shell ? `You are root on this host. Each command is one step. ${ending}` : oneTry, "dim");
  if (!view.shell) screen.print(view.briefing);
  view.steps.forEach(printStep);
  screen.focus();
  if (!view.busy) return show(view);
  screen.print(`Still running: ${view.last_command}`, "dim");
  await awaitStep(request(route(`?after=${view.step}&wait=true`)), (next) => {
    next.steps.forEach((step, index) => printStep(step, view.step + index));
    show(next);
  });
}

async function awaitStep(answer, use) {
  const { key } = view;
  setWaiting(true);
  const [next, error] = await answer.then((next) => [next], (error) => [null, error]);
  if (view?.key !== key) return; // Another episode has been started meanwhile.
  if (next) return use(next);
  if (error.status === 404) return lose(error);
  screen.print(error.message, "bad");
  show(view);
}

/** What was typed goes into the history even if it is turned down, so that it can be mended. */
async function send(text) {
  const { step } = view;
  let next;
  try {
    return (next = await request(route("/enter"), { text }));
  } catch (error) {
    if (error.status) throw error;
    // The connection broke, perhaps after the command had arrived.
    next = await request(route(`?after=${step}&wait=true`));
    if (next.step === step) throw error;
    return next;
  } finally {
    if (!next?.unfinished) editor.remember(text.trimEnd());
  }
}

async function enter(text) {
  const word = text.trim();
  if (word === "clear") return screen.clear().then(() => show(view));
  if (word === "exit" || (word === "finish" && (view.wants_report || view.tools.length))) {
    show(view);
    return finish();
  }
  await awaitStep(send(text), (next) => {
    if (next.unfinished) {
      setWaiting(false);
      return editor.read(prompt(view.step), `${text}\n`);
    }
    next.steps.forEach(printOutput);
    // A screen reader cannot follow the terminal's grid.
    fill(byId("spoken"), next.steps.map((step) => `${step.stdout}${step.stderr}`.slice(0, 2000)));
    show(next);
  });
}

async function interrupt() {
  if (waiting) await request(route("/interrupt"), {}).catch((error) => complain(error.message));
}

async function finish() {
  const text = await askToFinish(view);
  await type(text);
}

/** As if the player had. */
async function type(text) {
  screen.focus();
  if (!text || !view || view.ended || waiting) return;
  editor.stop();
  await screen.settleInput(prompt(view.step), text);
  await enter(text);
}

async function start(choice) {
  if (view?.step && !view.ended && !confirm("Give up this episode, and start another?")) return;
  byId("start").disabled = true;
  try {
    await interrupt();
    const first = await request("/web/episodes", { ...choice, episode_id: sessionStorage.getItem("episode") });
    complain("");
    forgetReport();
    await open(first);
  } catch (error) {
    complain(error.message);
  }
  byId("start").disabled = false;
}

/** An episode lasts while its tab is open, since its player may be reading here or elsewhere. */
async function stayAlive() {
  if (!view || !sessionStorage.getItem("episode")) return;
  const { key } = view;
  await request(route(`?after=${view.max_steps}`)).catch((error) => error.status === 404 && view?.key === key && lose(error));
}

onChoice(start);
byId("finish").addEventListener("click", finish);
byId("stop").addEventListener("click", () => {
  screen.focus();
  interrupt();
});
document.addEventListener("visibilitychange", stayAlive);
setInterval(stayAlive, 1000 * Math.min(document.querySelector("main").dataset.idleLimit / 3, 60));
if (sessionStorage.getItem("episode")) {
  request(route()).then(open, (error) => (error.status === 404 ? lose(error) : complain(error.message)));
} else {
  byId("welcome").hidden = false;
}
