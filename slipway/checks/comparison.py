"""What changes for jobs between two versions of an app."""

import dataclasses
import itertools
import re
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from slipway.app import App
from slipway.checks.arguments import all_that_is_asked
from slipway.checks.exploring.space import Values
from slipway.checks.exploring.trials import Trials
from slipway.diagnostics import Diagnostic, errors_in
from slipway.form.model import Field
from slipway.jobscript import files
from slipway.plan import Plan
from slipway.surroundings import Surroundings

_Kind = tuple[str, str]  # what happens, and to which option or file


@dataclass(frozen=True)
class Difference:
    when: Mapping[str, str]  # the values under which it shows; none if it always does
    condition: str  # the same, in words
    changes: tuple[str, ...]  # "adds --gres gpu:1"

    def __str__(self) -> str:
        return f"{self.condition}: {'; '.join(self.changes)}"


@dataclass(frozen=True)
class Comparison:
    explored: int
    unchanged: int  # sets of values that give the same job
    differences: tuple[Difference, ...]
    errors: tuple[Diagnostic, ...] = ()  # why a version's form could not be explored

    @property
    def lines(self) -> list[str]:
        if not self.differences:
            return [] if self.errors else ["nothing changes for jobs"]
        return [*map(str, self.differences), *(["otherwise the same"] if self.unchanged else [])]

    def as_json(self) -> dict[str, Any]:
        return {
            "explored": self.explored,
            "unchanged": self.unchanged,
            "differences": [dataclasses.asdict(each) for each in self.differences],
            "diagnostics": [found.as_json() for found in self.errors],
        }


@dataclass(frozen=True)
class _Outcome:
    """All of a Plan that the comparison needs, so that thousands fit in memory."""

    context: Values
    arguments: list[str]
    files: Mapping[str, int]
    error: str | None


def compare(
    old: App, new: App, surroundings: Surroundings, cluster: str | None = None
) -> Comparison:
    """Both versions are planned with every set of values that `check` tries on either."""
    after = Trials(new, surroundings, cluster)
    before = Trials(
        dataclasses.replace(old, name=new.name), surroundings, cluster, after.session_id
    )
    starts = [trials.run({})[0] for trials in (before, after)]
    if broken := [plan for plan in starts if not plan.form]:
        return Comparison(0, 0, (), tuple(found for plan in broken for found in plan.diagnostics))
    fields = {f.name: f for plan in starts if plan.form for f in plan.form.fields if not f.fixed}

    rows = itertools.chain(*after.spaces(), *before.spaces())
    sets = list({frozenset(row.items()): row for row in itertools.islice(rows, 5000)}.values())
    seconds = surroundings.site.limits.check_seconds / 2
    olds = list(_outcomes(before, sets, seconds))
    news = list(_outcomes(after, sets[: len(olds)], seconds))

    contexts = [
        {name: value for name, value in (was.context | now.context).items() if name in fields}
        for was, now in zip(olds, news, strict=False)
    ]
    shown_by: dict[_Kind, dict[int, str]] = {}
    for row, (was, now) in enumerate(zip(olds, news, strict=False)):
        for kind, words in _changes(was, now):
            shown_by.setdefault(kind, {})[row] = words
    grouped: dict[frozenset[int], list[str]] = {}
    for wordings in shown_by.values():
        first = next(iter(wordings.values()))
        varies = ", and likewise for other values" * (len(set(wordings.values())) > 1)
        grouped.setdefault(frozenset(wordings), []).append(first + varies)
    differences = [
        Difference(*_condition(members, contexts, fields), tuple(changes))
        for members, changes in sorted(grouped.items(), key=lambda group: -len(group[0]))
    ]
    return Comparison(len(news), len(news) - len(set().union(*grouped)), tuple(differences))


def _outcomes(trials: Trials, sets: list[Values], seconds: float) -> Iterator[_Outcome]:
    deadline = time.monotonic() + seconds
    for values in itertools.takewhile(lambda _: time.monotonic() < deadline, sets):
        yield _outcome(trials.app, trials.run(values)[0])


def _outcome(app: App, plan: Plan) -> _Outcome:
    staged = {
        file.path: hash(
            (app.files[file.source].content if file.source else file.content, file.link)
        )
        for file in plan.files
        if file.path not in (files.CONTEXT, files.JOB_OPTIONS)
    }
    error = next((found.message for found in errors_in(plan.diagnostics)), None)
    return _Outcome(plan.form.context if plan.form else {}, all_that_is_asked(plan), staged, error)


def _changes(was: _Outcome, now: _Outcome) -> Iterator[tuple[_Kind, str]]:
    if was.error or now.error:
        if not was.error:
            yield ("refused", ""), f"is now refused: {now.error}"
        elif not now.error:
            yield ("accepted", ""), "can now be launched"
        return
    lost = {_option(each): each for each in was.arguments if each not in now.arguments}
    gained = {_option(each): each for each in now.arguments if each not in was.arguments}
    for option in lost | gained:
        if option not in gained:
            yield ("drops", option), f"drops {lost[option]}"
        elif option not in lost:
            yield ("adds", option), f"adds {gained[option]}"
        else:
            yield ("changes", option), f"changes {lost[option]} to {gained[option]}"
    for path in sorted(was.files.keys() | now.files.keys()):
        if was.files.get(path) != now.files.get(path):
            verb = "adds" if path not in was.files else "changes" if path in now.files else "drops"
            name = "the job script" if path == files.JOB_SCRIPT else f"the file {path}"
            yield (verb, path), f"{verb} {name}"


def _option(argument: str) -> str:
    """`-l` takes many kinds of resource, so its name includes the resource's."""
    named = re.match(r"-l '?[\w.]+|[^ =]*", argument)
    return named[0] if named else argument


def _condition(
    members: frozenset[int], contexts: list[Values], fields: Mapping[str, Field]
) -> tuple[Values, str]:
    """The fewest values that tell these sets from the others, and the same in words."""
    if len(members) == len(contexts):
        return {}, "always"
    others = [context for row, context in enumerate(contexts) if row not in members]

    def tells_apart(values: Values) -> bool:
        return not any(values.items() <= other.items() for other in others)

    first = contexts[min(members)]
    when = {k: v for k, v in first.items() if all(contexts[row].get(k) == v for row in members)}
    is_exact = tells_apart(when)
    when = when if is_exact else dict(first)
    for name in reversed(list(when)):
        if tells_apart(fewer := {key: value for key, value in when.items() if key != name}):
            when = fewer
    words = " and ".join(_in_words(fields[name], value) for name, value in when.items())
    return when, f"with {words}" if is_exact else f"with some values, such as {words}"


def _in_words(field: Field, value: str) -> str:
    if field.widget == "check_box":
        return f"{field.name} {'ticked' if value == field.checked_value else 'unticked'}"
    return f"{field.name} = {value}" if value else f"{field.name} blank"
