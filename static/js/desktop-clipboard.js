// The clipboard, both ways: through the toolbar's box, and directly where the browser allows it.
const box = document.querySelector("#clipboard");
const syncButton = document.querySelector("#clipboard-sync");

async function mayRead() {
  // Only Chromium knows this permission. Others would ask at each read.
  const permission = await navigator.permissions.query({ name: "clipboard-read" }).catch(() => null);
  return permission?.state === "granted";
}

export function shareClipboard(rfb, signal) {
  async function sendMine() {
    const text = await navigator.clipboard?.readText().catch(() => "");
    if (text && text !== box.value) rfb.clipboardPasteFrom((box.value = text));
  }

  async function sendMineIfAllowed() {
    syncButton.hidden = !navigator.clipboard || (await mayRead());
    if (syncButton.hidden) await sendMine();
  }

  // Keeps the two the same, so that coming back to this window does not bring older text.
  const keep = (text) => navigator.clipboard?.writeText(text).catch(() => {});

  rfb.addEventListener("clipboard", ({ detail }) => keep((box.value = detail.text)));
  box.addEventListener("input", () => rfb.clipboardPasteFrom(box.value), { signal });
  box.addEventListener("change", () => keep(box.value), { signal });
  syncButton.addEventListener("click", () => sendMine().then(sendMineIfAllowed), { signal });
  addEventListener("focus", sendMineIfAllowed, { signal });
  sendMineIfAllowed();
}
