// The desktop page: keeps noVNC connected for as long as the session runs.
import RFB from "../vendor/novnc.js";
import { shareClipboard } from "./desktop-clipboard.js";
import { applyPreferences, countDown } from "./desktop-toolbar.js";
import "./desktop-warnings.js";

const screen = document.querySelector("#screen");
const status = document.querySelector("#status");
const viewOnly = "viewOnly" in screen.dataset;
const LONGEST_PAUSE_MS = 5000;

// noVNC asks for a size in whole pixels, and asks again while that differs from the one that it
// measures. With a fraction in it, the desktop would be resized ten times a second for good.
class Viewer extends RFB {
  _screenSize() {
    const { w, h } = super._screenSize();
    return { w: Math.floor(w), h: Math.floor(h) };
  }
}

function show(text, { final = false } = {}) {
  status.hidden = !text;
  status.querySelector("p").textContent = text;
  status.querySelector(".spinner-border").hidden = final;
}

// Gives `ended` with the reason where trying again is of no use.
async function askForTicket() {
  const answer = await fetch(screen.dataset.ticketUrl, {
    method: "POST",
    headers: { "X-CSRFToken": document.querySelector("meta[name=csrf-token]").content },
    body: new URLSearchParams(viewOnly ? { link: location.hash.slice(1) } : {}),
    redirect: "manual",
    signal: AbortSignal.timeout(20000),
  });
  if (answer.type === "opaqueredirect" || [401, 403].includes(answer.status)) {
    return { ended: "You are signed out. Reload this page to sign in again." };
  }
  if (answer.status === 404 && !viewOnly) return { ended: "This session was removed." };
  return answer.json();
}

// Resolves when the connection is over, with whether it ever showed the desktop.
function connect({ url, ticket }) {
  const rfb = new Viewer(screen, url, { wsProtocols: ["slipway-desktop", ticket] });
  const over = new AbortController();
  let shown = false;
  Object.assign(rfb, { viewOnly, scaleViewport: true, background: "transparent" });
  applyPreferences(rfb, over.signal);
  rfb.addEventListener("connect", () => {
    shown = true;
    show("");
    if (viewOnly) return;
    shareClipboard(rfb, over.signal);
    rfb.focus();
  });
  return new Promise((resolve) =>
    rfb.addEventListener("disconnect", () => {
      over.abort();
      resolve(shown);
    }),
  );
}

async function stayConnected() {
  for (let failures = 0; ; failures++) {
    const answer = await askForTicket().catch(() => null);
    if (answer?.ended) {
      countDown(null);
      return show(answer.ended, { final: true });
    }
    if (answer) {
      document.querySelector("#title").textContent = answer.title;
      countDown(answer.seconds_left);
      if (answer.problem && failures) show(answer.problem);
      if (await connect(answer)) {
        failures = 0;
        show("The connection was lost. Reconnecting…");
      }
    } else {
      show("The portal does not answer. Your desktop goes on running. Reconnecting…");
    }
    await new Promise((wake) => setTimeout(wake, Math.min(500 * 2 ** failures, LONGEST_PAUSE_MS)));
  }
}

// The desktop takes every other key, Tab included.
screen.addEventListener(
  "keydown",
  (event) => {
    if (!(event.ctrlKey && event.altKey && event.key === "Home")) return;
    event.stopPropagation();
    // The real releases go to the toolbar, so the desktop would hold these keys down for good.
    for (const code of ["ControlLeft", "ControlRight", "AltLeft", "AltRight"]) {
      event.target.dispatchEvent(new KeyboardEvent("keyup", { code }));
    }
    document.querySelector("#bar a").focus();
  },
  { capture: true },
);

stayConnected();
