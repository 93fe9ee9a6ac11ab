// Brings the page up to date by asking the server for it again and morphing
// the differences in, around whatever the user is in the middle of.
import { Idiomorph } from "../vendor/idiomorph.js";
import { all, on, one } from "./dom.js";

/** Tells a dialog that the server sent by itself from those of an error page. */
export const SERVED_DIALOG = "dialog[aria-labelledby=dialog-title]";

/** Fields that the user has changed and not yet sent. @type {WeakSet<Node>} */
export const edited = new WeakSet();
on("input", "input, textarea, select", (field) => {
  const radios = field.matches("[type=radio]") ? all("[type=radio]", field.closest("form") ?? document) : [];
  for (const changed of [field, ...radios]) edited.add(changed);
});

/** @param {ParentNode} within */
export function hasDraft(within) {
  return all("input, textarea", within).some((field) => edited.has(field));
}

/** Rendering waits for this, so that nothing moves under a press or a drag. */
let idle = Promise.resolve();

/** Holds rendering back until the returned function is called. */
export function hold() {
  const { promise, resolve } = Promise.withResolvers();
  idle = idle.then(() => promise);
  return () => resolve(undefined);
}

addEventListener("pointerdown", (event) => {
  if (event.button !== 0) return;
  const release = hold();
  const pressed = new AbortController();
  // A menu or another window may take the pointerup, so other events end a press too.
  for (const type of ["pointerup", "pointercancel", "pointermove", "keydown", "change", "blur"]) {
    addEventListener(type, (next) => {
      if (next instanceof PointerEvent && next.buttons && type === "pointermove") return;
      pressed.abort();
      setTimeout(release);
    }, { signal: pressed.signal });
  }
});

/**
 * Fetches a page or a dialog. If the session has ended, it goes to sign in.
 * @param {string} url
 * @returns {Promise<{ok: boolean, html: Document}>}
 */
export async function load(url) {
  const response = await fetch(url, { headers: { accept: "text/html" }, signal: AbortSignal.timeout(20_000) });
  if (response.redirected && new URL(response.url).pathname === "/sign-in") location.reload();
  return { ok: response.ok && !response.redirected, html: new DOMParser().parseFromString(await response.text(), "text/html") };
}

/**
 * Makes an element like another, but for edited fields, whatever is open, and
 * elements marked data-keep.
 * @param {Element} element
 * @param {Element} fresh
 */
function morph(element, fresh) {
  Idiomorph.morph(element, fresh, {
    callbacks: {
      beforeNodeMorphed: (/** @type {Node} */ node, /** @type {Node} */ next) => {
        if (!edited.has(node)) return !isKept(node);
        /** @type {Element} */ (node).toggleAttribute("disabled", /** @type {Element} */ (next).hasAttribute("disabled"));
        return false;
      },
      beforeNodeRemoved: (/** @type {Node} */ node) => !isKept(node),
      beforeAttributeUpdated: (/** @type {string} */ name) => !["open", "aria-busy", "data-source"].includes(name),
    },
  });
}

/** @param {Node} node */
function isKept(node) {
  return node instanceof Element && node.matches("[data-keep], .form-error:not(:empty)");
}

async function renderPage() {
  const url = location.href;
  const { ok, html } = await load(url);
  for (let waited; waited !== idle; ) await (waited = idle);
  const [app, fresh] = [one("#app"), one("#app", html)];
  if (!app || !fresh || url !== location.href || (!ok && !fresh.dataset.topics)) return;
  if (html.documentElement.dataset.build !== document.documentElement.dataset.build) {
    if (!hasDraft(document)) location.reload();
    return;
  }
  document.title = html.title;
  morph(/** @type {Element} */ (one("link[rel=icon]")), /** @type {Element} */ (one("link[rel=icon]", html)));
  document.dispatchEvent(new Event("bdx:rendering"));
  morph(app, fresh);
  document.dispatchEvent(new Event("bdx:rendered"));
}

/** @param {HTMLElement} dialog */
async function renderDialog(dialog) {
  const fresh = one(SERVED_DIALOG, (await load(dialog.dataset.source ?? "")).html);
  if (fresh) morph(dialog, fresh);
}

let latest = Promise.resolve(true);
let queued = false;

/**
 * Renders the page and its open dialog again, and resolves to whether bdx could
 * be reached. Calls made meanwhile share one further render.
 */
export function refresh() {
  if (!queued) {
    queued = true;
    latest = latest.then(() => {
      queued = false;
      return Promise.all([renderPage(), ...all("dialog[data-source]").map(renderDialog)]).then(() => true, () => false);
    });
  }
  return latest;
}
