// Keeps the desktop's page current: its time limit may move, and an idle rule may warn.
import { Idiomorph } from "../vendor/idiomorph.js";
import { countDown } from "./desktop-toolbar.js";

const SECONDS = 10;
const box = document.querySelector("#warnings");

async function refresh() {
  const answer = await fetch(box.dataset.url, { redirect: "manual" }).catch(() => null);
  const html = answer?.ok && (await answer.text().catch(() => ""));
  if (!html) return;
  for (const part of [...new DOMParser().parseFromString(html, "text/html").body.children]) {
    Idiomorph.morph(document.getElementById(part.id), part.outerHTML);
  }
  htmx.process(box);
  const { secondsLeft } = document.querySelector("#more-time").dataset;
  countDown(secondsLeft ? Number(secondsLeft) : null);
}

if (box.dataset.url) {
  setInterval(refresh, SECONDS * 1000);
  // A worker adds the hour a moment after the click.
  document.addEventListener("sessions-changed", () => [0, 1500, 4000].forEach((wait) => setTimeout(refresh, wait)));
  refresh();
}
