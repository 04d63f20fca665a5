"""A field's own list of options, edited as lines: `Label | value`, or one word for both."""

from collections.abc import Sequence
from typing import Any

from apps_catalog.builder import AppText
from apps_catalog.builder.visibility import written_rules
from apps_catalog.studio.edits.edit import Edit
from apps_catalog.versions.field_rows import plain_option
from slipway.planning.form.directives import spelling

_Options = Sequence[Sequence[str]]


def set_options(edit: Edit) -> None:
    """The default stays with its option, wherever that moves and however it is reworded.

    The page sends the options and the default as they were when the typing began, so a line that
    is cut and then pasted is still the default.
    """
    name = edit["field"]
    with edit.confirming("Save these options?") as (app, effects):
        written, field = app.form.options(name), app.form.field(name)
        stored = [plain_option(each)[:2] for each in written]
        options = read_options(edit["value"], written)
        earlier, default = stored, field.value
        if "earlier" in edit.post:
            earlier, default = read_options(edit["earlier"], written), edit["default"]
        app.set_options(name, options)
        effects += _named_by_rules(app, name, stored, options)
        if field.multiple or default not in [value for _, value in earlier]:
            return
        wanted = _successor(default, earlier, options)
        if wanted is None or app.form.field(name).value != wanted or "value" in field.attributes:
            set_default(app, name, wanted)
        if (now := app.form.field(name).value) != default:
            edit.note = f"The default is now {now or 'blank'}, in place of {default or 'blank'}."


def set_default(app: AppText, name: str, value: object) -> None:
    """OOD's other spellings of a default would win over it, so they go."""
    for key in {"checked", "selected"}.intersection(app.form.field(name).attributes):
        app.form.set_attribute(name, key, None)
    app.set_attribute(name, "value", value)


def _successor(value: str, before: _Options, after: _Options) -> str | None:
    """The option of the same value, or else a new one with its label or on its line."""
    old_values = [each for _, each in before]
    if value in [each for _, each in after]:
        return value
    line = old_values.index(value)
    likely = [each for label, each in after if label == before[line][0]]
    likely += [after[line][1]] if len(after) == len(before) else []
    return next((each for each in likely if each not in old_values), None)


def _named_by_rules(app: AppText, name: str, before: _Options, after: _Options) -> list[str]:
    gone = {value for _, value in before} - {value for _, value in after}
    rules = dict.fromkeys((each.source, each.words) for each in written_rules(app.form))
    return [
        f"The rule {words} of {source} names {value}, which is then no option."
        for value in sorted(gone)
        for source, words in rules
        if words.endswith(f"-for-{spelling(name)}-{spelling(value)}")
    ]


def options_as_text(options: Sequence[Any]) -> str:
    return "\n".join(_line(*plain_option(each)) for each in options)


def read_options(text: str, options: Sequence[Any]) -> list[list[str]]:
    """A line that was not touched keeps its option, even one that holds a bar or spaces."""
    known = {_line(*option): option[:2] for option in map(plain_option, options)}
    return [known.get(line) or _option(line) for line in text.splitlines() if line.strip()]


def _line(label: str, value: str, rules: object) -> str:
    # With both written out, changing one of them keeps the option's rules.
    line = label if label == value and label.strip() and not rules else f"{label} | {value}"
    return " ".join(line.splitlines())


def _option(line: str) -> list[str]:
    label, bar, value = line.partition("|")
    return [label.strip(), (value if bar else label).strip()]
