// A line editor with readline's keys. The box has no terminal, so a command is edited here and sent whole.

import { visible } from "common/dom";

const PASTED = /^\x1b\[200~(.*)\x1b\[201~$/s;
const KEPT_HISTORY = 200;

export class Editor {
  #screen;
  #hooks;
  #history = JSON.parse(sessionStorage.getItem("history") ?? "[]");
  #recalled = 0; // How far back in the history the text came from.
  #draft = "";
  #before = ""; // The text, on either side of the cursor.
  #after = "";
  #cut = "";
  #prompt = null; // Null while a command runs. Keys then wait their turn.
  #keys = [];
  #busy = false;

  /** `hooks` has enter(text), interrupt() and end(). */
  constructor(screen, hooks) {
    this.#screen = screen;
    this.#hooks = hooks;
    screen.onKeys((keys) => this.#hear(keys));
  }

  /** Take a new command, or go on with the unfinished `text`. */
  read(prompt, text = "") {
    if (!text) this.#screen.anchor();
    [this.#prompt, this.#before, this.#after, this.#recalled] = [prompt, text, "", 0];
    this.#work();
  }

  /** Take no more, and forget what was typed ahead. */
  stop() {
    [this.#prompt, this.#keys] = [null, []];
  }

  remember(text) {
    if (this.#history.at(-1) !== text) this.#history = [...this.#history, text].slice(-KEPT_HISTORY);
    sessionStorage.setItem("history", JSON.stringify(this.#history.filter((each) => each.length < 5000)));
  }

  #hear(keys) {
    if (keys === "\x03" && this.#prompt === null) {
      this.#keys = [];
      this.#hooks.interrupt();
      return;
    }
    this.#keys.push(keys);
    this.#work();
  }

  async #work() {
    if (this.#busy) return;
    this.#busy = true;
    while (this.#prompt !== null) {
      while (this.#keys.length && this.#prompt !== null) await this.#press(this.#keys.shift());
      if (this.#prompt !== null) await this.#screen.showInput(this.#prompt, this.#before, this.#after);
      if (!this.#keys.length) break;
    }
    this.#busy = false;
  }

  async #press(keys) {
    const [before, after] = [this.#before, this.#after];
    const back = (pattern) => before.match(pattern)[0].length;
    const forth = (pattern) => after.match(pattern)[0].length;
    const character = { back: [...before.slice(-2)].at(-1)?.length ?? 0, forth: forth(/^.?/su) };
    const line = { back: before.length - before.lastIndexOf("\n") - 1, forth: forth(/^[^\n]*/) };
    switch (keys) {
      case "\r": return this.#enter();
      case "\n": return this.#insert("\n");
      case "\x03": return this.#abandon();
      case "\x04": return before + after ? this.#remove(character.forth) : this.#hooks.end();
      case "\x0c": return this.#screen.clear();
      case "\x7f": case "\b": return this.#remove(-character.back);
      case "\x1b[3~": return this.#remove(character.forth);
      case "\x1b[D": case "\x02": return this.#move(-character.back);
      case "\x1b[C": case "\x06": return this.#move(character.forth);
      case "\x1b[H": case "\x01": return this.#move(-line.back);
      case "\x1b[F": case "\x05": return this.#move(line.forth);
      case "\x1b[1;5D": case "\x1b[1;3D": case "\x1bb": return this.#move(-back(/(?<!\w)\w*\W*$/));
      case "\x1b[1;5C": case "\x1b[1;3C": case "\x1bf": return this.#move(forth(/^\W*\w*/));
      case "\x15": return (this.#cut = this.#remove(-line.back));
      case "\x0b": return (this.#cut = this.#remove(line.forth));
      case "\x17": case "\x1b\x7f": return (this.#cut = this.#remove(-back(/(?<!\S)\S*\s*$/)));
      case "\x19": return this.#insert(this.#cut);
      case "\x1b[A": return before.includes("\n") && !this.#recalled ? this.#move(-line.back - 1) : this.#recall(1);
      case "\x1b[B": return after.includes("\n") && !this.#recalled ? this.#move(line.forth + 1) : this.#recall(-1);
    }
    // A paste never runs by itself, whatever line breaks it holds.
    const pasted = keys.match(PASTED)?.[1].replaceAll("\r", "\n").replace(/\n+$/, "");
    if (pasted ?? visible(keys) === keys) this.#insert(pasted ?? keys);
  }

  #insert(text) {
    this.#before += text;
    this.#recalled = 0;
  }

  #move(distance) {
    const [text, at] = [this.#before + this.#after, this.#before.length + distance];
    [this.#before, this.#after] = [text.slice(0, at), text.slice(at)];
  }

  #remove(distance) {
    this.#move(Math.min(distance, 0));
    const removed = this.#after.slice(0, Math.abs(distance));
    this.#after = this.#after.slice(removed.length);
    this.#recalled = 0;
    return removed;
  }

  #recall(further) {
    const recalled = this.#recalled + further;
    if (recalled < 0 || recalled > this.#history.length) return;
    if (!this.#recalled) this.#draft = this.#before + this.#after;
    [this.#before, this.#after] = [recalled ? this.#history.at(-recalled) : this.#draft, ""];
    this.#recalled = recalled;
  }

  async #abandon() {
    const prompt = this.#prompt;
    await this.#screen.settleInput(prompt, `${this.#before}${this.#after}^C`);
    this.read(prompt);
  }

  async #enter() {
    const [prompt, text] = [this.#prompt, this.#before + this.#after];
    this.#prompt = null;
    await this.#screen.settleInput(prompt, text);
    if (text.trim()) this.#hooks.enter(text);
    else this.read(prompt);
  }
}
