"""Finds the values of a form that ask for the cores and the memory that its job needs.

No field is known by its name or its unit: each is tried, and judged by the request that it makes.
"""

import math
import re
from bisect import bisect_left
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from slipway.model.app import App
from slipway.model.form import CHOICE_WIDGETS, NUMBER_WIDGETS, Field
from slipway.model.request import Request
from slipway.planning import run_stages
from slipway.planning.form.fields import as_number
from slipway.planning.stages import Inputs
from slipway.planning.suggestions.changes import FieldChange, changes_between
from slipway.planning.suggestions.judging import is_same_work
from slipway.planning.suggestions.moves import Moves, after_move, keeps_moves
from slipway.planning.suggestions.nearby import other_choices, worth_trying
from slipway.planning.workings import Workings
from slipway.surroundings import Surroundings

_MOST_TRIES = 100
_FRUITLESS_TRIES = 3  # of a list's options, before it is taken to set neither cores nor memory
_MOST_GROWTH = 64
_WORTH_SHRINKING = 0.8
_WITH_UNIT = re.compile(r"([0-9]{1,9})( ?[KMGT]i?B?)?", re.IGNORECASE)


@dataclass(frozen=True)
class Needs:
    cores: int  # with headroom, as is `memory_mb`
    memory_mb: int
    tight_mb: int  # a request for less than this should grow
    may_shrink: bool
    mb_per_core: int  # what a core brings where the command leaves memory to the scheduler


@dataclass(frozen=True)
class RightSize:
    suits: bool  # the form's values need no change
    changes: tuple[FieldChange, ...] = ()
    old: Request | None = None
    new: Request | None = None


def right_size(
    app: App, values: Mapping[str, str], surroundings: Surroundings, session_id: str, needs: Needs
) -> RightSize:
    start = run_stages(Inputs(app, values, surroundings, None, session_id, False))
    old = start.plan.request
    if not (start.plan.launchable and old and (old.nodes or 1) == 1):
        return RightSize(suits=False)
    search = _Search(start, *_wanted(old, needs))
    if (search.cores, search.memory_mb) == (old.cores or 0, old.memory_mb or 0):
        return RightSize(suits=bool(old.cores and old.memory_mb))
    with suppress(_Spent):
        search.run()
    best = search.tried(search.best).plan
    changes = changes_between(start.plan, best, first=[name for name, _ in search.best])
    return RightSize(False, changes, old, best.request)


def _wanted(asked: Request, needs: Needs) -> tuple[int, int]:
    """Cores never grow: that a job kept them all busy does not show that it could use more."""
    cores, memory = asked.cores or 0, asked.memory_mb or 0
    is_too_much = needs.may_shrink and needs.memory_mb <= _WORTH_SHRINKING * memory
    if is_too_much or 0 < memory < needs.tight_mb:
        memory = needs.memory_mb
    if needs.may_shrink:
        for_memory = 0 if memory else math.ceil(needs.memory_mb / needs.mb_per_core)
        cores = min(cores, max(needs.cores, for_memory))
    return cores, memory


class _Spent(Exception):
    """The search has used up its tries."""


