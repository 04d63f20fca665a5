"""Reading connections back from a submit template. What they cannot express is left alone."""

import re
import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import yaml

from apps_catalog.builder.connection import SETTINGS, VALUE, Connection
from apps_catalog.builder.submit_text import SubmitText
from apps_catalog.masking import masked
from apps_catalog.splicing.outline import Entry
from slipway.form.model import Field

_WORD = re.compile(r"[A-Za-z_]\w*")
_MARK = "\ue000"


@dataclass(frozen=True)
class Found:
    connection: Connection
    entries: Sequence[Entry]


def find_connections(submit: SubmitText, fields: Mapping[str, Field]) -> Iterator[Found]:
    for sets, (_, keys) in SETTINGS.items():
        for entry in submit.entries(("script", *keys)):
            groups = [[entry]]
            if sets == "argument":
                groups = list(_arguments(submit, entry)) if entry.value.kind == "list" else []
            elif sets == "environment":
                groups = [[each] for each in entry.value.entries if each.name]
            for group in groups:
                if connection := _read(submit, fields, sets, group):
                    yield Found(connection, group)


def is_constant(submit: SubmitText, entry: Entry) -> bool:
    written = submit.written(entry.value)
    return masked(written, submit.language) == written and not submit.blocks_around(entry.start)


def _arguments(submit: SubmitText, native: Entry) -> Iterator[list[Entry]]:
    """The items under one condition belong together. Elsewhere, an option and its value do."""
    for blocks, run in groupby(native.value.entries, lambda item: submit.blocks_around(item.start)):
        items = list(run)
        starts = [0] if blocks else [at for at, i in enumerate(items) if i.value.text[:1] == "-"]
        yield from (items[a:b] for a, b in zip(starts, [*starts[1:], None], strict=False))


def _read(
    submit: SubmitText, fields: Mapping[str, Field], sets: str, entries: list[Entry]
) -> Connection | None:
    tested = _tested(submit, fields, entries[0].start)
    given: set[str] = set()
    words = [_words(submit, fields, sets, entry, given) for entry in entries]
    if tested is None or None in words or len(given) > 1:
        return None
    boxes = [name for name in tested if fields[name].widget == "check_box" and name not in given]
    field = next(iter(given), None) or (boxes.pop() if boxes else None)
    if field is None or len(boxes) > 1 or set(tested) - {field, *boxes}:
        return None
    texts = [word.replace(_MARK, VALUE) for word in words if word is not None]
    text = " ".join(map(_shell_word, texts)) if sets == "argument" else texts[0]
    variable = entries[0].name if sets == "environment" else ""
    return Connection(field, sets, text, variable or "", "".join(boxes))


def _shell_word(word: str) -> str:
    bare = word.replace(VALUE, "value")
    return word if shlex.quote(bare) == bare else shlex.quote(word)


def _tested(submit: SubmitText, fields: Mapping[str, Field], position: int) -> list[str] | None:
    """The fields that must be ticked or filled in, if that is all that the conditions ask."""
    names = []
    for block in submit.blocks_around(position):
        for term in (block.condition or "").split(submit.dialect.conjunction):
            name = next((word for word in _WORD.findall(term) if word in fields), None)
            if not name or term not in _phrases(submit, fields[name]):
                return None
            names.append(name)
    return names


def _phrases(submit: SubmitText, field: Field) -> list[str]:
    phrases = [submit.dialect.test(field)]
    if field.widget != "check_box":
        phrases.append(submit.dialect.tests["text"].replace("NAME", field.name))
    return phrases


def _words(
    submit: SubmitText, fields: Collection[str], sets: str, entry: Entry, given: set[str]
) -> str | None:
    """The entry's value with a mark for the field's, whose name is added to `given`."""
    written = submit.written(entry.value)
    phrases = [
        p for kind, p in submit.dialect.values.items() if (kind == "hours") == (sets == "hours")
    ]
    for name in set(_WORD.findall(written)).intersection(fields):
        for phrase in (each.replace("NAME", name) for each in phrases):
            if phrase in written:
                written = written.replace(phrase, _MARK)
                given.add(name)
    if masked(written, submit.language) != written or (sets == "hours" and written != _MARK):
        return None
    try:
        value = yaml.load(written, yaml.CBaseLoader)
    except yaml.YAMLError:
        return None
    if sets == "features" and isinstance(value, list) and len(value) == 1:
        [value] = value
    return value if isinstance(value, str) else None
