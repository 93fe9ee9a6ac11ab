// Moving a card: dragged by mouse, dragged by its grip on a touch screen, or
// lifted with Space or a press on the grip and then placed. A drop only opens
// the confirm dialog; the card moves when the ledger does.
import { openDialog } from "./dialogs.js";
import { all, on, one } from "./dom.js";
import { hold } from "./render.js";

const START_PX = 5;
const EDGE_PX = 44;
const SCROLL_PX = 10;

/** @type {{card: HTMLElement, over: HTMLElement | null, release: () => void} | undefined} */
let lifted;

/** Set for the click that a browser sends at the end of a drag. */
let justDragged = false;

/** @param {Element | null} element @returns {HTMLElement | null} */
const columnOf = (element) => element?.closest(".column") ?? null;

/** @param {string} text */
const say = (text) => one("#drag-status")?.replaceChildren(text);

/** @param {HTMLElement} card */
function lift(card) {
  lifted = { card, over: null, release: hold() };
  card.classList.add("lifted");
  hover(columnOf(card));
  say("Lifted. Pick a column with the arrow keys, then press Space to drop or Escape to cancel.");
}

/** @param {HTMLElement | null} column */
function hover(column) {
  if (!lifted || column === lifted.over) return;
  lifted.over?.classList.remove("over");
  lifted.over = column && ("target" in column.dataset || column === columnOf(lifted.card)) ? column : null;
  lifted.over?.classList.add("over");
  say(lifted.over ? `Over ${lifted.over.dataset.name}.` : "");
}

/** @param {boolean} drop false puts the card back */
function putDown(drop) {
  if (!lifted) return;
  const { card, over, release } = lifted;
  hover(null);
  lifted = undefined;
  card.classList.remove("lifted");
  if (drop && over && over !== columnOf(card)) {
    openDialog(`${one(".cover", card)?.getAttribute("href")}/tackle?to=${over.dataset.status}`);
  }
  release();
}

/** @param {number} by */
function step(by) {
  const columns = all(".column").filter((column) => "target" in column.dataset || column === columnOf(lifted?.card ?? null));
  const next = columns[columns.findIndex((column) => column === lifted?.over) + by];
  if (!next) return;
  hover(next);
  next.scrollIntoView({ inline: "nearest", block: "nearest" });
}

addEventListener("keydown", (event) => {
  const card = /** @type {Element} */ (event.target).closest(".card");
  if (!lifted) {
    if (event.key !== " " || !(card instanceof HTMLElement)) return;
    lift(card);
  } else if (event.key === "ArrowLeft" || event.key === "ArrowRight") step(event.key === "ArrowLeft" ? -1 : 1);
  else if (!event.repeat) putDown(event.key === " " || event.key === "Enter");
  event.preventDefault();
}, { capture: true });

addEventListener("click", (event) => {
  const target = /** @type {Element} */ (event.target);
  if (lifted) {
    hover(columnOf(target));
    putDown(true);
  } else if (!justDragged) {
    if (!target.matches(".grip")) return;
    lift(/** @type {HTMLElement} */ (target.closest(".card")));
  }
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });

// A card left lifted would keep the page from updating.
addEventListener("blur", () => putDown(false));

on("pointerdown", ".card", (card, start) => {
  const onGrip = /** @type {Element} */ (start.target).matches(".grip");
  if (lifted || start.button !== 0 || (start.pointerType !== "mouse" && !onGrip)) return; // a finger elsewhere scrolls
  const box = card.getBoundingClientRect();
  const ghost = /** @type {HTMLElement} */ (card.cloneNode(true));
  const dragging = new AbortController();
  const { signal } = dragging;
  let { clientX: x, clientY: y } = start;

  function frame() {
    const board = one("#board");
    if (!lifted || !board || signal.aborted) return ghost.remove();
    const { left, right } = board.getBoundingClientRect();
    board.scrollLeft += x > right - EDGE_PX ? SCROLL_PX : x < left + EDGE_PX ? -SCROLL_PX : 0;
    ghost.style.translate = `${x - start.clientX}px ${y - start.clientY}px`;
    hover(columnOf(document.elementFromPoint(x, y)));
    requestAnimationFrame(frame);
  }

  let begun = false;
  addEventListener("pointermove", (event) => {
    ({ clientX: x, clientY: y } = event);
    if (begun || Math.hypot(x - start.clientX, y - start.clientY) < START_PX) return;
    begun = true;
    lift(card);
    Object.assign(ghost, { id: "", className: "card ghost", inert: true });
    Object.assign(ghost.style, { left: `${box.left}px`, top: `${box.top}px`, width: `${box.width}px` });
    document.body.append(ghost);
    frame();
  }, { signal });

  /** @param {PointerEvent} event */
  function end(event) {
    dragging.abort();
    if (!begun) return;
    hover(columnOf(document.elementFromPoint(x, y)));
    putDown(event.type === "pointerup");
    justDragged = true;
    setTimeout(() => (justDragged = false));
  }
  addEventListener("pointerup", end, { signal });
  addEventListener("pointercancel", end, { signal });
});
