"""Finds mistakes in a template without running it, so also in branches that have not run."""

from collections.abc import Sequence
from dataclasses import replace
from threading import Lock

from cachetools import LRUCache

from slipway.model.app import App, language_of
from slipway.model.diagnostics import Diagnostic
from slipway.model.form import Form
from slipway.model.limits import OPEN_FORMS
from slipway.planning.form.definition import Definition, FormList
from slipway.planning.review.reviewed import Reviewed
from slipway.planning.review.rules.jinja import mismatched_types
from slipway.planning.review.rules.ruby import (
    check_box_always_true,
    condition_always_true,
    dropped_field,
    hyphen_in_name,
    no_such_option,
    text_compared_with_number,
    unknown_name,
)
from slipway.planning.submit.staged_files import template_folder
from slipway.planning.submit.submit_file import submit_paths
from slipway.render.outline import Branch, Outline
from slipway.render.rendered import Rendered, Role
from slipway.surroundings import Surroundings

_ABOUT_NAMES = (hyphen_in_name.find, dropped_field.find, unknown_name.find)
_NO_SUB_APP = FormList()
_RULES = {
    "erb": (
        *_ABOUT_NAMES,
        text_compared_with_number.find,
        check_box_always_true.find,
        condition_always_true.find,
        no_such_option.find,
    ),
    "jinja": (*_ABOUT_NAMES, mismatched_types.find, no_such_option.find),
}
_lock = Lock()
# An outline costs a call to the template's worker. Users and apps do not share entries, since a
# worker that has run one app's code could give a false outline of another's.
_outlines: LRUCache[tuple[object, ...], Outline] = LRUCache(4 * OPEN_FORMS)


def review_template(
    app: App,
    file: str,
    role: Role,
    form: Form,
    surroundings: Surroundings,
    form_list: FormList = _NO_SUB_APP,
) -> tuple[Diagnostic, ...]:
    """Nothing for a file that does not parse: rendering it says why."""
    language = language_of(file)
    if not language or role not in ("submit", "template"):
        return ()
    names_only = not form_list.dropped  # only the rule about those follows flows
    if (outline := outline_of(app, file, role, surroundings, names_only=names_only)) is None:
        return ()
    reviewed = Reviewed(app, file, role, form, outline, form_list)
    found = dict.fromkeys(each for find in _RULES[language] for each in find(reviewed))
    return tuple(sorted(found, key=lambda each: each.line or 0))


def with_its_cause(failure: Diagnostic, in_code: Sequence[Diagnostic]) -> Diagnostic:
    """A run only sees that a name is missing. The review of its line may know why."""
    causes = {
        "unknown-name": (hyphen_in_name.RULE.name, dropped_field.RULE.name),
        "template-raised": (hyphen_in_name.RULE.name,),
    }.get(failure.rule, ())
    for found in in_code:
        if found.rule in causes and found.place == failure.place:
            return replace(found, severity=failure.severity)
    return failure


def fields_named(
    app: App, file: str, role: Role, surroundings: Surroundings
) -> frozenset[str] | None:
    """Every name that the template could read as a field, or None if its text does not tell."""
    outline = outline_of(app, file, role, surroundings, names_only=True)
    if outline is None or outline.dynamic:
        return None
    return frozenset(use.name.lower() for use in outline.uses)


def template_roles(app: App, definition: Definition) -> dict[str, Role]:
    """The templates that make the job."""
    submit = filter(language_of, submit_paths(app, definition))
    roles: dict[str, Role] = dict.fromkeys(submit, "submit")
    return roles | dict.fromkeys(template_folder(app).templates, "template")


def branches_by_file(
    app: App, definition: Definition, surroundings: Surroundings
) -> dict[str, tuple[Branch, ...]]:
    return {
        file: outline.branches
        for file, role in template_roles(app, definition).items()
        if (outline := outline_of(app, file, role, surroundings))
    }


def outline_of(
    app: App, file: str, role: Role, surroundings: Surroundings, *, names_only: bool = False
) -> Outline | None:
    if not language_of(file):
        return Outline()
    user, runner = surroundings.user, surroundings.runner
    key = _key(app, file, role, surroundings, names_only)
    with _lock:
        if known := _outlines.get(key):
            return known
    if outline := surroundings.renderer.outline(
        app, file, role, user, runner, names_only=names_only
    ):
        with _lock:
            _outlines[key] = outline
    return outline


def remember_names(app: App, rendered: Rendered, role: Role, surroundings: Surroundings) -> None:
    """Spares `outline_of` its call, where the render has brought them along."""
    if rendered.names:
        with _lock:
            _outlines[_key(app, rendered.file, role, surroundings, True)] = rendered.names


def _key(
    app: App, file: str, role: Role, surroundings: Surroundings, names_only: bool
) -> tuple[object, ...]:
    site, user = surroundings.site, surroundings.user
    return site, user.name, app.name, file, app.files[file].digest, role, names_only
