// The one place where a page says that a request failed.
const box = document.getElementById("trouble");
const LONGEST_EXPLANATION = 400;
let passing = false;

export const UNREACHABLE = "The portal cannot be reached. Your jobs are not affected, and nothing you typed is lost.";

/** A passing trouble goes away with the next request that succeeds. */
export function showTrouble(text, { passes = false } = {}) {
  box.querySelector("span").textContent = text;
  box.hidden = false;
  passing = passes;
}

export function requestSucceeded() {
  if (passing) box.hidden = true;
}

/** A view explains a refusal by answering in plain text. */
export function explain(status, contentType, body) {
  if (contentType?.startsWith("text/plain") && body && body.length <= LONGEST_EXPLANATION) return body;
  if (status === 401) return "You are signed out. Sign in again in another tab, then carry on here.";
  if (status === 403) return "The portal refused this: you may not do it, or you were signed out. Reload the page.";
  if (status === 404) return "This is no longer there. Reload the page.";
  if ([502, 503, 504].includes(status)) return UNREACHABLE;
  return `The portal could not do this (error ${status}). Try again, and tell an admin if it goes on.`;
}

box.querySelector("button").addEventListener("click", () => (box.hidden = true));
