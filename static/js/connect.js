// Where a page offers just one way on and asks for nothing, takes it: Connect is a single click.
const TO_AN_APP = "a[href^='/node/'], a[href^='/rnode/']";
const TO_FILL_IN = "select, textarea, input:not([type=hidden], [type=submit], [readonly])";

function onlyWayOn(part) {
  const ways = part.querySelectorAll(`form, ${TO_AN_APP}`);
  if (ways.length !== 1 || part.querySelector(TO_FILL_IN)) return null;
  // A form without an action only reloads the page.
  return ways[0].matches("a, [action]:not([action=''])") ? ways[0] : null;
}

const part = document.querySelector("[data-follow]");
const way = part && onlyWayOn(part);
const cameBack = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
if (way && !cameBack) {
  // After the view's own scripts, which may set a cookie that the app expects.
  addEventListener("load", () => {
    way.setAttribute("target", "_self");
    const control = way.matches("a") ? way : way.querySelector("button:not([type=button]), [type=submit]");
    if (control) control.click();
    else way.requestSubmit();
  });
}
