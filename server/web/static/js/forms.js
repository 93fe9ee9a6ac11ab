// Sends <form data-api="POST /api/..."> as JSON. docs/development.md lists the attributes.
import { all, on, one, toast } from "./dom.js";
import { edited, refresh } from "./render.js";

/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Field */

/**
 * Each form's idempotency key, and the request it stands for. Sending the same
 * again after a lost answer therefore launches nothing new.
 * @type {WeakMap<HTMLFormElement, {request: string, key: string}>}
 */
const attempts = new WeakMap();

/** @param {HTMLFormElement} form */
function fields(form) {
  return /** @type {Field[]} */ (all("input[name], textarea[name], select[name]", form));
}

/**
 * @param {Field} field
 * @returns {string | number | boolean | string[] | undefined}
 */
function valueOf(field) {
  const { value, type, dataset } = field;
  if (type === "checkbox" && dataset.type === "list" && field.form) return new FormData(field.form).getAll(field.name).map(String);
  if (type === "checkbox") return field.matches(":checked");
  if (field.disabled || (type === "radio" && !field.matches(":checked"))) return undefined;
  if (value === "" && !("sendEmpty" in dataset)) return undefined;
  switch (dataset.type ?? type) {
    case "number": return Number(value);
    case "boolean": return value === "true";
    case "list": return value.split(/[\s,]+/).filter(Boolean);
    default: return (dataset.prefix ?? "") + value;
  }
}

/**
 * A field named "fs.path" is the member path of the object fs.
 * @param {HTMLFormElement} form
 * @returns {Record<string, unknown>}
 */
function bodyOf(form) {
  const body = {};
  for (const field of fields(form)) {
    const [value, path] = [valueOf(field), field.name.split(".")];
    if (value !== undefined) path.slice(0, -1).reduce((inner, name) => (inner[name] ??= {}), Object(body))[path[path.length - 1]] = value;
  }
  return body;
}

/**
 * @param {HTMLFormElement} form
 * @param {string} request
 */
function keyFor(form, request) {
  let attempt = attempts.get(form);
  if (attempt?.request !== request) {
    attempt = { request, key: `web-${crypto.getRandomValues(new Uint32Array(4)).join("-")}` };
    attempts.set(form, attempt);
  }
  return attempt.key;
}

/**
 * Calls the JSON API, and throws an Error whose message is fit to show. It has
 * a cause only if no answer came.
 * @param {string} route such as "POST /api/approvals/ap_1/deny"
 * @param {object} body
 * @returns {Promise<unknown>}
 */
export async function call(route, body) {
  const [method, url] = route.split(" ");
  const response = await fetch(url, {
    method,
    headers: { "content-type": "application/json", "x-bdx-request": "1" },
    body: method === "DELETE" ? undefined : JSON.stringify(body),
  }).catch((cause) => {
    throw new Error("bdx cannot be reached. Try again when it is back.", { cause });
  });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.error?.message ?? `bdx answered ${response.status}.`);
  return answer;
}

/**
 * @param {unknown} answer
 * @param {string} path such as "request.id"
 */
function pick(answer, path) {
  return String(path.split(".").reduce((value, name) => Object(value)[name], answer) ?? "");
}

/**
 * @param {HTMLFormElement} form
 * @param {unknown} answer
 */
async function finish(form, answer) {
  attempts.delete(form);
  for (const field of fields(form)) edited.delete(field);
  if (form.dataset.then) {
    location.assign(form.dataset.then.replace(/\{([\w.]+)\}/g, (_, path) => encodeURIComponent(pick(answer, path))));
    return;
  }
  const result = one("[data-result]", form);
  if (result) {
    for (const output of all("[data-field]", result)) output.textContent = pick(answer, output.dataset.field ?? "");
    result.hidden = false;
    result.dataset.keep = "";
  } else {
    form.closest("dialog")?.close();
  }
  if (!("auto" in form.dataset)) form.reset();
  if (form.dataset.done) toast(form.dataset.done);
  await refresh();
}

/** Requests go one at a time, so that the last change to a setting wins. @type {Promise<unknown>} */
let sending = Promise.resolve();

on("submit", "form[data-api]", async (element, event) => {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (element);
  if ((form.ariaBusy && !("auto" in form.dataset)) || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  const route = form.dataset.api ?? "";
  const body = bodyOf(form);
  if ("once" in form.dataset) body.idempotency_key = keyFor(form, route + JSON.stringify(body));
  const errorLine = one(".form-error", form);
  errorLine?.replaceChildren();
  form.ariaBusy = "true";
  try {
    const answer = sending.then(() => call(route, body));
    sending = answer.catch(() => {}); // shown below
    await finish(form, await answer);
  } catch (error) {
    const { message } = /** @type {Error} */ (error);
    if (errorLine) errorLine.textContent = message;
    else toast(message, "danger");
    if ("auto" in form.dataset) {
      for (const field of fields(form)) edited.delete(field);
      form.reset(); // it must not show a setting that was refused
    }
  } finally {
    form.ariaBusy = null;
  }
});

on("change", "form[data-auto]", (form) => /** @type {HTMLFormElement} */ (form).requestSubmit());

on("keydown", "form[data-api]", (form, event) => {
  if (event.key !== "Enter" || !(event.metaKey || event.ctrlKey)) return;
  event.preventDefault();
  one("button:not([type=button])", form)?.click();
});

// By the second click of a double click, another control may be under the pointer.
addEventListener("click", (event) => {
  if (event.detail > 1 && event.target instanceof Element && event.target.closest("form[data-api] button, [data-dialog], a")) {
    event.preventDefault();
    event.stopPropagation();
  }
}, { capture: true });

on("click", "[data-copy]", async (button) => {
  const text = one(button.dataset.copy ?? "")?.textContent ?? "";
  try {
    await navigator.clipboard.writeText(text);
    toast("Copied");
  } catch {
    toast("This browser does not allow copying here; select the text instead.", "danger");
  }
});
