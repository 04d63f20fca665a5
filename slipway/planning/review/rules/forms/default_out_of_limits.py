from collections.abc import Iterator

from slipway.model.diagnostics import Diagnostic
from slipway.model.form import CHOICE_WIDGETS, CLUSTER_LIST, NUMBER_WIDGETS, Field
from slipway.model.rule import Rule
from slipway.planning.form.definition import Definition
from slipway.planning.form.fields import as_number
from slipway.render.yaml.document import Node

_FORM = "attributes:\n  bc_num_hours: {value: %d, max: 24}\nform: [bc_num_hours]\n"
RULE = Rule(
    "default-out-of-limits",
    "A field starts with a value that it would refuse, or with one that none of its options has.",
    bad={"form.yml": _FORM % 48},
    good={"form.yml": _FORM % 24},
)


def find(definition: Definition) -> Iterator[Diagnostic]:
    steered = {effect.target for _, effect in definition.directives.all_effects()}
    for field in definition.form.fields:
        said = definition.nodes[field.name].get("value")
        if field.fixed or field.name in steered or not said.text:
            continue
        if field.widget in NUMBER_WIDGETS and (problem := _out_of_range(field)):
            message = f"{field.name} starts at {field.value}, {problem}."
            yield RULE.at(said.origin, "warning", message, "Change the default or the limit.")
        elif field.widget in CHOICE_WIDGETS and field.name not in ("cluster", CLUSTER_LIST):
            yield from _not_offered(field, said)


def _out_of_range(field: Field) -> str | None:
    number = as_number(field.value)
    if number is None:
        return "which is no number"
    if field.min is not None and number < field.min:
        return f"below its min of {field.min}"
    return f"above its max of {field.max}" if field.max is not None and number > field.max else None


def _not_offered(field: Field, said: Node) -> Iterator[Diagnostic]:
    if field.open_ended or field.multiple or any(o.value == said.text for o in field.options):
        return
    meant = next((option.value for option in field.options if option.label == said.text), None)
    if meant != field.value and field.options:
        yield RULE.at(
            said.origin,
            "warning",
            f'{field.name} has no option with the value "{said.text}", '
            f'so it starts at "{field.value}".',
            f'That is a label. Write: value: "{meant}"' if meant else "Give an option's value.",
        )
