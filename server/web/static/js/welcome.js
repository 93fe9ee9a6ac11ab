// Opens a sign-in link. Its secret is in the fragment, which only a script can read.
import { all, one } from "./dom.js";
import { call } from "./forms.js";

/** @typedef {{purpose: string, name?: string, role: string}} Link */

const secret = location.hash.slice(1);

/** @param {string} name */
function field(name) {
  return /** @type {HTMLInputElement} */ (one(`input[name=${name}]`));
}

/** @param {string} state a link's purpose, or "failed" */
function show(state) {
  for (const part of all("[data-when]")) part.hidden = !part.dataset.when?.split(" ").includes(state);
}

addEventListener("hashchange", () => location.reload());

try {
  const link = /** @type {Link} */ (await call("POST /api/auth/link", { secret }));
  if (link.purpose === "enter") {
    await call("POST /api/auth/redeem", { secret });
    location.replace("/");
  } else {
    field("secret").value = secret;
    Object.assign(field("name"), { value: link.name ?? "", readOnly: Boolean(link.name) });
    one("#role")?.append(link.role === "admin" ? "an admin" : "a member");
    show(link.purpose);
    field(link.name ? "password" : "name").focus();
  }
} catch (error) {
  one("#problem")?.append(/** @type {Error} */ (error).message);
  show("failed");
}
