// Light or dark: the system's choice, until the user picks the other one.
(() => {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const systemTheme = () => (system.matches ? "dark" : "light");
  const page = document.documentElement;
  // Django's admin keeps its choice under the same key, and writes "auto" there when it opens.
  const chosen = () => ["light", "dark"].find((theme) => theme === localStorage.getItem("theme"));
  const apply = () => (page.dataset.bsTheme = chosen() ?? systemTheme());

  apply();
  system.addEventListener("change", apply);
  addEventListener("storage", apply);
  document.addEventListener("click", (event) => {
    if (!event.target.closest("[data-theme-toggle]")) return;
    const wanted = page.dataset.bsTheme === "dark" ? "light" : "dark";
    if (wanted === systemTheme()) localStorage.removeItem("theme");
    else localStorage.setItem("theme", wanted);
    apply();
  });
})();
