"""Turns what went wrong in a worker into a diagnostic: the cause, then the cure."""

import posixpath
import re

from slipway.model.app import App, language_of
from slipway.model.diagnostics import Diagnostic, Origin, Replacement, Severity, found_at, nearest
from slipway.model.limits import Limits
from slipway.render.rendered import SchedulerCall
from slipway.render.workers.process import MAX_PROCESSES, Stopped
from slipway.render.workers.protocol import Failure

_LONGEST_MESSAGE = 2000
_BESIDE_THE_APP = re.compile(r"/run/slipway/(?:[^/]+/(?=\.\./))?(.*)")
_EXPECTED_BRACKET = re.compile(r"unexpected '.', expected '([)\]}])'")
_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
SITE_ACCESS = "site access (`--site-access` on the command line)"
_LIMITS = {
    "time": ("render_seconds", "The time that {} takes"),
    "memory": ("render_memory_bytes", "The memory that {} takes"),
    "output": ("render_output_bytes", "What {} writes"),
}
# By kind of failure: the rule, the message and the fix.
_NEEDS = {
    "path": (
        "needs-read-only-path",
        "The template reads {subject}, which the sandbox cannot see.",
        f"An admin can add it to SLIPWAY_READ_ONLY_PATHS, or grant the app {SITE_ACCESS}.",
    ),
    "command": (
        "needs-site-access",
        "The template uses `{subject}`, which does not work in the sandbox.",
        f"An admin can grant the app {SITE_ACCESS}.",
    ),
    "constant": (
        "needs-initializer",
        "The template uses {subject}, which neither Ruby nor the app defines.",
        "If an initializer of the site defines it, an admin can add that file to "
        "SLIPWAY_INITIALIZERS.",
    ),
    "cluster": (
        "no-cluster",
        "The template asks for the cluster {subject}, which is none of those that you may use.",
        "Give Slipway the site's cluster files (`--clusters` or `--ood-config`).",
    ),
    "library": (
        "needs-read-only-path",
        "The template requires {subject}, which Ruby cannot find.",
        "An admin can install that gem, or add the file's folder to SLIPWAY_READ_ONLY_PATHS.",
    ),
    "unsupported": (
        "unsupported",
        "The template calls {subject}, a part of OOD that Slipway does not have.",
        "Take the options from the inventory (`auto_queues`, `auto_accounts`, `options_from`), "
        "or ask the scheduler with a command such as `sinfo`.",
    ),
    "change": (
        "unsupported",
        "The template calls {subject}, but a template may only ask the scheduler, never submit or "
        "change a job.",
        "Templates run at every preview. Do it from the job's script instead.",
    ),
    "text": (
        "missing-text",
        "The template asks I18n for {subject}, which the site's locale files do not have.",
        "Give the call a `default:`, or have an admin add the text to locales/ in OOD's "
        "configuration.",
    ),
    "initializer": (
        "initializer-failed",
        "The site's initializer {subject} failed: {message}",
        "An admin can mend it, take it out of SLIPWAY_INITIALIZERS, or give it what it reads with "
        f"SLIPWAY_READ_ONLY_PATHS or {SITE_ACCESS}.",
    ),
}


