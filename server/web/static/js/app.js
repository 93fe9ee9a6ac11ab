// What every page does. Markup asks for behaviour with data attributes.
import "./dialogs.js";
import "./forms.js";
import "./keys.js";
import "./live.js";
import "./notify.js";
import "./palette.js";
import { on } from "./dom.js";

on("click", "[data-switch-theme]", () => {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  document.cookie = `bdx_theme=${root.dataset.theme}; path=/; max-age=31536000; samesite=lax`;
});
