// The box at the head of a list of sessions ticks every row's.
document.getElementById("tick-all")?.addEventListener("change", ({ target }) => {
  for (const box of document.querySelectorAll("[name=sessions]")) box.checked = target.checked;
});
