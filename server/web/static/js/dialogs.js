// data-dialog opens a dialog: "#id" one that is on the page, and a path one that
// the server renders, which then stays live like the page.
import { on, one, toast } from "./dom.js";
import { load, SERVED_DIALOG } from "./render.js";

let opening = false;

/** @param {string} url */
export async function openDialog(url) {
  if (opening) return;
  opening = true;
  try {
    const { html } = await load(url);
    const dialog = html.querySelector(SERVED_DIALOG);
    if (!(dialog instanceof HTMLDialogElement)) {
      toast(one("[data-failure]", html)?.textContent ?? "That cannot be opened.", "danger");
      return;
    }
    dialog.dataset.source = url;
    dialog.addEventListener("close", () => dialog.remove());
    document.body.append(dialog);
    dialog.showModal();
  } catch {
    toast("bdx cannot be reached.", "danger");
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
