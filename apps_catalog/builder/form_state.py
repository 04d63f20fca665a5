"""When a field is on the page, as a condition that a template can test."""

from collections.abc import Mapping
from dataclasses import dataclass

from apps_catalog.builder.dialects import Dialect
from apps_catalog.builder.form_text import FormText
from slipway.model.form import Field
from slipway.planning.form.directives import Effect, read_directives, spelling
from slipway.render.yaml.document import Node

_Trigger = list[tuple[Field, str]]  # the values that together switch a rule on


@dataclass(frozen=True)
class FormState:
    """A form's fields and rules at one moment, in one template language."""

    fields: Mapping[str, Field]
    shown_if: Mapping[str, list[str]]  # the tests that must all hold, for fields that have any
    set_by_rule: frozenset[str]  # hiding such a field is OOD's way to choose for the user

    def tests(self, name: str) -> list[str]:
        return self.shown_if.get(name, [])


def read_state(form: FormText, dialect: Dialect) -> FormState:
    fields = form.fields()
    nodes = {name.lower(): Node.of(form.get(form.attributes_path(name))) for name in form.names()}
    showing: dict[str, list[_Trigger]] = {}
    hiding: dict[str, list[_Trigger]] = {}
    set_by_rule = set()
    for source, by_option in read_directives(fields.values(), nodes).effects.items():
        if "options_from" in fields[source].attributes:  # which replaces the written options
            continue
        for position, effects in by_option.items():
            for effect in effects:
                if effect.kind == "set":
                    set_by_rule.add(effect.target)
                elif effect.kind in ("show", "hide"):
                    hides = (effect.argument.lower() == "true") == (effect.kind == "hide")
                    trigger = _trigger(fields, fields[source], position, effect)
                    (hiding if hides else showing).setdefault(effect.target, []).append(trigger)
    shown_if = {
        name: _tests(
            dialect, showing.get(name, []) if fields[name].hidden else [], hiding.get(name, [])
        )
        for name in showing | hiding
    }
    return FormState(fields, shown_if, frozenset(set_by_rule))


def _trigger(fields: Mapping[str, Field], source: Field, position: int, effect: Effect) -> _Trigger:
    trigger = [(source, _values(source)[position])]
    if effect.only_if:
        other, spelt = fields[effect.only_if[0]], effect.only_if[1]
        trigger.append((other, next((x for x in _values(other) if spelling(x) == spelt), spelt)))
    return trigger


def _values(field: Field) -> list[str]:
    if field.widget == "check_box":
        return [field.unchecked_value, field.checked_value]
    return [option.value for option in field.options]


def _tests(dialect: Dialect, showing: list[_Trigger], hiding: list[_Trigger]) -> list[str]:
    """One rule that shows it must be on, and every rule that hides it off."""
    one_shows = dialect.any_of(
        dialect.conjunction.join(dialect.has(*each) for each in trigger) for trigger in showing
    )
    none_hides = (dialect.any_of(dialect.lacks(*each) for each in trigger) for trigger in hiding)
    return list(dict.fromkeys(filter(None, [one_shows, *none_hides])))
