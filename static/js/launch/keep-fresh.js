// A verdict speaks of the present, so a form that is in use asks for it again from time to time.
// It asks sooner while a part is not checked, since the worker is usually just reading that.
import { refresh } from "./preview.js";
import { form } from "./values.js";

const FIRST_MS = 3000;
const USUAL_MS = 60_000;
const IDLE_MS = 15 * 60_000; // a form that was left open must not keep its user signed in

let timer;
let soon = FIRST_MS;
let usedAt = Date.now();
let isDue = false;

function plan() {
  clearTimeout(timer);
  isDue = false;
  if (!document.querySelector("#plan-summary .verdict time")) return;
  const isUnchecked = document.querySelector("#plan-summary [data-unchecked]");
  if (!isUnchecked) soon = FIRST_MS;
  timer = setTimeout(comeDue, isUnchecked ? soon : USUAL_MS);
}

function comeDue() {
  [isDue, soon] = [true, Math.min(soon * 2, USUAL_MS)];
  askIfDue();
}

function askIfDue() {
  // A new Plan would clear a refusal that may not have been read yet.
  if (!isDue || document.hidden || Date.now() - usedAt > IDLE_MS || form.querySelector("[data-until-changed]")) return;
  isDue = false;
  refresh();
}

for (const type of ["visibilitychange", "pointermove", "keydown"]) {
  document.addEventListener(type, () => {
    usedAt = Date.now();
    askIfDue();
  });
}
form.addEventListener("plan-shown", plan);
plan();
