// What a rule did to a field's value. It stays beside the field until the user changes that field.
import { wrapperOf } from "./values.js";

const texts = new Map(); // by field name; the name "" stands for the whole form
const placeOf = (name) => (name ? wrapperOf(name)?.querySelector(".field-notice") : document.getElementById("form-notice"));

export function showNotices(news) {
  for (const [name, text] of news) {
    texts.set(name, text);
    if (name) wrapperOf(name)?.removeAttribute("data-from-link"); // the value is a rule's now
  }
  for (const [name, text] of texts) {
    const place = placeOf(name);
    // Only when it differs, or a screen reader would say it again.
    if (place && place.textContent !== text) place.textContent = text;
  }
}

export function clearNotices(names = [...texts.keys()]) {
  for (const name of names) {
    if (texts.delete(name)) placeOf(name)?.replaceChildren();
  }
}
