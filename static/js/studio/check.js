// The check of the whole form, and the way from a finding to the values that show it.
import { redraw } from "../launch.js";
import { goTo } from "./files.js";
import { settled, studio } from "./saving.js";

const CARRIED = "slipway-finding"; // to the page of another sub-app
const card = document.getElementById("check");
const isOld = document.getElementById("check-is-old");

async function run() {
  await settled();
  [card.hidden, isOld.hidden] = [false, true];
  card.scrollIntoView({ block: "nearest" });
  htmx.ajax("POST", studio.urls.check, { target: "#check-body", swap: "innerHTML" }).catch(() => {}); // base.js shows it
}

function show(finding) {
  if (finding.sub_app && finding.sub_app !== studio.subApp) {
    sessionStorage.setItem(CARRIED, JSON.stringify(finding));
    location.search = new URLSearchParams({ sub_app: finding.sub_app });
    return;
  }
  redraw(finding.values);
  if (finding.file) goTo(finding.file, finding.line);
}

document.getElementById("run-check").addEventListener("click", run);
document.getElementById("close-check").addEventListener("click", () => (card.hidden = true));
document.addEventListener("workspace", ({ detail }) => (isOld.hidden &&= !detail.hasChanged));
card.addEventListener("click", ({ target }) => {
  const finding = target.closest("[data-finding]")?.dataset.finding;
  if (finding) show(JSON.parse(finding));
});

const carried = JSON.parse(sessionStorage.getItem(CARRIED));
sessionStorage.removeItem(CARRIED);
if (carried?.sub_app === studio.subApp) addEventListener("load", () => show(carried));
