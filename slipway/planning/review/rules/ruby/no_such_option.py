import json
from collections.abc import Iterator

from slipway.model.app import language_of
from slipway.model.diagnostics import Diagnostic, Severity, nearest
from slipway.model.form import Field
from slipway.model.rule import Rule
from slipway.planning.review.reviewed import (
    EQUALITIES,
    Reviewed,
    options_can_vary,
    outcome,
    possible_values,
)
from slipway.render.outline import NameUse

_SUBMIT = 'script:\n  gpus_per_node: <%= kind == "{}" ? 2 : 1 %>\n'
RULE = Rule(
    "no-such-option",
    "A field is compared with a value that none of its options has, so one branch never runs. "
    "Often the option's label was written in place of its value.",
    bad={
        "form.yml": "attributes:\n  kind:\n    widget: select\n"
        '    options: [["Any node", "any"], ["GPU node", "accel"]]\nform: [kind]\n',
        "submit.yml.erb": _SUBMIT.format("GPU node"),
    },
    good={"submit.yml.erb": _SUBMIT.format("accel")},
)
_MOST_SHOWN = 8


def find(template: Reviewed) -> Iterator[Diagnostic]:
    is_jinja = language_of(template.file) == "jinja"
    for use, field in template.uses("operation"):
        text, values = use.literal, possible_values(field)
        if use.operator not in EQUALITIES or not isinstance(text, str) or not text.strip():
            continue
        if not values or text in values or use.is_symbol or field.name == "cluster":
            continue
        if not (is_jinja and field.widget == "check_box") and (
            found := _judge(template, use, field)
        ):
            yield found


def _judge(template: Reviewed, use: NameUse, field: Field) -> Diagnostic | None:
    text, values = str(use.literal), possible_values(field)
    labelled = next((o.value for o in field.options if o.label.lower() == text.lower()), None)
    meant = labelled or next((value for value in values if value.lower() == text.lower()), None)
    alternatives = template.alternatives(use)
    if meant in alternatives or (not meant and _may_be_offered(template, text, field)):
        return None
    # The branch can still run if the line also compares the field with a value that it has.
    severity: Severity = "note" if not meant and set(alternatives) & set(values) else "warning"
    message = f"{use.name} is never {json.dumps(text, ensure_ascii=False)}"
    message += f", so {outcome(use)}." if severity == "warning" else "."
    shown = ", ".join(f'"{value}"' for value in values[:_MOST_SHOWN])
    fix = f"Its values are {shown}{' and more' if len(values) > _MOST_SHOWN else ''}."
    compared = {each.literal for each in template.outline.uses if each.name == use.name}
    # Values that differ in their digits are other versions or sizes, not misspellings.
    alike = (each for each in values if each not in compared and _digits(each) == _digits(text))
    meant = meant or nearest(text, alike)
    if not meant:
        return RULE.at(template.origin(use), severity, message, fix)
    hint = "That is the option's label; its value is" if labelled else "The nearest value is"
    spellings = [use.literal_code, f'"{text}"', f"'{text}'"]
    new = json.dumps(meant, ensure_ascii=False)
    quoted = (old for old in spellings if old != text)  # an item of %w[] has no quotes
    cure = next(filter(None, (template.replacement(use, old, new) for old in quoted)), None)
    return RULE.at(template.origin(use), severity, message, f'{hint} "{meant}".', cure)


def _digits(text: str) -> list[str]:
    return [character for character in text if character.isdigit()]


def _may_be_offered(template: Reviewed, text: str, field: Field) -> bool:
    """Whether a generated form or a sub-app may offer it to someone else."""
    app, form = template.app, template.form
    if app.sub_apps or options_can_vary(app, form, field):
        return True
    return bool(language_of(form.file)) and text in app.text(form.file)
