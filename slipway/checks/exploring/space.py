"""The sets of values that a user can post with a form."""

import itertools
import math
from collections.abc import Collection, Iterator, Mapping

from slipway.checks.exploring.candidates import SAMPLES, Candidate, Special, candidates, limit_value
from slipway.checks.exploring.pairs import covering_pairs
from slipway.model.app import App
from slipway.model.form import Field
from slipway.planning.form.definition import Definition
from slipway.planning.form.dynamics import apply_rules
from slipway.planning.form.validation import validate
from slipway.planning.review.rules.forms.site_attribute import site_fields
from slipway.render.outline import Branch

Values = dict[str, str]
_MOST_FOR_ALL = 512
_MOST_FOR_ONE_BRANCH = 128


class Space:
    def __init__(self, app: App, definition: Definition, branches: Collection[Branch]) -> None:
        self._definition = definition
        dynamic = {effect.target for _, effect in definition.directives.all_effects()}
        dynamic |= set(definition.directives.conditions)
        form = definition.form
        self.choices: dict[str, list[Candidate]] = {}
        of_the_site = {field.name for field in site_fields(definition)}
        for field in form.fields:
            numbers = [n for each in branches if field.name in each.fields for n in each.numbers]
            found = candidates(field, app, field.name in dynamic, numbers)
            # At the site these have options or limits, and are never blank.
            if field.widget == "select" and not field.options and not field.fixed:
                found = [Special.SAMPLE]
            elif field.name in of_the_site or (field.open_ended and not field.options):
                found = [each for each in found if each is Special.SAMPLE]
            if found and not (field.name == form.cluster_field and len(form.clusters) > 1):
                self.choices[field.name] = found
        self._base: Values = (
            {form.cluster_field: definition.cluster or ""} if len(form.clusters) > 1 else {}
        )
        self.made_up = {name for name, found in self.choices.items() if Special.SAMPLE in found}
        self._fields_of_branches = dict.fromkeys(
            tuple(sorted(self.choices.keys() & each.fields)) for each in branches
        )
        self.sample = SAMPLES[0]
        self.size = math.prod(map(len, self.choices.values()))

    @property
    def is_small(self) -> bool:
        return self.size <= _MOST_FOR_ALL

    def least(self) -> Values:
        """The defaults, with only what is required filled in."""
        return self._possible({name: found[0] for name, found in self.choices.items()})

    def __iter__(self) -> Iterator[Values]:
        """Every combination of a small form; for a large one, every pair of values."""
        seen = set()
        for values in itertools.chain([self.least()], map(self._possible, self._rows())):
            if (key := frozenset(values.items())) not in seen:
                seen.add(key)
                yield values

    def allows(self, values: Values) -> bool:
        fields = apply_rules(self._definition, values)
        return not any(self._refuses(field) for field in fields if field.name in values)

    def _rows(self) -> Iterator[Mapping[str, Candidate]]:
        if not self.is_small:
            pairs = covering_pairs(self.choices, self._possible_part)
            return itertools.chain(pairs, self._rows_for_branches())
        return self._combinations(self.choices)

    def _rows_for_branches(self) -> Iterator[Mapping[str, Candidate]]:
        """Pairs can miss a condition on three fields or more, so those get every combination."""
        untouched = {name: found[0] for name, found in self.choices.items()}
        for names in self._fields_of_branches:
            size = math.prod(len(self.choices[name]) for name in names)
            if len(names) > 2 and size <= _MOST_FOR_ONE_BRANCH:
                yield from (untouched | row for row in self._combinations(names))

    def _combinations(self, names: Collection[str]) -> Iterator[dict[str, Candidate]]:
        rows = itertools.product(*(self.choices[name] for name in names))
        return (dict(zip(names, row, strict=True)) for row in rows)

    def _refuses(self, field: Field) -> bool:
        """Made-up text counts as valid, even where it does not match the field's pattern."""
        return not (field.name in self.made_up and field.value in SAMPLES) and bool(validate(field))

    def _possible_part(self, row: Mapping[str, Candidate]) -> dict[str, Candidate]:
        values = self._possible(row)
        return {
            name: each for name, each in row.items() if name in values or each is Special.UNTOUCHED
        }

    def _possible(self, row: Mapping[str, Candidate]) -> Values:
        """The row without what the dynamic rules hide or forbid."""
        values = self._base | {name: each for name, each in row.items() if isinstance(each, str)}
        values |= {name: self.sample for name, each in row.items() if each is Special.SAMPLE}
        limits = {n: each for n, each in row.items() if each in (Special.LOWEST, Special.HIGHEST)}
        dropped: set[str] = set()
        while True:
            fields = {each.name: each for each in apply_rules(self._definition, values)}
            at_limits = {
                name: limit_value(fields[name], which)
                for name, which in limits.items()
                if name not in dropped and isinstance(which, Special)
            }
            if any(values.get(name) != value for name, value in at_limits.items()):
                values |= at_limits
                continue
            refused = {
                name
                for name in values.keys() - self._base
                if fields[name].hidden or self._refuses(fields[name])
            }
            if not refused:
                return values
            dropped |= refused
            values = {name: value for name, value in values.items() if name not in refused}
