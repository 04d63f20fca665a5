"""Reading connections back from a submit template. What they cannot express is left alone."""

import re
import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import yaml

from apps_catalog.builder.field_connection import SETTINGS, VALUE, FieldConnection
from apps_catalog.builder.form_state import FormState
from apps_catalog.builder.submit_text import Block, SubmitText
from apps_catalog.text.blanked_code import blanked
from apps_catalog.text.yaml_edit.positions import YamlEntry
from slipway.model.form import Field

# The comments by which the builder knows its own lines again.
FOLLOWS = "  # only while its field is shown"
EXEMPT = "  # even while its field is hidden"
SUPPORTING = "# from the builder: "

_WORD = re.compile(r"[A-Za-z_]\w*")
_MARK = "\ue000"


@dataclass(frozen=True)
class WrittenConnection:
    connection: FieldConnection
    entries: Sequence[YamlEntry]
    tests: Sequence[str]  # its conditions, apart from the guard
    guard: Block | None  # the condition that stands for its field's rules
    is_exempt: bool  # the author said that it holds while the field is hidden
    is_stale: bool  # the rules were changed as text, so the guard no longer matches them

    @property
    def conditions(self) -> list[str]:
        return [*self.tests, *filter(None, [self.guard.condition if self.guard else None])]


def find_connections(submit: SubmitText, form: FormState) -> Iterator[WrittenConnection]:
    for sets, (_, keys) in SETTINGS.items():
        for entry in submit.entries(("script", *keys)):
            groups = [[entry]]
            if sets == "argument":
                groups = list(_arguments(submit, entry)) if entry.value.kind == "list" else []
            elif sets == "environment":
                groups = [[each] for each in entry.value.entries if each.name]
            for group in groups:
                if found := _read(submit, form, sets, group):
                    yield found


def guard_for(submit: SubmitText, form: FormState, name: str, tests: Collection[str]) -> str:
    """What the field's rules ask besides these tests."""
    return submit.dialect.conjunction.join(each for each in form.tests(name) if each not in tests)


def is_constant(submit: SubmitText, entry: YamlEntry) -> bool:
    written = submit.written(entry.value)
    return blanked(written, submit.language) == written and not submit.blocks_around(entry.start)


def _arguments(submit: SubmitText, native: YamlEntry) -> Iterator[list[YamlEntry]]:
    """The items under one condition belong together. Elsewhere, an option and its value do."""
    for blocks, run in groupby(native.value.entries, lambda item: submit.blocks_around(item.start)):
        items = list(run)
        starts = [0] if blocks else [at for at, i in enumerate(items) if i.value.text[:1] == "-"]
        yield from (items[a:b] for a, b in zip(starts, [*starts[1:], None], strict=False))


def _read(
    submit: SubmitText, form: FormState, sets: str, entries: list[YamlEntry]
) -> WrittenConnection | None:
    fields, comment = form.fields, submit.comment(entries[-1])
    blocks = submit.blocks_around(entries[0].start)
    if SUPPORTING in comment or blocks != submit.blocks_around(entries[-1].end - 1):
        return None
    is_guarded = FOLLOWS in comment and blocks and blocks[-1].condition
    guard = blocks.pop() if is_guarded and submit.fills(blocks[-1], entries) else None
    conjunction = submit.dialect.conjunction
    tests = [test for block in blocks for test in (block.condition or "").split(conjunction)]
    tested = _tested(submit, fields, tests)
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
    wanted, is_exempt = guard_for(submit, form, field, tests), EXEMPT in comment
    while_hidden = is_exempt or bool(wanted and not guard)
    connection = FieldConnection(field, sets, text, variable or "", "".join(boxes), while_hidden)
    is_stale = guard is not None and guard.condition != wanted
    return WrittenConnection(connection, entries, tests, guard, is_exempt, is_stale)


def _shell_word(word: str) -> str:
    bare = word.replace(VALUE, "value")
    return word if shlex.quote(bare) == bare else shlex.quote(word)


def _tested(submit: SubmitText, fields: Mapping[str, Field], tests: list[str]) -> list[str] | None:
    """The fields that must be ticked or filled in, if that is all that the conditions ask."""
    names = []
    for test in tests:
        name = next((word for word in _WORD.findall(test) if word in fields), None)
        if not name or test not in _phrases(submit, fields[name]):
            return None
        names.append(name)
    return names


def _phrases(submit: SubmitText, field: Field) -> list[str]:
    phrases = [submit.dialect.test(field)]
    if field.widget != "check_box":
        phrases.append(submit.dialect.tests["text"].replace("NAME", field.name))
    return phrases


def _words(
    submit: SubmitText, fields: Collection[str], sets: str, entry: YamlEntry, given: set[str]
) -> str | None:
    """The entry's value with a mark for the field's, whose name is added to `given`."""
    written = submit.written(entry.value)
    if "\n" in written:
        return None
    phrases = [
        p for kind, p in submit.dialect.values.items() if (kind == "hours") == (sets == "hours")
    ]
    for name in set(_WORD.findall(written)).intersection(fields):
        for phrase in (each.replace("NAME", name) for each in phrases):
            if phrase in written:
                written = written.replace(phrase, _MARK)
                given.add(name)
    if blanked(written, submit.language) != written or (sets == "hours" and written != _MARK):
        return None
    try:
        value = yaml.load(written, yaml.CBaseLoader)
    except yaml.YAMLError:
        return None
    if sets == "features" and isinstance(value, list) and len(value) == 1:
        [value] = value
    return value if isinstance(value, str) else None
