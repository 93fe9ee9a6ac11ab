// The board's filters, and moving between its cards by keyboard.
import "./drag.js";
import { all, on, one } from "./dom.js";
import { refresh } from "./render.js";

on("input", "#filters", (form) => {
  const chosen = [...new FormData(/** @type {HTMLFormElement} */ (form))].filter(([, value]) => value);
  const url = new URL(location.href);
  url.search = String(new URLSearchParams(/** @type {string[][]} */ (chosen)));
  history.replaceState(null, "", url);
  refresh();
});

on("keydown", "#filter-text", async (_, event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  await refresh();
  one("[data-item]")?.focus();
});

/** Each key's step across columns, and down one. @type {Record<string, [number, number]>} */
const STEPS = { ArrowLeft: [-1, 0], h: [-1, 0], ArrowRight: [1, 0], l: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

on("keydown", ".card [data-item]", (link, event) => {
  const step = STEPS[event.key];
  if (!step || event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key.length > 1) event.preventDefault(); // a letter may be the end of a shortcut
  const columns = all(".column").map((column) => all("[data-item]", column)).filter((links) => links.length);
  const at = columns.findIndex((links) => links.includes(link));
  const links = columns[at + step[0]] ?? [];
  links[Math.min(columns[at].indexOf(link) + step[1], links.length - 1)]?.focus();
});
