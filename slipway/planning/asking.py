"""Renders templates that may ask the scheduler.

The sandbox only notes a question. It is judged and asked out here, and the template runs again with
the answer, until it has no new question.
"""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from slipway.model.app import App
from slipway.model.cluster import Cluster
from slipway.model.command import Question, Result
from slipway.model.diagnostics import Diagnostic, Origin, Severity, errors_in, found_at
from slipway.render.failures import SITE_ACCESS
from slipway.render.rendered import Rendered, Role, SchedulerCall, Scope
from slipway.schedulers.asking import can_be_asked, is_a_question
from slipway.schedulers.output import complaint
from slipway.surroundings import Surroundings

_Answers = Mapping[Question, Result | str]  # by `SchedulerCall.question`
_MOST_ROUNDS = 6
_MOST_QUESTIONS = 50
_MOST_CHARACTERS = 4_000_000
_FOLLOW_FROM_A_FAILED_COMMAND = ("template-raised",)


def render(
    app: App,
    files: Sequence[tuple[str, Role]],
    scope: Scope,
    surroundings: Surroundings,
    *,
    trace: bool = False,
) -> list[Rendered]:
    renderer, user, runner = surroundings.renderer, surroundings.user, surroundings.runner
    answers: dict[Question, Result | str] = {}
    for rounds_left in reversed(range(_MOST_ROUNDS)):
        replies = {key: each for key, each in answers.items() if isinstance(each, Result)}
        scope = replace(scope, replies=replies)
        results = renderer.render(app, files, scope, user, runner, trace=trace)
        if not any(each.asked for each in results):
            return results
        clusters = _clusters(app, scope.cluster, surroundings)
        if any(isinstance(answers.get(x.question), str) for each in results for x in each.asked):
            # Nothing can launch now, and each further round would be another wait.
            results = [
                replace(each, asked=tuple(x for x in each.asked if x.question in answers))
                for each in results
            ]
            break
        new = {
            asked.question: Question(cluster.id, asked.argv)
            for each in results
            for asked in each.asked
            if asked.question not in answers and (cluster := _to_ask(asked, clusters))
        }
        if not (new and surroundings.ask and rounds_left):
            break
        if len(answers) + len(new) > _MOST_QUESTIONS:
            break
        said = surroundings.ask(tuple(dict.fromkeys(new.values())))
        answered = {key: said[question] for key, question in new.items() if question in said}
        if _size(answers | answered) > _MOST_CHARACTERS:
            break
        answers |= answered
    can_ask = surroundings.ask is not None
    return [_with_unanswered(each, answers, clusters, can_ask) for each in results]


def _clusters(app: App, chosen: Cluster | None, surroundings: Surroundings) -> list[Cluster]:
    """The likeliest first. A form names its cluster only once it has run, so its text must do."""
    names = filter(None, [app.find_yaml(f"local/{app.sub_app}"), app.find_yaml("form")])
    text = "\n".join(app.files[name].content.decode(errors="replace") for name in names)
    named = " ".join(re.findall(r"(?m)^cluster:(.*(?:\n[ \t]*-.*)*)", text))
    order = [*([chosen.id] if chosen else []), *re.findall(r"[\w.-]*\w", named)]
    usable = surroundings.site.clusters_for(surroundings.user)
    return [usable[name] for name in dict.fromkeys([*order, *usable]) if name in usable]


def _to_ask(asked: SchedulerCall, clusters: Sequence[Cluster]) -> Cluster | None:
    meant = (each for each in clusters if asked.cluster in ("", each.id))
    return next((each for each in meant if can_be_asked(each, asked.argv)), None)


def _size(answers: _Answers) -> int:
    return sum(len(x.stdout) + len(x.stderr) for x in answers.values() if isinstance(x, Result))


def _with_unanswered(
    result: Rendered,
    answers: _Answers,
    clusters: Sequence[Cluster],
    can_ask: bool,
) -> Rendered:
    """A template that then failed is told of the cause, not of what followed from it."""
    errors = errors_in(result.diagnostics)
    followed = [each for each in errors if each.rule in _FOLLOW_FROM_A_FAILED_COMMAND]
    causes = _unanswered(result, answers, clusters, can_ask, "error" if followed else "warning")
    if not (found := list({(each.rule, each.line): each for each in causes}.values())):
        return result
    others = [each for each in result.diagnostics if each not in followed]
    text = None if errors_in(found) else result.text
    return replace(result, text=text, diagnostics=(*found, *others))


def _unanswered(
    result: Rendered,
    answers: _Answers,
    clusters: Sequence[Cluster],
    can_ask: bool,
    severity: Severity,
) -> Iterator[Diagnostic]:
    for asked in result.asked:
        answer, command = answers.get(asked.question), f"`{shlex.join(asked.argv)[:200]}`"
        origin = Origin(asked.file or result.file, asked.line)
        if isinstance(answer, Result):
            if answer.status:
                message = f"{command} failed: {complaint(answer, asked.argv[0])[:500]}"
                yield found_at(origin, "scheduler-silent", severity, message)
        elif answer is not None:  # to go on without it could make another job than was meant
            message = f"The scheduler was asked {command}, in vain: {answer}"
            yield found_at(origin, "scheduler-silent", "error", message, "Try again in a moment.")
        elif not is_a_question(asked.argv):
            message = f"The template runs {command}, which is no question that the sandbox allows."
            fix = f"An admin can grant the app {SITE_ACCESS}."
            # A typed value may be the cause, and the job would then silently be another.
            worst = "error" if result.fields_read else severity
            yield found_at(origin, "needs-site-access", worst, message, fix)
        elif not can_ask:
            message = f"The template asks the scheduler {command}, and was tried with no answer."
            fix = "The portal answers it, with no grant. On the command line, add --live."
            yield found_at(origin, "needs-live", severity, message, fix)
        elif not _to_ask(asked, clusters):
            message = f"The template asks {command}, which none of your clusters can answer."
            fix = "Give Slipway the file of a cluster with that scheduler."
            yield found_at(origin, "no-cluster", severity, message, fix)
        else:
            message = (
                f"The template asks the scheduler more than the limit: {_MOST_QUESTIONS} questions "
                f"in {_MOST_ROUNDS - 1} rounds, with {_MOST_CHARACTERS:,} characters of answers."
            )
            yield found_at(origin, "limit", "error", message, "Ask once for a list of them all.")
