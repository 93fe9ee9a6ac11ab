// Sends an outline's edits in order. While any is on its way the outline is
// marked data-keep, so that a render made before it cannot undo it on screen.
import { one, toast } from "./dom.js";
import { call } from "./forms.js";
import { edited, refresh } from "./render.js";

/** @typedef {{op: string, bullet?: string, version?: number, text?: string, after?: string}} Edit */
/** @typedef {{bullet: {id: string, version: number, depth: number}, conflict?: boolean}} Edited */

const PAUSE_MS = 400;
const RETRY_MS = 1500;
/** The edits that are harmless to repeat. */
const REPEATABLE = ["insert", "text", "tick"];

export const outline = /** @type {HTMLElement} */ (one("#outline"));
/** @param {Element} row */
export const lineOf = (row) => /** @type {HTMLTextAreaElement} */ (one(".line", row));
/** @param {Element} row */
export const boxOf = (row) => /** @type {HTMLInputElement} */ (one("[type=checkbox]", row));

/** Rows with changes that are not queued yet. @type {Set<HTMLElement>} */
const dirty = new Set();
let queue = Promise.resolve();
let waiting = 0;
let timer = 0;

const busy = () => waiting > 0 || dirty.size > 0;

/** @param {string} text */
const say = (text) => one("#saving")?.replaceChildren(text);

/**
 * @param {HTMLElement} row
 * @param {string} id
 */
export function identify(row, id) {
  row.id = id;
  lineOf(row).id = `text-${id}`;
}

/**
 * A row's text as the API takes it, after its checkbox.
 * @param {HTMLElement} row
 */
export function typed(row) {
  const box = boxOf(row);
  return (box.hidden ? "" : box.checked ? "[x] " : "[ ] ") + lineOf(row).value;
}

/**
 * Notes a change to a row's text or checkbox, to be saved after a pause.
 * @param {HTMLElement} row
 */
export function touch(row) {
  dirty.add(row);
  edited.add(lineOf(row));
  outline.dataset.keep = "";
  say("Saving…");
  clearTimeout(timer);
  timer = setTimeout(flush, PAUSE_MS);
}

/** Queues the changes that touch has noted. */
export function flush() {
  for (const row of dirty) enqueue(row, () => ({ op: "text", text: typed(row) }));
  dirty.clear();
}

/**
 * Queues an edit of a row. It is made up when its turn comes, with the id and
 * version that the edits before it have left.
 * @param {HTMLElement} row
 * @param {() => Edit} edit
 */
export function enqueue(row, edit) {
  waiting++;
  outline.dataset.keep = "";
  say("Saving…");
  queue = queue.then(async () => {
    const sent = { bullet: row.id, version: Number(lineOf(row).dataset.version), ...edit() };
    try {
      accept(row, sent, await deliver(sent));
    } catch (error) {
      toast(/** @type {Error} */ (error).message, "danger");
      if (sent.text) markUnsaved(row, true);
    }
    waiting--;
    settle();
  });
}

/**
 * @param {Edit} edit
 * @returns {Promise<Edited>}
 */
async function deliver(edit) {
  for (;;) {
    try {
      return /** @type {Edited} */ (await call(`POST /api/pages/${outline.dataset.page}/edits`, edit));
    } catch (error) {
      const unreachable = /** @type {Error} */ (error).cause;
      if (!unreachable || !REPEATABLE.includes(edit.op)) throw error;
      say("Not saved yet: bdx cannot be reached");
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

/**
 * @param {HTMLElement} row
 * @param {Edit} sent
 * @param {Edited} answer
 */
function accept(row, sent, { bullet, conflict }) {
  row.dataset.depth = String(bullet.depth);
  if (sent.op !== "text") return;
  lineOf(row).dataset.version = String(bullet.version);
  markUnsaved(row, false);
  if (conflict) {
    identify(row, bullet.id); // the row keeps its author's text; the next render brings back the other
    toast("Someone else changed this bullet. Both versions are kept.", "danger");
  }
}

/**
 * Refused text stays on screen, to be mended or copied.
 * @param {HTMLElement} row
 * @param {boolean} unsaved
 */
function markUnsaved(row, unsaved) {
  row.classList.toggle("unsaved", unsaved);
  row.toggleAttribute("data-keep", unsaved);
}

/** Lets rendering back in, once every render that began before the last edit is over. */
export async function settle() {
  if (busy()) return;
  const last = queue;
  await refresh();
  if (busy() || last !== queue) return;
  for (const row of outline.children) {
    edited.delete(boxOf(row));
    if (lineOf(row) !== document.activeElement) edited.delete(lineOf(row));
  }
  delete outline.dataset.keep;
  await refresh();
  if (!busy()) say(one(".unsaved") ? "Some text is not saved" : "Saved");
}

addEventListener("beforeunload", (event) => {
  flush();
  if (busy() || one(".unsaved")) event.preventDefault();
});
