// The dialog of a path selector.
import { announce, form, readValues, requestBody, state, writeValue } from "./values.js";

const dialog = document.getElementById("path-dialog");
let field;

async function show(place) {
  const values = { ...Object.fromEntries(requestBody([])), field, ...place };
  await htmx.ajax("POST", state.urls.paths, { source: dialog, target: dialog, values });
  if (!dialog.childElementCount) return;
  if (!dialog.open) dialog.showModal();
  (dialog.querySelector(".path-entries button") ?? dialog.querySelector("[aria-current]")).focus();
}

form.addEventListener("click", ({ target }) => {
  if (!target.closest("[data-browse]")) return;
  field = target.closest(".field").dataset.name;
  dialog.replaceChildren();
  show({ value: readValues().get(field) ?? "" });
});

dialog.addEventListener("click", ({ target }) => {
  const { open, choose } = target.closest("button")?.dataset ?? {};
  if (open) show({ folder: open });
  if (!choose) return;
  dialog.close();
  announce(writeValue(field, choose));
});
