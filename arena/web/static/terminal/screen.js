// The xterm.js window. The server has already removed every code that would act outside it.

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
const KEYS_PER_MESSAGE = 50_000;

export class Screen {
  #terminal;
  #send;

  /** `send` is given each message for the box's terminal. */
  constructor(parent, send) {
    const fontFamily = getComputedStyle(parent).getPropertyValue("--mono");
    const options = { fontFamily, fontSize: 13, lineHeight: 1.15, theme: THEME, scrollback: 20_000, minimumContrastRatio: 4.5 };
    const terminal = (this.#terminal = new Terminal(options));
    const fit = new FitAddon.FitAddon();
    this.#send = send;
    terminal.loadAddon(fit);
    terminal.open(parent);
    fit.fit();
    new ResizeObserver(() => fit.fit()).observe(parent);
    terminal.attachCustomKeyEventHandler((event) => this.#isOurs(event));
    terminal.onResize(() => this.sendSize());
    // Of several tabs, the one in use decides the size.
    terminal.textarea.addEventListener("focus", () => this.sendSize());
    terminal.onData((typed) => {
      parent.scrollIntoView({ block: "nearest" });
      const keys = [...typed];
      while (keys.length) send({ keys: keys.splice(0, KEYS_PER_MESSAGE).join("") });
    });
  }

  sendSize() {
    this.#send({ size: [this.#terminal.cols, this.#terminal.rows] });
  }

  focus() {
    this.#terminal.focus();
  }

  /** In turn with what has been written so far. */
  reset() {
    this.#terminal.write("\x1bc");
  }

  write(text) {
    this.#terminal.write(text);
  }

  /** The browser keeps Shift+Tab, so that the keyboard is never trapped here, and its keys to copy, paste and reload. */
  #isOurs({ key, ctrlKey, shiftKey }) {
    const kept = this.#terminal.hasSelection() ? ["c", "v"] : ["v"];
    return !(key === "F5" || (key === "Tab" && shiftKey) || (ctrlKey && kept.includes(key)));
  }
}
