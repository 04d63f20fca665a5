// Brings the server's parts of the page in, without taking the focus or the caret away.
import { Idiomorph } from "../../vendor/idiomorph.js";
import { keepOpenDetails } from "../base.js";
import { isRefused, look, lookingAt } from "./saving.js";

const halfFilled = new WeakSet(); // forms that wait for their button
let hasDroppedEdits = false;

export function showPane(name) {
  lookingAt.pane = name;
  bootstrap.Tab.getOrCreateInstance(document.getElementById(`tab-${name}`)).show();
}

document.addEventListener("input", ({ target }) => target.form && halfFilled.add(target.form));
document.addEventListener("reset", ({ target }) => halfFilled.delete(target));
document.addEventListener("edits-dropped", () => (hasDroppedEdits = true));

document.addEventListener("workspace", ({ detail }) => {
  const focused = document.activeElement;
  // What is being typed is newer than an answer to it, but not than a change from elsewhere.
  const isOwn = "note" in detail || !(detail.isFromElsewhere || hasDroppedEdits);
  hasDroppedEdits = false;
  if (!isOwn) document.dispatchEvent(new CustomEvent("changed-elsewhere"));
  for (const [name, html] of Object.entries(detail.parts ?? {})) {
    Idiomorph.morph(document.getElementById(`studio-${name}`), html, {
      morphStyle: "innerHTML",
      ignoreActiveValue: (isOwn || isRefused(focused.id)) && focused.matches("input, textarea"),
      callbacks: { beforeAttributeUpdated: keepOpenDetails, beforeNodeMorphed: (node) => !(halfFilled.has(node) && node.parentNode.open) },
    });
  }
  if (focused.id && document.activeElement === document.body) document.getElementById(focused.id)?.focus();
  document.getElementById("undo").disabled = !detail.lastStep;
  document.getElementById("redo").disabled = !detail.canRedo;

  const url = new URL(location);
  for (const [name, value] of Object.entries(lookingAt)) url.searchParams.set(name, value);
  if (url.href !== location.href) history.replaceState(null, "", url);
  document.dispatchEvent(new CustomEvent("panes-shown", { detail }));
});

for (const pane of ["builder", "files"]) {
  document.getElementById(`tab-${pane}`).addEventListener("show.bs.tab", () => look({ pane }));
}
