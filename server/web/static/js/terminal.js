// <bdx-terminal data-id> shows a terminal, and resumes after a lost connection.
// xterm.js is fetched only when a page first has one.
import { make } from "./dom.js";

const RETRY_MS = 1000;
/** See api.TerminalHeader. */
const HEADER = 9;
const ENDED = 1000;
/** Well under the server's limit on a message. */
const KEYS_AT_ONCE = 16 << 10;
/** CAN, which abandons an escape sequence that a gap has cut short. */
const CANCEL = "\x18";

/** Stands in for xterm's <style>, which the content security policy refuses. */
customElements.define("xterm-style", class extends HTMLElement {
  #sheet = new CSSStyleSheet();

  /** @param {string} css */
  set textContent(css) { this.#sheet.replaceSync(css); }
  connectedCallback() { document.adoptedStyleSheets.push(this.#sheet); }
  disconnectedCallback() { document.adoptedStyleSheets = document.adoptedStyleSheets.filter((sheet) => sheet !== this.#sheet); }
});

/** @type {Promise<[typeof import("../vendor/xterm.js"), typeof import("../vendor/xterm-fit.js"), unknown]> | undefined} */
let library;

function loadLibrary() {
  const href = new URL("../vendor/xterm.css", import.meta.url).href;
  return (library ??= Promise.all([
    import("../vendor/xterm.js"),
    import("../vendor/xterm-fit.js"),
    new Promise((onload) => document.head.append(make("link", { rel: "stylesheet", href, onload }))),
  ]));
}

customElements.define("bdx-terminal", class extends HTMLElement {
  /** @type {import("../vendor/xterm.js").Terminal} */
  #screen;
  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {ResizeObserver | undefined} */
  #sizes;
  #opened = false;
  #offset = 0;
  /** Messages of old output that the screen has yet to parse. */
  #replaying = 0;

  async connectedCallback() {
    if (this.#opened) return; // a render has only moved it
    this.#opened = true;
    const [{ Terminal }, { FitAddon }] = await loadLibrary();
    if (!this.isConnected) return;
    const fit = new FitAddon();
    const frame = this.appendChild(make("div", {}));
    this.#screen = new Terminal({
      scrollback: 5000, fontSize: 13, fontFamily: getComputedStyle(this).getPropertyValue("--mono"),
      minimumContrastRatio: 4.5, theme: { background: "#0e0f12", foreground: "#e9eaee" },
    });
    this.#screen.loadAddon(fit);
    this.#screen.open(frame);
    // Tab belongs to the shell, so Shift-Tab is the keyboard's way out.
    this.#screen.attachCustomKeyEventHandler((event) => !(event.key === "Tab" && event.shiftKey));
    this.#screen.onData((/** @type {string} */ keys) => {
      // The screen answers queries in its output; old ones were answered in their time.
      if (!(this.#replaying && keys.startsWith("\x1b"))) this.#type(new TextEncoder().encode(keys));
    });
    this.#screen.onBinary((/** @type {string} */ keys) => this.#type(Uint8Array.from(keys, (key) => key.charCodeAt(0))));
    this.#screen.onResize(() => this.#sendSize());
    this.addEventListener("focusin", () => this.#sendSize()); // among viewers, the one in use decides
    this.#sizes = new ResizeObserver(() => fit.fit());
    this.#sizes.observe(frame);
    fit.fit();
    this.#connect();
  }

  disconnectedCallback() {
    queueMicrotask(() => {
      if (this.isConnected) return;
      this.#socket?.close();
      this.#sizes?.disconnect();
      this.#screen?.dispose();
    });
  }

  #connect() {
    if (!this.isConnected) return;
    const url = new URL(`/api/terminals/${this.dataset.id}/socket?offset=${this.#offset}`, location.href.replace(/^http/, "ws"));
    const socket = (this.#socket = new WebSocket(url));
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      this.dataset.state = "attached";
      this.#sendSize();
    };
    socket.onmessage = ({ data }) => this.#show(socket, data);
    socket.onclose = ({ code }) => {
      const refused = this.dataset.state !== "attached";
      if (code === ENDED) this.dataset.state = "ended";
      else if (refused && this.closest("[data-ended]")) this.dataset.state = "gone";
      else {
        this.dataset.state = "away";
        setTimeout(() => this.#connect(), RETRY_MS);
      }
    };
  }

  /**
   * Shows a message, and only then says so: the server waits for that, which
   * keeps a flood of output from piling up here.
   * @param {WebSocket} socket
   * @param {ArrayBuffer} message
   */
  #show(socket, message) {
    const header = new DataView(message);
    const [end, replay, output] = [Number(header.getBigUint64(0)), header.getUint8(8), new Uint8Array(message, HEADER)];
    if (end - output.length !== this.#offset) this.#screen.write(CANCEL);
    this.#offset = end;
    this.#replaying += replay;
    this.#screen.write(output, () => {
      this.#replaying -= replay;
      if (socket === this.#socket) this.#send(JSON.stringify({ shown: 1 }));
    });
  }

  /** @param {Uint8Array} keys */
  #type(keys) {
    for (let at = 0; at < keys.length; at += KEYS_AT_ONCE) this.#send(keys.subarray(at, at + KEYS_AT_ONCE));
  }

  #sendSize() {
    this.#send(JSON.stringify({ rows: this.#screen.rows, cols: this.#screen.cols }));
  }

  /** @param {string | Uint8Array} message */
  #send(message) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(message);
  }
});
