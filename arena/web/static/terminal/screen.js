// The xterm.js window. Only this file writes escape codes to it; all other text is made visible first.

import { visible } from "common/dom";

const COLOURS = { plain: 0, dim: 90, bad: 91, good: 92, warn: 93, prompt: 96 };
const THEME = {
  background: "#0d1219",
  foreground: "#dde5ee",
  cursor: "#3fd0bf",
  brightBlack: "#8f9db0",
  brightRed: "#ff7b7b",
  brightGreen: "#58d68a",
  brightYellow: "#f0b64a",
  brightCyan: "#3fd0bf",
};

const painted = (text, tone) => `\x1b[${COLOURS[tone]}m${visible(text)}\x1b[0m`;
const continued = (text) => visible(text).replaceAll("\n", `\n${painted("> ", "dim")}`);

export class Screen {
  #terminal;
  #anchor; // The line where the input begins.
  #turn = Promise.resolve();

  constructor(parent) {
    const fontFamily = getComputedStyle(parent).getPropertyValue("--mono");
    const options = { fontFamily, fontSize: 13, lineHeight: 1.15, theme: THEME, convertEol: true, scrollback: 20_000 };
    const terminal = (this.#terminal = new Terminal({ ...options, reflowCursorLine: true }));
    const fit = new FitAddon.FitAddon();
    terminal.loadAddon(fit);
    terminal.open(parent);
    fit.fit();
    new ResizeObserver(() => fit.fit()).observe(parent);
    terminal.attachCustomKeyEventHandler((event) => this.#isOurs(event));
  }

  onKeys(hear) {
    this.#terminal.onData(hear);
  }

  focus() {
    this.#terminal.focus();
  }

  /** Also asks for pastes to be marked as such. */
  reset() {
    return this.#inTurn(() => this.#write("\x1bc\x1b[?2004h"));
  }

  clear() {
    this.#inTurn(() => this.#write("\x1b[H\x1b[2J\x1b[3J"));
    return this.anchor();
  }

  print(text, tone = "plain") {
    if (text) this.#inTurn(() => this.#write(`${painted(text.replace(/\n$/, ""), tone)}\n`));
  }

  anchor() {
    return this.#inTurn(() => {
      this.#anchor?.dispose();
      this.#anchor = this.#terminal.registerMarker();
    });
  }

  /** Of input that is taller than the window, only the lines around the cursor. */
  showInput(prompt, before, after) {
    const room = Math.max(this.#terminal.rows - 2, 2);
    const [above, below] = [before.split("\n"), after.split("\n").slice(0, room / 2)];
    const hidden = Math.max(above.length + below.length - room, 0);
    const lead = hidden ? painted(`[${hidden} lines above] > `, "dim") : painted(prompt, "prompt");
    return this.#inTurn(async () => {
      await this.#write(this.#erasure() + lead + continued(above.slice(hidden).join("\n")));
      // xterm.js knows how wide each character is, so the cursor's place is read back, not worked out.
      const { active } = this.#terminal.buffer;
      if (active.cursorX === this.#terminal.cols) await this.#write(" \r");
      if (!after) return;
      const [column, row] = [active.cursorX, this.#terminal.registerMarker()];
      await this.#write(continued(below.join("\n")));
      await this.#write(`${this.#upTo(row)}\x1b[${column + 1}G`);
      row.dispose();
    });
  }

  /** The whole input, with the cursor on the line below it. */
  settleInput(prompt, text) {
    return this.#inTurn(() => this.#write(`${this.#erasure()}${painted(prompt, "prompt")}${continued(text)}\n`));
  }

  #erasure() {
    return `${this.#upTo(this.#anchor)}\r\x1b[J`;
  }

  #upTo(marker) {
    const { baseY, cursorY } = this.#terminal.buffer.active;
    const rows = baseY + cursorY - marker.line;
    return rows > 0 ? `\x1b[${rows}A` : "";
  }

  #inTurn(work) {
    return (this.#turn = this.#turn.then(work));
  }

  #write(codes) {
    return new Promise((written) => this.#terminal.write(codes, written));
  }

  /** The browser keeps Tab, so that the keyboard is never trapped here, and its keys to copy, paste and reload. */
  #isOurs(event) {
    if (event.key === "Enter" && event.shiftKey) {
      event.preventDefault();
      if (event.type === "keydown") this.#terminal.input("\n");
      return false;
    }
    const kept = this.#terminal.hasSelection() ? "cvr" : "vr";
    return !(["Tab", "F5"].includes(event.key) || (event.ctrlKey && kept.includes(event.key)));
  }
}
