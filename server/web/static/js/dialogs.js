// data-dialog opens a dialog: "#id" one that is on the page, and a path one that
// the server renders, which then stays live like the page.
import { on, one, toast } from "./dom.js";
import { hasDraft, load, refresh, SERVED_DIALOG } from "./render.js";

let opening = false;

/** Dialogs that were closed with something typed in them, by path. @type {Map<string, HTMLDialogElement>} */
const drafts = new Map();

/**
 * Throws an Error whose message is fit to show.
 * @param {string} url
 */
async function fetchDialog(url) {
  const { html } = await load(url).catch(() => {
    throw new Error("bdx cannot be reached.");
  });
  const dialog = one(SERVED_DIALOG, html);
  if (!(dialog instanceof HTMLDialogElement)) throw new Error(one("[data-failure]", html)?.textContent ?? "That cannot be opened.");
  dialog.dataset.source = url;
  dialog.addEventListener("close", () => {
    dialog.remove();
    if (hasDraft(dialog)) drafts.set(url, dialog);
  });
  return dialog;
}

/** @param {string} url */
export async function openDialog(url) {
  if (opening) return;
  opening = true;
  try {
    const dialog = drafts.get(url) ?? (await fetchDialog(url));
    document.body.append(dialog);
    dialog.showModal();
    if (drafts.delete(url)) refresh();
  } catch (error) {
    toast(/** @type {Error} */ (error).message, "danger");
  } finally {
    opening = false;
  }
}

on("click", "[data-dialog]", async (button) => {
  const target = button.dataset.dialog ?? "";
  if (target.startsWith("#")) {
    /** @type {HTMLDialogElement} */ (one(target)).showModal();
    return;
  }
  button.ariaBusy = "true";
  await openDialog(target);
  button.ariaBusy = null;
});

on("click", "dialog [data-close]", (button) => button.closest("dialog")?.close());