class _Search:
    """One field after another, each to the value that comes nearest from above."""

    def __init__(self, start: Workings, cores: int, memory_mb: int) -> None:
        self.cores, self.memory_mb = cores, memory_mb
        self.best: Moves = ()
        self._start = start
        self._trials: dict[Moves, Workings] = {(): start}

    def run(self) -> None:
        names = [field.name for field, _ in worth_trying(self._start.plan)]
        # More cores are a last resort, for an app whose memory comes with them.
        for may_add_cores in (False, True):
            for name in names:
                if self._amounts(self.best) == (self.cores, self.memory_mb):
                    return
                self._improve(name, may_add_cores=may_add_cores)
            if self._is_enough(self.best):
                return

    def tried(self, moves: Moves) -> Workings:
        """As if a user had made these changes on the page, one after the other."""
        if moves not in self._trials:
            if len(self._trials) > _MOST_TRIES:
                raise _Spent
            before = self.tried(moves[:-1]).inputs
            self._trials[moves] = run_stages(after_move(before, *moves[-1]))
        return self._trials[moves]

    def _improve(self, name: str, *, may_add_cores: bool) -> None:
        before, form = self.best, self.tried(self.best).plan.form
        field = form.by_name.get(name) if form else None
        if not field or field.hidden or name in dict(before):
            return
        is_choice = field.widget in CHOICE_WIDGETS
        for value in self._options(field) if is_choice else self._amount(field):
            moves = (*before, (name, value))
            adds_cores = self._amounts(moves)[0] > self._amounts(before)[0]
            is_better = self._distance(moves) < self._distance(self.best)
            if is_better and self._is_sound(moves) and (may_add_cores or not adds_cores):
                self.best = moves

    def _options(self, field: Field) -> list[str]:
        values = other_choices(field.name, self.tried(self.best))
        is_sizing = any(self._resizes(field.name, each) for each in values[:_FRUITLESS_TRIES])
        return values if is_sizing else []

    def _amount(self, field: Field) -> list[str]:
        """The least that is enough, or else the most that the field takes."""
        if not (scale := _scale(field)):
            return []
        value_at, here, last = scale
        if not self._resizes(field.name, value_at(here // 2 if here else last)):
            return []

        def is_enough(step: int) -> bool:
            return self._is_enough((*self.best, (field.name, value_at(step))))

        steps = range(here if self._is_enough(self.best) else last)
        return [value_at(bisect_left(steps, True, key=is_enough))]

    def _resizes(self, name: str, value: str) -> bool:
        moves = (*self.best, (name, value))
        return self._amounts(moves) != self._amounts(self.best) and self._keeps_the_rest(moves)

    def _amounts(self, moves: Moves) -> tuple[int, int]:
        request = self.tried(moves).plan.request or Request()
        return request.cores or 0, request.memory_mb or 0

    def _is_enough(self, moves: Moves) -> bool:
        return self._distance(moves)[:2] == (0, 0)

    def _distance(self, moves: Moves) -> tuple[int, ...]:
        """Too little of either is worse than any excess."""
        cores, memory = self._amounts(moves)
        return max(0, self.cores - cores), max(0, self.memory_mb - memory), cores, memory

    def _keeps_the_rest(self, moves: Moves) -> bool:
        old, new = (
            (plan.cluster, plan.request and replace(plan.request, cores=None, memory_mb=None))
            for plan in (self._start.plan, self.tried(moves).plan)
        )
        return old == new

    def _is_sound(self, moves: Moves) -> bool:
        trial = self.tried(moves)
        verdict = trial.plan.verdict
        return bool(
            self._keeps_the_rest(moves)
            and keeps_moves(trial.plan, moves)
            and not (verdict and verdict.outlook == "never")
            and is_same_work(self._start, trial)
        )


def _scale(field: Field) -> tuple[Callable[[int], str], int, int] | None:
    """The value at each step of a field, the step that it is at, and its last.

    Zero is not among them, since it often means all there is.
    """
    unit = ""
    if field.widget in NUMBER_WIDGETS:
        number = as_number(field.value)
    elif field.widget == "text_field" and (found := _WITH_UNIT.fullmatch(field.value)):
        number, unit = int(found[1]), found[2] or ""
    else:
        return None
    if not (number and 0 < number < 10**12):
        return None
    step = field.step or (1 if number == int(number) else 0.5)
    least = field.min if field.min and field.min > 0 else step
    most = min(field.max or math.inf, _MOST_GROWTH * number)
    if not (step > 0 and least <= number <= most and most / step < 10**12):
        return None
    here, last = (math.floor((each - least) / step + 1e-9) for each in (number, most))
    return (lambda count: f"{least + count * step:.12g}{unit}"), here, last
