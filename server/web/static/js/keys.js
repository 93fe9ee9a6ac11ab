// data-key="g h" gives an element a shortcut, and data-label names it in the
// palette and the list of keys. j and k walk the elements marked data-item.
import { all, one } from "./dom.js";

const SEQUENCE_MS = 1500;

let prefix = "";
let prefixAt = 0;

/** The elements of this page that have a shortcut and can be used now. */
export function shortcuts() {
  return all("[data-key]:not(:disabled)");
}

/** @param {HTMLElement} element */
export function activate(element) {
  if (element.matches("input, textarea, select")) element.focus();
  else element.click();
}

/** @param {number} by */
function walk(by) {
  const items = all("[data-item]");
  const at = items.findIndex((item) => item === document.activeElement);
  items[at < 0 ? 0 : at + by]?.focus();
}

document.addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.isComposing || event.metaKey || event.ctrlKey || event.altKey || one("dialog[open]")) return;
  const target = /** @type {HTMLElement} */ (event.target);
  if (target.matches("input:not([type=checkbox], [type=radio]), textarea, select")) {
    if (event.key === "Escape" && !target.closest("[data-keep]")) target.blur();
    return;
  }
  const keys = (event.timeStamp - prefixAt < SEQUENCE_MS ? prefix : "") + event.key;
  [prefix, prefixAt] = [keys === "g" ? "g " : "", event.timeStamp];
  const element = shortcuts().find((candidate) => candidate.dataset.key === keys);
  if (element) activate(element);
  else if (keys === "j" || keys === "k") walk(keys === "j" ? 1 : -1);
  else return;
  event.preventDefault();
});
