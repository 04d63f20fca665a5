// Anything with data-edit changes the draft: a button when it is clicked, a form when it is
// submitted, and an input as it is typed in. Its other data-… attributes go along.
import { readValues } from "../launch.js";
import { isRefused, isSaving, send, settled, withhold } from "./saving.js";

const TYPED = "textarea, input:not([type=checkbox])";
let beforeTyping = null; // a list of options and its default, as they were at the first keystroke

export function formData(parameters) {
  const body = new FormData();
  for (const [name, value] of Object.entries(parameters)) body.set(name, value);
  return body;
}

function bodyOf(control) {
  const body = formData({ field: control.closest("[data-field]")?.dataset.field ?? "", ...control.dataset });
  for (const input of control.elements ?? [control]) {
    if (!input.name || (input.type === "checkbox" && !input.checked)) continue;
    for (const value of input.files ?? [input.value]) body.append(input.name, value);
  }
  if (control.dataset.edit === "set_options") for (const [name, value] of Object.entries(beforeTyping ?? {})) body.set(name, value);
  if (control.dataset.edit === "save_example") body.set("values", JSON.stringify(Object.fromEntries(readValues())));
  return body;
}

function edit(control, options) {
  const body = bodyOf(control);
  control.dispatchEvent(new CustomEvent("editing", { bubbles: true, detail: body }));
  return send(() => body, options);
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button[data-edit]");
  if (button) edit(button);
});

for (const type of ["input", "change"]) {
  document.addEventListener(type, ({ target }) => {
    const control = target.closest("[data-edit]:not(form)");
    if (!control || target.matches(TYPED) !== (type === "input")) return;
    if (type === "change") edit(control);
    else if (target.validity.badInput) withhold(control.id);
    else saveTyped(control);
  });
}

const saveTyped = (control) => edit(control, { key: control.id, isTyping: () => document.activeElement === control });

document.addEventListener("beforeinput", ({ target }) => {
  if (target.dataset.edit === "set_options") beforeTyping ??= { earlier: target.value, default: target.dataset.default };
});
document.addEventListener("changed-elsewhere", () => (beforeTyping = null));

// What could not be saved while it was typed is now asked about, or put back with the reason.
document.addEventListener("focusout", ({ target }) => {
  if (document.activeElement === target) return; // only the window has lost the focus
  if (target.dataset.edit && target.validity?.badInput) {
    target.value = target.defaultValue; // it reads as blank, so a blank from the server would not replace it
    withhold(target.id, "That is not a number. Write it as 8 or 0.5.");
  } else if (isRefused(target.id)) saveTyped(target);
  beforeTyping = null;
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) event.preventDefault();
  if (!form.dataset.edit) return;
  event.preventDefault();
  const close = () => {
    const details = form.closest("details");
    form.reset();
    details.open = false;
    details.querySelector("summary").focus();
  };
  edit(form, { onSaved: close });
});

// A link waits for the last keystrokes, so that a review or a download holds them.
document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[href]");
  if (!link || !isSaving()) return;
  event.preventDefault();
  await settled();
  link.click();
});

const openPops = () => document.querySelectorAll(".pop[open]");
document.addEventListener("pointerdown", ({ target }) => openPops().forEach((pop) => (pop.open = pop.contains(target))));
document.addEventListener("keydown", ({ key }) => {
  for (const pop of key === "Escape" ? openPops() : []) {
    pop.open = false;
    pop.querySelector("summary").focus();
  }
});

// Inputs and the file editor have an undo of their own.
document.addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z" || event.target.closest(`${TYPED}, .cm-editor, dialog`)) return;
  event.preventDefault();
  document.getElementById(event.shiftKey ? "redo" : "undo").click();
});
