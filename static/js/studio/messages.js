// What the editor says about saving.
const SAVING = { saving: "Saving…", saved: "Saved", retrying: "Not saved yet. Trying again…", refused: "Not saved" };
const saving = document.getElementById("saving");
const note = document.getElementById("studio-note");
const dialog = document.getElementById("conflict");

export function showSaving(state) {
  saving.textContent = SAVING[state];
  saving.dataset.state = state;
}

export function showNote(text, tone = "note") {
  Object.assign(note, { textContent: text, hidden: !text, className: `tone-${tone}` });
}

/** Resolves to "mine" or "theirs". Escape decides nothing, so it asks again. */
export async function chooseInConflict(text) {
  document.getElementById("conflict-text").textContent = text.split(/(?<=\.) /)[0];
  dialog.returnValue = "";
  while (!dialog.returnValue) {
    dialog.showModal();
    await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  }
  return dialog.returnValue;
}
