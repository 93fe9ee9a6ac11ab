// Raises a browser notification when something new needs the user.
import { on, one } from "./dom.js";

const supported = "Notification" in window;
const offer = one("#allow-notifications");
if (offer && supported) offer.hidden = Notification.permission !== "default";

on("click", "#allow-notifications", async (button) => {
  button.hidden = (await Notification.requestPermission()) !== "default";
});

/** The latest thing that needs the user, and when it came to. */
function latest() {
  const { title = "", path = "", at = "0", total = "0" } = one("#needs-count")?.dataset ?? {};
  return { title, path, at: Number(at), total: Number(total) };
}

let seen = latest();

document.addEventListener("bdx:rendered", () => {
  const need = latest();
  const isNew = need.total > seen.total || (need.at > seen.at && need.path !== seen.path);
  seen = need;
  if (!isNew || !supported || Notification.permission !== "granted" || document.hasFocus()) return;
  // The tag makes one notification of those that several tabs raise.
  new Notification("bdx needs you", { body: need.title, tag: `${need.path} ${need.at}` }).onclick = () => {
    focus();
    location.assign(need.path);
  };
});
