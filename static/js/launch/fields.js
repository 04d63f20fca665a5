// Applies the server's changes to the fields, and only those: what form.js did to them stays.
// So each field is also kept as the server last sent it, and each new answer is compared with that.
import { Idiomorph } from "../../vendor/idiomorph.js";
import { wrapperOf } from "./values.js";

const container = document.getElementById("form-fields");
const NOT_MERGED = new Set(["value", "checked", "selected", "data-from-link"]);
const lastSent = new Map(); // field name → its wrapper, detached
const lastProblems = new Map();
const liveOf = new WeakMap(); // a node of such a wrapper → its twin in the page

export function mergeField(name, html) {
  const template = Object.assign(document.createElement("template"), { innerHTML: html });
  const after = template.content.firstElementChild;
  merge(lastSent.get(name), after);
  lastSent.set(name, after);
}

export function replaceFields(html) {
  Idiomorph.morph(container, html, { morphStyle: "innerHTML" });
  noteFields();
}

/** Without an argument, it marks the inputs by the problems that the page came with. */
export function showProblems(htmlByName) {
  for (const name of lastSent.keys()) {
    const place = wrapperOf(name)?.querySelector(".field-problems");
    if (!place) continue;
    const html = htmlByName?.[name] ?? "";
    if (htmlByName && lastProblems.get(name) !== html) {
      place.innerHTML = html; // only when it differs, or a screen reader would say it again
      lastProblems.set(name, html);
    }
    const isInvalid = Boolean(place.querySelector(".tone-error"));
    for (const input of place.parentNode.querySelectorAll("[aria-describedby]")) {
      input.ariaInvalid = isInvalid ? "true" : null;
    }
  }
}

function noteFields() {
  lastSent.clear();
  lastProblems.clear();
  for (const wrapper of container.querySelectorAll(".field[data-name]")) {
    const copy = wrapper.cloneNode(true);
    pair(copy, wrapper);
    lastSent.set(wrapper.dataset.name, copy);
  }
  showProblems();
}

function pair(sent, live) {
  liveOf.set(sent, live);
  sent.childNodes.forEach((child, index) => pair(child, live.childNodes[index]));
}

function merge(before, after) {
  const live = liveOf.get(before);
  liveOf.set(after, live);
  if (before.nodeType !== Node.ELEMENT_NODE) {
    if (before.data !== after.data) live.data = after.data;
    return;
  }
  mergeAttributes(before, after, live);
  if (before.matches("textarea, .field-problems, .field-notice")) return;
  const [old, fresh] = [[...before.childNodes], [...after.childNodes]];
  if (old.length === fresh.length && old.every((node, index) => isTwin(node, fresh[index]))) {
    old.forEach((node, index) => merge(node, fresh[index]));
  } else {
    live.replaceChildren(...after.cloneNode(true).childNodes);
    pair(after, live);
  }
}

// An option or a radio button is known by its value.
function isTwin(one, other) {
  if (one.nodeName !== other.nodeName) return false;
  if (one.nodeName === "OPTION") return one.value === other.value;
  return one.type !== "radio" || one.value === other.value;
}

function mergeAttributes(before, after, live) {
  for (const name of new Set([...before.getAttributeNames(), ...after.getAttributeNames()])) {
    const value = after.getAttribute(name);
    if (NOT_MERGED.has(name) || before.getAttribute(name) === value) continue;
    if (name === "class") {
      live.classList.remove(...[...before.classList].filter((each) => !after.classList.contains(each)));
      live.classList.add(...[...after.classList].filter((each) => !before.classList.contains(each)));
    } else if (value === null) live.removeAttribute(name);
    else live.setAttribute(name, value);
  }
}

noteFields();
