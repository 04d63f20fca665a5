"""Finds values near a form's own with which its job starts sooner, or can run at all."""

import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations

from slipway.model.app import App
from slipway.model.request import Verdict
from slipway.plan import Plan
from slipway.planning import run_stages
from slipway.planning.stages import Inputs
from slipway.planning.suggestions.changes import FieldChange, changes_between, headline
from slipway.planning.suggestions.judging import Gain, gain, is_same_work, share_kept
from slipway.planning.suggestions.moves import Moves, after_move, keeps_moves
from slipway.planning.suggestions.nearby import lower_amounts, other_choices, worth_trying
from slipway.planning.workings import Workings
from slipway.surroundings import Surroundings

MOST_SUGGESTIONS = 3
_LEAST_SHARE = 0.25  # of each piece of hardware, where the job would run if it only waited
_FRUITLESS_TRIES = 3  # of a field that the command does not name, before it is left alone


@dataclass(frozen=True)
class Suggestion:
    title: str  # "4 hours instead of 8"
    changes: tuple[FieldChange, ...]  # every field that differs, those that a rule has set too
    plan: Plan
    verdict: Verdict
    gain: Gain

    @property
    def values(self) -> dict[str, str]:
        return {each.name: each.value for each in self.changes}


def can_be_sooner(verdict: Verdict | None) -> bool:
    """Where it is not checked, nothing can be said to be better."""
    return verdict is not None and verdict.outlook in ("waits", "never")


def suggest(
    app: App,
    values: Mapping[str, str],
    surroundings: Surroundings,
    *,
    session_id: str,
    held: bool = False,
    to_beat: Verdict | None = None,
    closed: Collection[str] = (),
    tries: int = 100,
    seconds: float = 1.5,
) -> list[Suggestion]:
    """The best first. There are none unless the job is known to wait, or never to run.

    `to_beat` is the verdict on a job that is already queued, and `closed` names clusters that take
    no launches. The search ends with what it has after so many `tries` or `seconds`.
    """
    deadline = time.monotonic() + seconds
    start = run_stages(Inputs(app, values, surroundings, None, session_id, False, held))
    verdict = to_beat or start.plan.verdict
    if not (verdict and can_be_sooner(verdict) and start.plan.launchable):
        return []
    search = _Search(start, verdict, closed, tries, deadline)
    with suppress(_Spent):
        search.run()
    return search.best()


class _Spent(Exception):
    """The search has used up its tries or its time."""


@dataclass(frozen=True, eq=False)
class _Trial:
    moves: Moves
    workings: Workings
    gain: Gain
    is_other_request: bool


