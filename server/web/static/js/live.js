// One event stream says when a page's topics have changed. It says so on
// connecting too, so whatever happened during a sleep or a restart is shown.
import { one } from "./dom.js";
import { refresh } from "./render.js";

/** The server speaks every 15 s; a stream silent for longer than this is dead. */
const SILENCE_MS = 40_000;
const RETRY_MS = 1000;
/** Keeps "3 minutes ago" true, and is all that most hidden tabs get. */
const TICK_MS = 30_000;

const topics = one("#app")?.dataset.topics?.trim().split(" ");

/** @type {EventSource | undefined} */
let stream;
let timer = 0;

// A browser allows six connections to a host, so of the hidden tabs only the
// one that holds this lock keeps its stream, to raise notifications.
let onWatch = false;

/** @param {number} delay */
function connectIn(delay) {
  clearTimeout(timer);
  timer = setTimeout(connect, delay);
}

/** @param {boolean} connected */
function show(connected) {
  one("#offline")?.toggleAttribute("hidden", connected);
  if (!connected) {
    stream?.close();
    connectIn(RETRY_MS);
  }
}

function disconnect() {
  stream?.close();
  clearTimeout(timer);
}

function connect() {
  disconnect();
  if (!topics || (document.hidden && !onWatch)) return;
  stream = new EventSource(`/live?${new URLSearchParams(topics.map((topic) => ["topic", topic]))}`);
  connectIn(SILENCE_MS);
  stream.addEventListener("idle", () => connectIn(SILENCE_MS));
  stream.addEventListener("change", async () => {
    connectIn(SILENCE_MS);
    show(await refresh());
    document.documentElement.dataset.live = "";
  });
  stream.addEventListener("error", async () => {
    stream?.close();
    if (await refresh()) connectIn(RETRY_MS); // which also finds out whether the session has ended
    else show(false);
  });
}

if (topics) {
  connect();
  document.addEventListener("visibilitychange", connect);
  addEventListener("online", connect);
  addEventListener("pagehide", disconnect);
  setInterval(refresh, TICK_MS);
  navigator.locks?.request("bdx-watch", () => {
    onWatch = true;
    if (document.hidden) connect();
    return new Promise(() => {}); // held until the tab goes
  });
}
