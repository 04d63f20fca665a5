"""YAML's syntax errors, retold with their cause and cure on the template's own line."""

import re
from collections.abc import Iterable
from dataclasses import replace

import yaml

from slipway.model.app import language_of
from slipway.model.diagnostics import Diagnostic, found_at
from slipway.model.limits import Limits
from slipway.render.yaml.rules import idle_tag, list_indentation
from slipway.render.yaml.source_map import SourceMap

_TAB_INDENT = re.compile(r" *\t")
_TIGHT_DASH = re.compile(r""" *-["']""")
_TAG = re.compile(r"^[^#\n]*?(<%.{0,200}?(%>|$)|\{%.{0,200}?%\})", re.MULTILINE)
_PASTED_SPACE = re.compile(r"^ *(?:- )?(?:[\w-]+:|-)?\u00a0", re.MULTILINE)
_CURES = {
    "mapping values are not allowed": (
        "Check the indentation of this line and the one above, or quote a value that holds ': '."
    ),
    "did not find expected key": (
        "Check this line's indentation, and that each quote above it is closed and not nested."
    ),
    "did not find expected '-'": "Give each item of the list the same indentation and a dash.",
    "did not find expected ','": "Put a comma between items, and close each bracket.",
    "could not find expected ':'": "Write `key: value`, or indent a line that continues a value.",
    "unknown escape character": "Double each backslash, or use single quotes.",
    "unexpected end of stream": "Close the quote that opens on this line.",
    "cannot start any token": "Put the value in quotes.",
}
# libyaml notices these only further down, so the place where it began to read is the culprit.
_NOTICED_LATE = ("unexpected end of stream", "could not find expected ':'", "expected ','")


def explain(error: yaml.YAMLError, source: SourceMap, limits: Limits) -> Diagnostic:
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        offset = getattr(error, "position", 0)
        position = len(source.text.encode()[:offset].decode(errors="ignore"))
        message = "This line holds a control character, which YAML does not allow."
        return found_at(source.origin(position), "yaml-syntax", "error", message, "Remove it.")
    problem = error.problem or ""
    position = error.problem_mark.index
    if "nesting depth" in problem:  # libyaml reads ahead, and reached its own limit before ours
        return limits.exceeded("yaml_depth", "The nesting of the YAML", source.origin(position))
    if not language_of(source.file) and (tag := _TAG.search(source.text)):
        return replace(
            idle_tag.in_plain_file(source.origin(tag.start(1)), tag[1]), severity="error"
        )
    if found := pasted_space(source):
        return found
    if source.text.startswith("```", position):
        message = "This line is a Markdown fence, and no part of the YAML."
        return found_at(source.origin(position), "yaml-syntax", "error", message, "Remove it.")
    if _TAB_INDENT.match(source.text, source.text.rfind("\n", 0, position) + 1):
        message = "This line is indented with a tab, and YAML allows only spaces there."
        return found_at(source.origin(position), "yaml-syntax", "error", message, "Use spaces.")
    if found := list_indentation.around(source, position, "error", "so the YAML does not parse"):
        return found
    lacks_a_comma = "expected ','" in problem and source.text.startswith(('"', "'"), position)
    if error.context_mark and not lacks_a_comma and any(each in problem for each in _NOTICED_LATE):
        position = error.context_mark.index
    if _TIGHT_DASH.match(source.text, source.text.rfind("\n", 0, position) + 1):
        message = "This list item has no space after its dash."
        return found_at(source.origin(position), "yaml-syntax", "error", message, "Add one.")
    cure = next((cure for words, cure in _CURES.items() if words in problem), None)
    message = f"This is not valid YAML: {' '.join(filter(None, [problem, error.context]))}."
    return found_at(source.origin(position), "yaml-syntax", "error", message, cure)


def pasted_space(source: SourceMap, starts: Iterable[int] | None = None) -> Diagnostic | None:
    """A no-break space where YAML needs a plain one, anywhere or on the lines of these places."""
    text = source.text
    if "\u00a0" not in text:
        return None
    places = _PASTED_SPACE.finditer(text)
    if starts is not None:
        wanted = set(starts)
        places = (each for each in places if wanted.intersection(range(*each.span())))
    if not (place := next(places, None)):
        return None
    message = "This line has a no-break space (U+00A0), which YAML takes for a letter."
    fix = "Type a plain space in its place."
    return found_at(source.origin(place.end() - 1), "yaml-syntax", "error", message, fix)
