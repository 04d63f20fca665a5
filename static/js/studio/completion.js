// Completes field names inside a template's tags, and the keys that belong where the caret is.
import { autocompletion } from "../../vendor/codemirror.js";
import { studio } from "./saving.js";

const OPEN_TAG = /(\{\{|\{%|<%)(?!.*(\}\}|%\}|%>))/;
const KEY_LINE = /^( *)([\w-]+):/;

export const completion = (path) => autocompletion({ override: [(context) => complete(path, context)], icons: false });

function complete(path, context) {
  const word = context.matchBefore(/\w*/);
  if (!word.text && !context.explicit) return null;
  const line = context.state.doc.lineAt(context.pos);
  const before = line.text.slice(0, word.from - line.from);
  const options = optionsFor(path, before, () => parentKeys(context.state.doc, line.number, before.search(/\S|$/) + before.includes("-")));
  return { from: word.from, options, validFor: /^\w*$/ };
}

function optionsFor(path, before, parents) {
  const { vocabulary } = studio;
  const fields = Object.fromEntries(studio.workspace.fieldNames.map((name) => [name, "field"]));
  const words = (meanings = {}, prefix = "", suffix = "") =>
    Object.entries(meanings).map(([label, detail]) => ({ label, detail, apply: prefix + label + suffix }));
  const keys = (meanings) => words(meanings, "", ": ");

  if (/\.(erb|j2)$/.test(path) && OPEN_TAG.test(before)) {
    if (before.endsWith(".")) return before.endsWith("context.") ? words(fields) : [];
    // In ERB, only a submit file has the fields as bare names.
    const prefix = path.endsWith(".erb") && path.startsWith("template/") ? "context." : "";
    return words(fields, prefix);
  }
  if (/^(local\/)?submit|\/submit/.test(path)) return before.trim() ? [] : keys(before ? vocabulary.keysUnder[parents()[0]] : vocabulary.submitKeys);
  if (!/^(form\.y|local\/)/.test(path)) return [];
  const [, key] = /^ *(widget|options_from): *["']?$/.exec(before) ?? [];
  if (key) return words(vocabulary.valuesOf[key]);
  const [parent, grandparent] = parents();
  if (parent === "form") return words(vocabulary.builtIn);
  if (before.trim()) return [];
  if (parent === "attributes") return keys(fields);
  return keys(grandparent === "attributes" ? vocabulary.fieldKeys : parent ? {} : vocabulary.formKeys);
}

/** The keys that a line of this indentation stands under, nearest first. */
function parentKeys(doc, number, indent) {
  const parents = [];
  for (let above = number - 1, depth = indent; above > 0 && depth > 0; above--) {
    const [, spaces, key] = KEY_LINE.exec(doc.line(above).text) ?? [];
    if (!key || spaces.length >= depth) continue;
    parents.push(key);
    depth = spaces.length;
  }
  return parents;
}
