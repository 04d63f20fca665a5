"""Applies a form's dynamic rules to its values, so the page, command line and launch agree."""

import dataclasses
import re
from collections.abc import Iterator, Mapping
from typing import Any

from slipway.model.form import Field
from slipway.planning.form.definition import Definition
from slipway.planning.form.directives import Effect, OptionCondition, spelling
from slipway.planning.form.fields import as_number


def apply_rules(definition: Definition, given: Mapping[str, str]) -> tuple[Field, ...]:
    """Given values stand. The other fields take their defaults, then follow the rules."""
    state = _Evaluation(definition, given)
    state.settle()
    changes = state.changes()
    return tuple(
        dataclasses.replace(each, **changes[each.name]) if changes[each.name] else each
        for each in definition.form.fields
    )


def active_effects(
    definition: Definition, values: Mapping[str, str]
) -> Iterator[tuple[str, Effect]]:
    """The rules that these values switch on, each with the name of the field that has it."""
    return _Evaluation(definition, values).effects()


class _Evaluation:
    def __init__(self, definition: Definition, given: Mapping[str, str]) -> None:
        self._fields = definition.form.by_name
        self._directives = definition.directives
        self._given = given
        self._values = {**definition.form.context, **given}

    def settle(self) -> None:
        """One rule can trigger the next. Rules that undo each other stop after a few rounds."""
        defaults = dict(self._values)
        for _ in range(len(self._directives.effects) + len(self._directives.conditions) + 1):
            wanted = dict(defaults)
            for _, effect in self.effects():
                if effect.kind == "set" and self._follows_rules(effect.target):
                    wanted[effect.target] = _as_value(self._fields[effect.target], effect.argument)
            for name in filter(self._follows_rules, self._directives.conditions):
                wanted[name] = self._still_offered(self._fields[name], wanted[name])
            if wanted == self._values:
                return
            self._values = wanted

    def effects(self) -> Iterator[tuple[str, Effect]]:
        for name, by_option in self._directives.effects.items():
            for position in self._chosen(self._fields[name], by_option):
                for effect in by_option[position]:
                    other = effect.only_if
                    if not other or spelling(self._values[other[0]]) == other[1]:
                        yield name, effect

    def changes(self) -> dict[str, dict[str, Any]]:
        changes: dict[str, dict[str, Any]] = {name: {} for name in self._fields}
        hidden_by_rule = set()
        for _, effect in self.effects():
            change = changes[effect.target]
            if effect.kind in ("hide", "show"):
                if (effect.argument.lower() == "true") == (effect.kind == "hide"):
                    hidden_by_rule.add(effect.target)
                change["hidden"] = effect.target in hidden_by_rule
            elif effect.kind in ("min", "max"):
                if (limit := as_number(effect.argument)) is not None:
                    change[effect.kind] = limit
            elif effect.kind != "set":
                change[effect.kind] = effect.argument
        for name in self._directives.conditions:
            changes[name]["options"] = tuple(
                option if self._is_offered(name, at) else dataclasses.replace(option, hidden=True)
                for at, option in enumerate(self._fields[name].options)
            )
        for name, change in changes.items():
            value = self._values[name]
            if self._follows_rules(name) and change:
                value = clamped(value, change.get("min"), change.get("max"))
            if value != self._fields[name].value:
                change["value"] = value
        return changes

    def _follows_rules(self, name: str) -> bool:
        return name not in self._given and not self._fields[name].fixed

    def _chosen(self, field: Field, by_option: Mapping[int, object]) -> list[int]:
        value = self._values[field.name]
        if field.widget == "check_box":
            positions = [int(value == field.checked_value)]
        else:
            wanted = value.splitlines() if field.multiple else [value]
            positions = [at for at, option in enumerate(field.options) if option.value in wanted]
            # Apps repeat a value with other rules for each cluster, and offer one at a time.
            offered = [at for at in positions if self._is_offered(field.name, at)] or positions
            positions = offered if field.multiple else offered[:1]
        return [at for at in positions if at in by_option]

    def _is_offered(self, name: str, position: int) -> bool:
        field = self._fields[name]
        conditions = self._directives.conditions.get(name, {}).get(position, ())
        return not field.options[position].hidden and all(
            holds(each, self._values[each.field], field) for each in conditions
        )

    def _still_offered(self, field: Field, value: str) -> str:
        offered = [
            option.value
            for at, option in enumerate(field.options)
            if self._is_offered(field.name, at)
        ]
        if field.multiple:
            return "\n".join(each for each in value.splitlines() if each in offered)
        if value in offered or (not value and field.widget == "radio_button"):
            return value
        return next(iter(offered), "")


def holds(condition: OptionCondition, value: str, narrowed: Field) -> bool:
    """Whether this value of the condition's field lets `narrowed` offer an option."""
    # A job may name several queues, and then has the hardware of any of them.
    parts = re.split("[,\n]", value) if narrowed.open_ended else [value]
    return any(spelling(part) in condition.spellings for part in parts) == condition.is_exclusive


def clamped(value: str, lowest: float | None, highest: float | None) -> str:
    number = as_number(value)
    if number is not None and highest is not None and number > highest:
        return str(highest)
    if number is not None and lowest is not None and number < lowest:
        return str(lowest)
    return value


def _as_value(field: Field, argument: str) -> str:
    if field.widget == "check_box":
        is_ticked = argument in (field.checked_value, "true")
        return field.checked_value if is_ticked else field.unchecked_value
    return argument
