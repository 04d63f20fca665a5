// Syntax colours by a file's name: submit.yml.erb is YAML with Ruby inside it.
import { LanguageSupport, StreamLanguage, html, javascript, jinja, ruby, shell, yaml, yamlMode } from "../../vendor/codemirror.js";

const PLAIN = { token: (stream) => void stream.skipToEnd() };
const MODES = { yml: yamlMode, yaml: yamlMode, sh: shell, bash: shell, html, xml: html, svg: html, js: javascript, rb: ruby };

export function languageFor(path) {
  const [, kind, template] = /(?:\.(\w+?))??(?:\.(erb|j2))?$/.exec(path.toLowerCase());
  const mode = MODES[kind] ?? PLAIN;
  if (template === "erb") return StreamLanguage.define(withRuby(mode));
  const base = mode === yamlMode ? yaml() : new LanguageSupport(StreamLanguage.define(mode));
  return template ? jinja({ base }) : base;
}

function withRuby(outer) {
  return {
    startState: (indent) => ({ outer: outer.startState?.(indent) ?? {}, code: null }),
    copyState: (state) => ({ outer: copy(outer, state.outer), code: state.code && copy(ruby, state.code) }),
    token(stream, state) {
      if (!state.code && stream.match(/^<%(?!%)[-=]?/)) {
        state.code = ruby.startState(2);
        return "meta";
      }
      if (state.code && stream.match(/^-?%>/)) {
        state.code = null;
        return "meta";
      }
      return state.code ? tokenBefore(/-?%>/, ruby, stream, state.code) : tokenBefore(/<%(?!%)/, outer, stream, state.outer);
    },
  };
}

/** The mode sees the line only as far as the tag. */
function tokenBefore(tag, mode, stream, state) {
  const line = stream.string;
  const distance = line.slice(stream.pos).search(tag);
  if (distance >= 0) stream.string = line.slice(0, stream.pos + distance);
  const token = mode.token(stream, state);
  stream.string = line;
  return token;
}

function copy(mode, state) {
  if (mode.copyState) return mode.copyState(state);
  return Object.fromEntries(Object.entries(state).map(([key, value]) => [key, Array.isArray(value) ? [...value] : value]));
}
