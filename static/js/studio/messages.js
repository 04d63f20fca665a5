// What the editor says about saving.
const SAVING = { saving: "Saving…", saved: "Saved", retrying: "Not saved yet. Trying again…", refused: "Not saved", unsent: "Not saved yet" };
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

/** Resolves to whether the author agrees to an edit that has these effects. */
export async function ask({ question, effects }) {
  const box = document.getElementById("question");
  document.getElementById("question-title").textContent = question;
  box.querySelector("ul").replaceChildren(...effects.map((textContent) => Object.assign(document.createElement("li"), { textContent })));
  box.querySelector("[value=yes]").textContent = question.split(" ")[0];
  box.returnValue = "";
  box.showModal();
  await new Promise((resolve) => box.addEventListener("close", resolve, { once: true }));
  return box.returnValue === "yes";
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