class _Search:
    def __init__(
        self,
        start: Workings,
        verdict: Verdict,
        closed: Collection[str],
        tries: int,
        deadline: float,
    ) -> None:
        self._start, self._verdict, self._closed = start, verdict, closed
        self._tries, self._deadline = tries, deadline
        self._trials: dict[Moves, _Trial] = {}

    def run(self) -> None:
        """One field at a time, then several amounts, then a choice with amounts or with another."""
        amounts, choices = self._one_at_a_time()
        if len(amounts) > 1:
            self._lower_together((), amounts)
        unsolved = [move for move in choices if self._try((move,)).gain < Gain.NOW]
        for move in unsolved:
            if self._has_enough():
                return
            self._lower_together((move,), amounts)
        for pair in combinations(unsolved, 2):
            if self._has_enough():
                return
            if pair[0][0] != pair[1][0]:
                self._try(pair)

    def best(self) -> list[Suggestion]:
        """The nearest for each set of fields comes before a second value of the same fields."""
        kept: list[_Trial] = []
        for trial in sorted(filter(self._is_offered, self._trials.values()), key=self._rank):
            if not any(self._outdoes(other, trial) for other in kept):
                kept.append(trial)
        first = {(each.gain, frozenset(dict(each.moves))): each for each in reversed(kept)}
        kept.sort(key=lambda each: (-each.gain, each not in first.values()))
        return [self._suggestion(each) for each in kept[:MOST_SUGGESTIONS]]

    def _one_at_a_time(self) -> tuple[list[str], list[tuple[str, str]]]:
        """Gives the amounts and the choices that make another request."""
        amounts, options = [], {}
        for field, is_named in worth_trying(self._start.plan):
            if lower := lower_amounts(field):
                if self._try(((field.name, lower[0]),)).is_other_request:
                    amounts.append(field.name)
                    self._lower_alone(field.name, lower)
            else:
                options[field.name] = self._choices(field.name, is_named)
        # In turns, so that one long list cannot use up the tries of the others.
        choices = []
        while options:
            for name, untried in list(options.items()):
                if (value := next(untried, None)) is None:
                    del options[name]
                elif self._try(((name, value),)).is_other_request:
                    choices.append((name, value))
        return amounts, choices

    def _choices(self, name: str, is_named: bool) -> Iterator[str]:
        for count, value in enumerate(other_choices(name, self._start), 1):
            yield value
            is_named |= self._try(((name, value),)).is_other_request
            if count >= _FRUITLESS_TRIES and not is_named:
                return

    def _lower_together(self, first: Moves, names: Sequence[str]) -> None:
        """All to their least, and if that helps, each as far back up as it can go."""
        form = self._try(first).workings.plan.form if first else self._start.plan.form
        fields = [form.by_name[name] for name in names if name in form.by_name] if form else []
        ladders = {each.name: lower for each in fields if (lower := lower_amounts(each))}
        values = {name: lower[0] for name, lower in ladders.items()}
        if not (values and (wanted := self._try((*first, *values.items())).gain)):
            return
        for name, lower in ladders.items():
            del values[name]
            others = (*first, *values.items())
            if not others or self._try(others).gain < wanted:
                values[name] = self._highest(others, name, lower, wanted)

    def _lower_alone(self, name: str, lower: Sequence[str]) -> None:
        """The most that starts soonest, and for a job that can never run, the most that can."""
        if wanted := self._try(((name, lower[0]),)).gain:
            self._highest((), name, lower, wanted)
        if wanted > Gain.POSSIBLE and self._verdict.outlook == "never":
            self._highest((), name, lower, Gain.POSSIBLE)

    def _highest(self, others: Moves, name: str, lower: Sequence[str], wanted: Gain) -> str:
        """By halving, since less of a thing seldom waits longer. The first value gains `wanted`."""
        low, high = 0, len(lower)
        while high - low > 1:
            middle = (low + high) // 2
            helps = self._try((*others, (name, lower[middle]))).gain >= wanted
            low, high = (middle, high) if helps else (low, middle)
        return lower[low]

    def _try(self, moves: Moves) -> _Trial:
        """As if a user had made these changes on the page, one after the other."""
        if moves in self._trials:
            return self._trials[moves]
        if len(self._trials) >= self._tries or time.monotonic() > self._deadline:
            raise _Spent
        inputs, before = self._start.inputs, self._start.plan
        for name, value in moves:
            inputs = after_move(inputs, name, value)
        workings = run_stages(inputs)
        plan = workings.plan
        is_other = (plan.request, plan.cluster) != (before.request, before.cluster)
        counts = is_other and keeps_moves(plan, moves) and plan.cluster not in self._closed
        gained = Gain.NONE
        if counts and plan.verdict and is_same_work(self._start, workings):
            gained = gain(self._verdict, plan.verdict)
        self._trials[moves] = _Trial(moves, workings, gained, is_other)
        return self._trials[moves]

    def _has_enough(self) -> bool:
        return sum(each.verdict.outlook == "now" for each in self.best()) >= MOST_SUGGESTIONS

    def _is_offered(self, trial: _Trial) -> bool:
        if not trial.gain:
            return False
        kept = share_kept(self._start.plan, trial.workings.plan, with_time=False)
        return kept >= _LEAST_SHARE or self._verdict.outlook == "never"

    def _rank(self, trial: _Trial) -> tuple[float, ...]:
        return -trial.gain, len(trial.moves), -share_kept(self._start.plan, trial.workings.plan)

    def _outdoes(self, better: _Trial, trial: _Trial) -> bool:
        """Whether `trial` only gives up more than one that ranks higher, or is the same job."""
        one, other = better.workings.plan, trial.workings.plan
        if (one.request, one.cluster) == (other.request, other.cluster):
            return True
        start = self._start.plan
        if better.gain > trial.gain and share_kept(start, other) > share_kept(start, one):
            return False
        moved, fields = dict(trial.moves), start.form.by_name if start.form else {}
        return all(
            name in moved and (moved[name] == value or lower_amounts(fields[name]))
            for name, value in better.moves
        )

    def _suggestion(self, trial: _Trial) -> Suggestion:
        before, plan = self._start.plan, trial.workings.plan
        assert plan.verdict
        changes = changes_between(before, plan, first=[name for name, _ in trial.moves])
        title = headline(before, plan, self._start.inputs.surroundings.site)
        return Suggestion(title, changes, plan, plan.verdict, trial.gain)
