// Reading and writing the form's values, by field name.
const PREFIX = "batch_connect_session_context";
const INPUT = new RegExp(`^${PREFIX}\\[(.+?)\\](\\[\\])?$`);

export const form = document.getElementById(`new_${PREFIX}`);
export const state = JSON.parse(form.dataset.state);
export const wrapperOf = (name) => document.getElementById(`${PREFIX}_${name}_wrapper`);
export const fieldNameOf = (input) => INPUT.exec(input.name ?? "")?.[1];

const inputName = (name) => `${PREFIX}[${name}]`;
const inputsOf = (name) => [...document.getElementsByName(inputName(name)), ...document.getElementsByName(`${inputName(name)}[]`)];

/** A file field reads as its file's name, and a multiple select as one value to a line. */
export function readValues() {
  const values = new Map();
  for (const select of form.querySelectorAll("select[multiple]:enabled")) {
    if (fieldNameOf(select)) values.set(fieldNameOf(select), "");
  }
  for (const [key, value] of new FormData(form)) {
    const [, name, many] = INPUT.exec(key) ?? [];
    if (!name) continue;
    const earlier = many && values.get(name);
    values.set(name, earlier ? `${earlier}\n${value}` : (value.name ?? value));
  }
  return values;
}

/** What a request carries for these values. Files go by name only. */
export function requestBody(values) {
  const body = new FormData();
  body.set("session_id", document.getElementById("session-id").value);
  body.set("app_digest", state.appDigest);
  for (const [name, value] of values) {
    const isFile = wrapperOf(name)?.dataset.widgetType === "file_field";
    body.set(isFile ? `chosen_file[${name}]` : inputName(name), value);
  }
  return body;
}

/** Sets a field, and returns the input on which a user's change would have been announced. */
export function writeValue(name, value) {
  const inputs = inputsOf(name);
  const input = inputs.at(-1);
  if (!input || input.type === "file") return undefined;
  if (input.type === "radio") {
    const chosen = inputs.find((radio) => radio.value === value && !radio.parentNode.hidden);
    for (const radio of inputs) radio.checked = radio === chosen;
    return chosen;
  }
  if (input.type === "checkbox") input.checked = input.value === value;
  else if (input.options) choose(input, value);
  else if (input.value !== value) input.value = value;
  return input;
}

export function announce(input) {
  input?.dispatchEvent(new Event("change", { bubbles: true }));
}

function choose(select, value) {
  const options = [...select.options];
  if (select.multiple) {
    const chosen = new Set(value.split("\n"));
    for (const option of options) option.selected = chosen.has(option.value) && !option.hidden;
    return;
  }
  if (select.value === value && !select.selectedOptions[0]?.hidden) return;
  const same = options.filter((option) => option.value === value);
  // A value that is not on offer stays in view, beside the message that says so.
  const option = same.find((each) => !each.hidden) ?? same[0] ?? select.appendChild(Object.assign(new Option(value, value), { hidden: true }));
  Object.assign(option, { disabled: false, selected: true });
}