def explain(
    failure: Failure, app: App, file: str, limits: Limits, severity: Severity = "error"
) -> Diagnostic:
    origin = _origin(failure, app, file)
    message, subject = failure.message[:_LONGEST_MESSAGE], failure.subject[:_LONGEST_MESSAGE]
    if failure.kind in _LIMITS:
        return _over_limit(failure.kind, origin, limits)
    if failure.kind in ("name", "constant") and (near := nearest(subject, failure.known)):
        message = f"{subject} is not defined."
        if not _can_be_written(near):
            return found_at(origin, "unknown-name", severity, message, did_you_mean(subject, near))
        near = f"context.{near}" if near in failure.in_context else near
        cure = Replacement(subject, near)
        fix = did_you_mean(subject, near)
        return found_at(origin, "unknown-name", severity, message, fix, replacement=cure)
    if failure.kind == "path" and app.root and (inside := _BESIDE_THE_APP.match(subject)):
        message = f"The template reads {inside[1]}, which lies outside the app's own folder."
        fix = (
            "A file comes along if the app's source holds it and its path is written out whole. "
            f"Or an admin can add {posixpath.dirname(app.root)} to SLIPWAY_READ_ONLY_PATHS."
        )
        return found_at(origin, "needs-read-only-path", severity, message, fix)
    if failure.kind in _NEEDS:
        rule, cause, fix = _NEEDS[failure.kind]
        return found_at(origin, rule, severity, cause.format(subject=subject, message=message), fix)
    if failure.kind == "name":
        fix = "Check the spelling. A field exists only if it is listed under `form`."
        return found_at(origin, "unknown-name", severity, message, fix)
    if failure.kind == "unquotable":
        fix = "Change the value, or have the script put it in a variable first."
        return found_at(origin, "unquotable-value", severity, message, fix, field=subject or None)
    if failure.kind == "syntax":
        language = "Ruby" if language_of(file) == "erb" else "Jinja"
        if language == "Ruby" and subject:
            return found_at(origin, "template-syntax", severity, *_left_open(subject))
        closer = _EXPECTED_BRACKET.search(message) if language == "Jinja" else None
        cure_in_words = closer and f"A bracket is not closed. Add the missing {closer[1]}"
        message = f"{language} cannot read this template: {message}"
        return found_at(origin, "template-syntax", severity, message, cure_in_words)
    if language_of(file) == "jinja" and "'NoneType'" in message:
        fix = "A number field that is left blank is none. Test it first, or make it required."
        return found_at(origin, "template-raised", severity, message, fix)
    return found_at(origin, "template-raised", severity, message)


def _left_open(opener: str) -> tuple[str, str]:
    """The message and the fix for a bracket, quote or tag that Ruby's code never closes."""
    closer = "%>" if opener == "<%" else _CLOSERS.get(opener[-1], opener[-1])
    kind = "tag" if opener == "<%" else "bracket" if opener[-1] in _CLOSERS else "quote"
    message = f"Ruby cannot read this template: the {kind} {opener} on this line is never closed."
    return message, f"Close it with {closer}"


def _can_be_written(name: str) -> bool:
    return all(part.isidentifier() for part in name.rstrip("?!").split("."))


def rename_to_be_read(field: str) -> str:
    sign = "a hyphen" if "-" in field else "such a name"
    better = re.sub(r"\W", "_", field if field[:1].isalpha() else f"n{field}")
    return f"A template cannot name a field with {sign}. Rename {field} to {better} everywhere."


def did_you_mean(written: str, near: str) -> str:
    if not _can_be_written(near):
        return rename_to_be_read(near)
    reason = " Templates get a field's name in lower case." if written.lower() == near else ""
    return f"Did you mean {near}?{reason}"


def explain_stop(stop: Stopped, file: str, limits: Limits) -> Diagnostic:
    origin = Origin(file)
    if stop.cause in _LIMITS:
        return _over_limit(stop.cause, origin, limits)
    if stop.cause == "processes":
        message = f"{file} started more processes than the limit of {MAX_PROCESSES}."
        return found_at(origin, "limit", "error", message, "Run fewer commands at a time.")
    message = f"The process that renders {file} ended without a usable answer. {stop.detail}"
    fix = "Look for code that exits, sends signals or writes to files that it did not open."
    return found_at(origin, "render-stopped", "error", message.strip(), fix)


def _over_limit(kind: str, origin: Origin, limits: Limits) -> Diagnostic:
    name, what = _LIMITS[kind]
    return limits.exceeded(name, what.format(origin.file), origin)


def placed(asked: SchedulerCall, app: App, file: str) -> SchedulerCall:
    origin = _origin(asked, app, file)
    return SchedulerCall(asked.argv, origin.file, origin.line, asked.cluster)


def _origin(failure: Failure | SchedulerCall, app: App, file: str) -> Origin:
    if failure.file in app.files:
        file = failure.file or file
    if failure.line is None:
        return Origin(file)
    last = app.files[file].content.rstrip().count(b"\n") + 1
    return Origin(file, min(max(failure.line, 1), last))
