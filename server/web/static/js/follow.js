// Keeps the end of a live transcript in view, unless the reader has scrolled up.
import { one } from "./dom.js";

const SLACK_PX = 80;

const main = /** @type {HTMLElement} */ (one("main"));
let following = true;

/** How far the end of the conversation lies below the window. */
function below() {
  return (one(".thread")?.getBoundingClientRect().bottom ?? 0) - main.getBoundingClientRect().bottom;
}

function follow() {
  if (following) main.scrollTop += Math.max(below(), 0);
}

document.addEventListener("bdx:rendering", () => (following = below() < SLACK_PX));
document.addEventListener("bdx:rendered", follow);
follow();
