"""Lines of a submit file that no field owns, but that make the job match the form.

Each ends in a comment, by which the builder knows it again and writes it anew.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from apps_catalog.builder.connections_read import SUPPORTING, find_connections
from apps_catalog.builder.field_connection import SETTINGS
from apps_catalog.builder.form_state import FormState
from apps_catalog.builder.submit_text import Keys, SubmitText
from apps_catalog.text.yaml_edit.positions import YamlEntry
from slipway.planning.form.built_in import BUILT_IN
from slipway.planning.form.fields import as_number

_SCRIPT = ("script",)
_GPUS = ("script", *SETTINGS["gpus"][1])


@dataclass(frozen=True)
class SupportingLine:
    keys: Keys
    value: str
    reason: str
    condition: str = ""


# A `script:` with nothing under it would drop the hours, the queue and all else that is built in.
KEEPS_SCRIPT = SupportingLine((*_SCRIPT, "<<"), "{}", "keeps what built-in fields set")
_TYPE_NEEDS_GPU = "a GPU type needs a GPU"


def written(submit: SubmitText) -> list[SupportingLine]:
    return [
        SupportingLine(
            keys,
            submit.written(entry.value),
            submit.comment(entry).partition(SUPPORTING)[2],
            "".join(block.condition or "" for block in submit.blocks_around(entry.start)),
        )
        for keys, entry in entries(submit)
    ]


def entries(submit: SubmitText) -> Iterator[tuple[Keys, YamlEntry]]:
    for parent in (_SCRIPT, _GPUS[:-1]):
        for holder in submit.entries(parent):
            for entry in holder.value.entries:
                if entry.name and not entry.value.entries and SUPPORTING in submit.comment(entry):
                    yield (*parent, entry.name), entry


def remove_all(submit: SubmitText) -> None:
    for keys, entry in sorted(entries(submit), key=lambda each: -each[1].start):
        submit.remove(keys[:-1], [entry])


def add(submit: SubmitText, line: SupportingLine) -> None:
    text = f"{line.keys[-1]}: {line.value}  {SUPPORTING}{line.reason}"
    submit.append(line.keys[:-1], [text], line.condition)


def keep_script(submit: SubmitText) -> None:
    held = [entry for script in submit.entries(_SCRIPT) for entry in script.value.entries]
    if held and all(submit.blocks_around(entry.start) for entry in held):
        add(submit, KEEPS_SCRIPT)


def for_gpu_type(submit: SubmitText, form: FormState) -> SupportingLine | None:
    """One GPU, where a type is chosen and nothing gives a count."""
    found = {each.connection.sets: each for each in find_connections(submit, form)}
    kind, count = found.get("gpu_type"), found.get("gpus")
    if not kind or len(submit.entries(_GPUS)) > bool(count):
        return None
    dialect = submit.dialect
    chosen = dict.fromkeys([*kind.conditions, dialect.test(form.fields[kind.connection.field])])
    counted = [each for each in count.conditions if each not in chosen] if count else []
    if count and not counted:
        return None
    tests = [*chosen, dialect.not_all(counted)] if count else list(chosen)
    return SupportingLine(_GPUS, "1", _TYPE_NEEDS_GPU, dialect.conjunction.join(tests))


def has_gpu_for_type(lines: Collection[SupportingLine]) -> bool:
    return any(line.reason == _TYPE_NEEDS_GPU for line in lines)


def can_follow(name: str) -> bool:
    """Whether a line can take back what this built-in field sets."""
    sets = BUILT_IN[name].sets if name in BUILT_IN else None
    return sets is not None and sets[0] == "script" and sets[1] != "native"


def for_built_in(submit: SubmitText, form: FormState, name: str) -> SupportingLine | None:
    """While it is hidden it sets nothing, but a job keeps the default hours as its time limit."""
    keys = BUILT_IN[name].sets if can_follow(name) else None
    if not keys or not form.tests(name) or submit.entries(keys):
        return None
    if any(BUILT_IN[other].sets == keys for other in form.fields.keys() & BUILT_IN.keys() - {name}):
        return None  # the line would take back the other field's value too
    value = "null"
    if keys[-1] == "wall_time":
        value = str(int(as_number(form.fields[name].value) or 1) * 3600)
    return SupportingLine(
        keys, value, _while_hidden(name), submit.dialect.not_all(form.tests(name))
    )


def built_in_follows(lines: Collection[SupportingLine], name: str) -> bool:
    return any(line.reason == _while_hidden(name) for line in lines)


def _while_hidden(name: str) -> str:
    return f"while {name} is hidden"
