// The keys of an outline. Each acts on screen at once, and queues its edit.
import { on, one } from "./dom.js";
import { boxOf, enqueue, flush, identify, lineOf, outline, settle, touch, typed } from "./outline-save.js";
import { edited } from "./render.js";

const BOX_MARKER = /^\[([ xX]?)\] /;

/** @param {Element} inside */
const rowOf = (inside) => /** @type {HTMLElement} */ (inside.closest(".bullet"));
/** @param {Element} row */
const editable = (row) => lineOf(row).matches("textarea");

/**
 * @param {Element | null} row
 * @param {number} caret
 */
function focus(row, caret) {
  if (!row) return;
  lineOf(row).focus();
  const at = Math.min(caret, lineOf(row).textLength);
  if (editable(row)) lineOf(row).setSelectionRange(at, at);
}

/**
 * Adds a row after another, or at the end.
 * @param {HTMLElement | null} after
 * @param {string} text
 */
function insert(after, text) {
  const blank = /** @type {HTMLTemplateElement} */ (one("#blank-bullet"));
  const row = /** @type {HTMLElement} */ (blank.content.children[0].cloneNode(true));
  identify(row, `bl_${[...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("")}`);
  row.dataset.depth = after?.dataset.depth ?? "0";
  lineOf(row).value = text;
  boxOf(row).hidden = !after || !editable(after) || boxOf(after).hidden;
  outline.insertBefore(row, after?.nextSibling ?? null);
  const first = typed(row);
  enqueue(row, () => ({ op: "insert", after: after?.id, text: first }));
  focus(row, 0);
}

/**
 * Moves what follows the caret to a new row.
 * @param {HTMLElement} row
 */
function split(row) {
  const line = lineOf(row);
  const rest = editable(row) ? line.value.slice(line.selectionEnd) : "";
  insert(row, rest);
  if (rest) {
    line.value = line.value.slice(0, -rest.length);
    touch(row);
  }
}

/**
 * @param {HTMLElement} row
 * @param {string} op
 */
function send(row, op) {
  flush();
  enqueue(row, () => ({ op }));
}

/** @param {HTMLElement} row */
function remove(row) {
  send(row, "delete");
  focus(row.previousElementSibling ?? row.nextElementSibling, Infinity);
  row.remove();
}

/**
 * Returns what a key does in a row, or nothing if that is the browser's affair.
 * @param {HTMLElement} row
 * @param {KeyboardEvent} event
 * @returns {(() => void) | undefined}
 */
function actionOf(row, { key, shiftKey, altKey, ctrlKey, metaKey }) {
  const [line, box] = [lineOf(row), boxOf(row)];
  const { value = "", selectionStart: from = 0, selectionEnd: to = 0 } = line;
  const up = key === "ArrowUp";
  if (key === "Tab") return () => send(row, shiftKey ? "outdent" : "indent");
  if (key === "Escape") return () => one("#add-bullet")?.focus();
  if (key === "Enter" && (ctrlKey || metaKey)) return () => box.hidden || box.click();
  if (key === "Enter" && !shiftKey) return () => split(row);
  if (key === "Backspace" && editable(row) && to === 0 && !box.hidden) return () => { box.hidden = true; touch(row); };
  if (key === "Backspace" && editable(row) && value === "") return () => remove(row);
  if (key === "Delete" && !editable(row)) return () => remove(row);
  if (shiftKey || (!up && key !== "ArrowDown")) return undefined;
  if (altKey) return () => send(row, up ? "up" : "down");
  const oneLine = line.clientHeight < 2 * parseFloat(getComputedStyle(line).lineHeight);
  if (oneLine || (up ? from === 0 : to === value.length)) return () => focus(up ? row.previousElementSibling : row.nextElementSibling, from);
  return undefined;
}

on("keydown", ".bullet .line", (line, event) => {
  const action = event.target === line && !event.isComposing && actionOf(rowOf(line), event);
  if (!action) return;
  event.preventDefault();
  action();
});

on("input", ".bullet .line", (element) => {
  const row = rowOf(element);
  const [line, box] = [lineOf(row), boxOf(row)];
  const marker = BOX_MARKER.exec(line.value);
  if (marker) {
    line.setRangeText("", 0, marker[0].length);
    [box.hidden, box.checked] = [false, marker[1].trim() !== ""];
  }
  touch(row);
});

on("focusout", ".bullet .line", (line) => {
  flush();
  if (edited.has(line)) settle();
});

on("change", ".bullet > input", (box) => (editable(rowOf(box)) ? touch(rowOf(box)) : send(rowOf(box), "tick")));
on("click", ".bullet > [data-delete]", (button) => remove(rowOf(button)));
on("click", "#add-bullet", () => insert(null, ""));
