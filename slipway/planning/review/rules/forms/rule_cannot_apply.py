import re
from collections.abc import Iterator

from slipway.model.app import App
from slipway.model.diagnostics import Diagnostic, Origin, Replacement, nearest
from slipway.model.form import Field, Option
from slipway.model.rule import Rule
from slipway.planning.form.definition import Definition
from slipway.planning.form.directives import Effect, OptionCondition, spelling
from slipway.planning.form.fields import as_number
from slipway.planning.review.reviewed import options_can_vary, possible_values

_FORM = """\
attributes:
  node_type:
    widget: select
    options: [std, [GPU, gpu, data-set-toolkit: %s]]
  toolkit: {widget: select, options: [none, cuda], display: true}
form: [node_type, toolkit]
"""
RULE = Rule(
    "rule-cannot-apply",
    "A `data-…` rule names a field, but with a value that the field never has, a limit that "
    "leaves it no value, or a misspelt verb.",
    bad={"form.yml": _FORM % "cuda12"},
    good={"form.yml": _FORM % "cuda"},
)
_VERBS = ("hide", "show", "set", "min", "max", "label", "help")
_MEANT = {"hidden": "hide", "minimum": "min", "maximum": "max", "value": "set", "default": "set"}


def find(app: App, definition: Definition) -> Iterator[Diagnostic]:
    form, directives = definition.form, definition.directives
    if form.scripts:
        return  # the app's own script may give the rules another meaning
    fields = form.by_name
    settled = {
        name: field
        for name, field in fields.items()
        if name != "cluster" and not app.sub_apps and not options_can_vary(app, form, field)
    }
    for field in form.fields:
        for at, option in enumerate(field.options):
            effects = directives.effects.get(field.name, {}).get(at, [])
            for effect in (each for each in effects if each.target in settled):
                yield from _effect(effect, effects, settled[effect.target], option.origin)
            for condition in directives.conditions.get(field.name, {}).get(at, []):
                if condition.field in settled:
                    yield from _condition(condition, settled[condition.field], option.origin)
            yield from _verbs(option, fields)


def _effect(
    effect: Effect, beside: list[Effect], target: Field, origin: Origin
) -> Iterator[Diagnostic]:
    on_target = {each.kind for each in beside if each.target == target.name}
    overriding = {"hide", "min", "max"} - {effect.kind}
    values = [option.value for option in target.options]
    if effect.kind == "set" and possible_values(target) and values and "hide" not in on_target:
        if effect.argument not in values:
            message = (
                f'This sets {target.name} to "{effect.argument}", which is none of its options.'
            )
            yield RULE.at(origin, "warning", message, _offer(effect.argument, values))
    elif effect.kind in ("min", "max") and not on_target & overriding:
        limits = {"min": target.min, "max": target.max, effect.kind: as_number(effect.argument)}
        lowest, highest = limits["min"], limits["max"]
        if lowest is not None and highest is not None and lowest > highest:
            message = (
                f"With this option {target.name} has a min of {lowest} and a max of {highest}."
            )
            yield RULE.at(origin, "warning", message, "Set both limits on this option.")


def _condition(condition: OptionCondition, other: Field, origin: Origin) -> Iterator[Diagnostic]:
    values = [spelling(value) for value in possible_values(other)]
    labels = {spelling(option.label): spelling(option.value) for option in other.options}
    for named in sorted(condition.spellings - set(values)):
        # A value that resembles none of the field's is left from a removed option, and is harmless.
        alike = [value for value in values if re.sub(r"\D", "", value) == re.sub(r"\D", "", named)]
        meant = labels.get(named) or nearest(named, alike)
        if meant and meant not in condition.spellings:
            message = f'This rule waits for {other.name} to be "{named}", which it never is.'
            yield RULE.at(origin, "warning", message, f'Did you mean "{meant}"?')


def _verbs(option: Option, fields: dict[str, Field]) -> Iterator[Diagnostic]:
    for key in option.attributes:
        verb, _, rest = spelling(key).removeprefix("data-").partition("-")
        if verb in _VERBS or rest.replace("-", "_") not in fields:
            continue
        if meant := _MEANT.get(verb) or nearest(verb, _VERBS):
            new = f"data-{meant}-{rest}"
            message = f"{key} is no dynamic rule, so it does nothing."
            yield RULE.at(option.origin, "warning", message, f"Write: {new}", Replacement(key, new))


def _offer(wanted: str, values: list[str]) -> str:
    near = nearest(wanted, values[:200])
    return f'Did you mean "{near}"?' if near else f"Its values are: {', '.join(values[:8])}."
