// The steps of undo that this tab made. The server asks before it takes back any other.
const MOST = 200;
const { urls, workspace } = JSON.parse(document.getElementById("studio-state").textContent);
const KEY = `slipway-steps:${urls.edit}`;
let own = JSON.parse(sessionStorage.getItem(KEY)) ?? [];
let agreedUpTo = 0;

export function rememberStep(step) {
  own = [...new Set([...own, step])].slice(-MOST);
  sessionStorage.setItem(KEY, JSON.stringify(own));
}

/** One answer covers all that was done before this page opened. */
export function agreeToUndo(step) {
  if (step <= workspace.lastStep) agreedUpTo = workspace.lastStep;
}

export function listSteps(body) {
  body.set("steps", JSON.stringify(own));
  body.set("agreed_up_to", agreedUpTo);
}
