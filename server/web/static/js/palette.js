// The command palette and the list of keys, both made from the page's shortcuts.
import { all, make, on, one } from "./dom.js";
import { activate, shortcuts } from "./keys.js";
import { load } from "./render.js";

/** @param {string} id */
const dialog = (id) => /** @type {HTMLDialogElement | null} */ (one(id));

/** @param {HTMLElement} element */
const keysOf = (element) => (element.dataset.key ?? "").split(" ").flatMap((key) => [" ", make("kbd", {}, key)]);

const options = () => all("#palette [role=option]");

/** @param {number} index */
function select(index) {
  options().forEach((option, i) => {
    option.id = `palette-option-${i}`;
    option.ariaSelected = String(i === index);
  });
  const chosen = options()[index];
  chosen?.scrollIntoView({ block: "nearest" });
  one("#palette input")?.setAttribute("aria-activedescendant", chosen?.id ?? "");
}

/** @param {string} query */
function commands(query) {
  const words = query.toLowerCase().split(/\s+/);
  return shortcuts()
    .filter((element) => words.every((word) => element.dataset.label?.toLowerCase().includes(word)))
    .map((element) => {
      const onclick = () => {
        dialog("#palette")?.close();
        activate(element);
      };
      return make("div", { role: "option", onclick }, make("span", { className: "grow clip" }, element.dataset.label ?? ""), ...keysOf(element));
    });
}

/** The search in progress, which Enter waits for. */
let searching = Promise.resolve();

/** @param {HTMLInputElement} input */
async function search(input) {
  const query = input.value.trim();
  const found = query ? await load(`/search?q=${encodeURIComponent(query)}`).catch(() => undefined) : undefined;
  if (query !== input.value.trim()) return;
  one("#palette-options")?.replaceChildren(...commands(query), ...(found?.ok ? all("[role=option]", found.html) : []));
  one("#palette-none")?.toggleAttribute("hidden", options().length > 0);
  select(0);
}

function openPalette() {
  const input = /** @type {HTMLInputElement | null} */ (one("#palette input"));
  if (!input || one("dialog[open]")) return;
  input.value = "";
  dialog("#palette")?.showModal();
  searching = search(input);
}

on("click", "[data-palette]", openPalette);

document.addEventListener("keydown", (event) => {
  if (event.key !== "k" || !(event.metaKey || event.ctrlKey) || event.defaultPrevented) return;
  event.preventDefault();
  openPalette();
});

on("input", "#palette input", (input) => {
  searching = search(/** @type {HTMLInputElement} */ (input));
});

on("keydown", "#palette input", async (_, event) => {
  if (event.isComposing || !["ArrowDown", "ArrowUp", "Enter"].includes(event.key)) return;
  event.preventDefault();
  await searching;
  const at = options().findIndex((option) => option.ariaSelected === "true");
  if (event.key === "Enter") options()[at]?.click();
  else select((at + (event.key === "ArrowDown" ? 1 : options().length - 1)) % options().length);
});

on("click", "[data-list-keys]", () => {
  const rows = shortcuts().flatMap((element) => [make("dt", {}, element.dataset.label ?? ""), make("dd", {}, ...keysOf(element))]);
  one("#page-keys")?.replaceChildren(...rows);
  dialog("#keys")?.showModal();
});
