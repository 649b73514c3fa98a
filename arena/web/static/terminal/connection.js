// The live connection to one episode. It is made again whenever it drops, and the server then tells all from the start.

const RETRY_MS = 1000;

export class Connection {
  #socket;
  #closed = false;

  constructor(key, { opened, dropped, heard }) {
    const connect = () => {
      if (this.#closed) return;
      this.#socket = new WebSocket(`${location.origin.replace("http", "ws")}/web/episodes/${key}/live`);
      this.#socket.onopen = opened;
      this.#socket.onmessage = ({ data }) => this.#closed || heard(JSON.parse(data));
      this.#socket.onclose = () => {
        if (this.#closed) return;
        dropped();
        setTimeout(connect, RETRY_MS);
      };
    };
    connect();
  }

  /** Keys are never kept for later, when the screen may show something else. */
  send(message) {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  }

  close() {
    this.#closed = true;
    this.#socket.close();
  }
}
