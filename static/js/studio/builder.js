// Choosing a field in the builder, and moving it by drag or by keyboard.
import Sortable from "../../vendor/sortable.js";
import { formData } from "./controls.js";
import { look, lookingAt, send } from "./saving.js";

const builder = document.getElementById("studio-builder");
const DIRECTIONS = { ArrowUp: "up", ArrowDown: "down" };

builder.addEventListener("click", ({ target }) => {
  const name = target.closest("[data-select]")?.dataset.select;
  if (name) look({ selected: name === lookingAt.selected ? "" : name });
  if (!target.closest("#to-palette")) return;
  builder.querySelector(".palette:last-child").scrollIntoView({ block: "nearest" });
  builder.querySelector(".palette button:enabled").focus();
});

builder.addEventListener("keydown", (event) => {
  const direction = DIRECTIONS[event.key];
  if (!direction || !event.target.matches(".grip")) return;
  event.preventDefault();
  const { field } = event.target.closest("[data-field]").dataset;
  send(() => formData({ edit: "step_field", field, direction }));
});

function dropped({ item, oldIndex, newIndex }) {
  if (oldIndex === newIndex) return;
  const body = formData({ edit: "move_field", field: item.dataset.field, before: item.nextElementSibling?.dataset.field ?? "" });
  send(() => body);
}

document.addEventListener("panes-shown", ({ detail }) => {
  const list = document.getElementById("field-list");
  if (list && !Sortable.get(list)) Sortable.create(list, { handle: ".grip", animation: 150, forceFallback: true, onEnd: dropped });
  if (!detail.show?.selected) return;
  const item = document.getElementById(`listed-${detail.show.selected}`);
  item?.scrollIntoView({ block: "nearest" });
  item?.querySelector(".listed-name").focus({ preventScroll: true });
});
