"""An app's view and cards, rendered for a made-up session before there is a real one."""

import re
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from slipway.checks.rules import unknown_connection_key, view_hides_desktop
from slipway.model.app import App, language_of
from slipway.model.diagnostics import Diagnostic
from slipway.model.form import Form
from slipway.plan import Plan
from slipway.planning.jobscript.build import ALWAYS_WRITTEN
from slipway.planning.jobscript.connection import PORT_KEY
from slipway.planning.page_scopes import SessionFacts, card_files, card_scope, job_facts, view_scope
from slipway.planning.problems import Problems
from slipway.render.rendered import Rendered, Role, Scope
from slipway.surroundings import Surroundings

CONNECT = "connect"
_STATES = {"queued": "is queued", "running": "runs", "completed": "has ended"}
_HOST = "node001"
_WHATEVER_THE_SESSION = ("template-syntax", "not-utf-8")
_ABOUT_A_VALUE = re.compile(r"example-|\bnil\b|no element")


@dataclass(frozen=True)
class SessionPage:
    file: str
    when: str  # CONNECT for the view, and for a card the session's state
    text: str | None  # None where it failed

    def as_json(self) -> dict[str, str | None]:
        return {"file": self.file, "when": self.when, "text": self.text}


@dataclass(frozen=True)
class SessionPages:
    pages: tuple[SessionPage, ...] = ()
    diagnostics: tuple[Diagnostic, ...] = ()

    def beside(self, plan: Plan) -> Plan:
        """The Plan with these findings as warnings, since none of them stops its job."""
        found = (
            replace(x, severity="warning") if x.severity == "error" else x for x in self.diagnostics
        )
        return replace(plan, diagnostics=(*plan.diagnostics, *found))


def try_pages(app: App, plan: Plan, surroundings: Surroundings) -> SessionPages:
    """Where the Plan has no job, the keys are unknown, so only the pages' syntax is checked."""
    if not (plan.form and (plan.form.view or card_files(app, has_ended=True))):
        return SessionPages()
    trial = _Trial(app, plan, plan.form, surroundings)
    found = [*trial.view(), *trial.cards()]
    if not plan.connection_keys:
        found = [each for each in found if each.rule in _WHATEVER_THE_SESSION]
    return SessionPages(tuple(trial.pages), Problems.with_firm_errors(found).shown(app))


def given(app: App, plan: Plan) -> Iterator[object]:
    """What the pages get from this Plan: its keys, and the values of fields that a card names."""
    cards = [app.files[path].content.lower() for path in card_files(app, has_ended=True)]
    if plan.form and plan.connection_keys and (plan.form.view or cards):
        yield plan.cluster, plan.connection_keys
        for name, value in plan.form.context.items():
            if any(name.encode() in text for text in cards):
                yield name, value


def titled(pages: Sequence[SessionPage]) -> list[tuple[str, SessionPage]]:
    """With when it shows. A card that is the same in several states comes once."""
    states: dict[tuple[str, str | None], list[SessionPage]] = {}
    for page in pages:
        states.setdefault((page.file, page.text), []).append(page)
    return [(_title([each.when for each in same]), same[0]) for same in states.values()]


def _title(states: list[str]) -> str:
    if states == [CONNECT]:
        return "on Connect"
    when = " or ".join(_STATES[each] for each in states)
    return "on the card" + f" when the session {when}" * (len(states) < len(_STATES))


class _Trial:
    def __init__(self, app: App, plan: Plan, form: Form, surroundings: Surroundings) -> None:
        self._app, self._plan, self._form, self._surroundings = app, plan, form, surroundings
        self._keys = plan.connection_keys or ALWAYS_WRITTEN
        self.pages: list[SessionPage] = []

    def view(self) -> Iterator[Diagnostic]:
        if not (path := self._form.view):
            return
        app, surroundings = self._app, self._surroundings
        rendered = self._rendered(path, CONNECT)
        lacking = list(unknown_connection_key.find(app, path, self._keys, surroundings))
        explained = {each.line for each in lacking}
        yield from lacking
        for found in self._failures(rendered, "Connect fails."):
            if found.line not in explained:
                yield found
        if self._plan.template == "vnc" and language_of(path) and rendered.text is not None:
            yield from view_hides_desktop.find(path, app.text(path))

    def cards(self) -> Iterator[Diagnostic]:
        states: dict[Diagnostic, list[str]] = {}
        for state in _STATES:
            for path in card_files(self._app, has_ended=state == "completed"):
                for found in self._failures(self._rendered(path, state), ""):
                    states.setdefault(found, []).append(_STATES[state])
        for found, when in states.items():
            if found.rule in _WHATEVER_THE_SESSION or found.rule.startswith("needs-"):
                yield found
                continue
            only = "" if len(when) == len(_STATES) else f" when the session {' or '.join(when)}"
            yield _with_result(found, f"The card cannot show this file{only}.")

    def _rendered(self, path: str, when: str) -> Rendered:
        """A failure that only made-up text brings about is not the app's."""
        role: Role = "view" if when == CONNECT else "card"
        surroundings, tries = self._surroundings, []
        for as_numbers in (False, True):
            scope = self._scope(when, _connection(self._keys, as_numbers))
            tries += surroundings.renderer.render(
                self._app, [(path, role)], scope, surroundings.user, surroundings.runner
            )
            if tries[-1].text is not None or any(x.rule == "limit" for x in tries[0].diagnostics):
                break
        rendered = tries[-1] if tries[-1].text is not None else tries[0]
        self.pages.append(SessionPage(path, when, rendered.text))
        return rendered

    def _failures(self, rendered: Rendered, result: str) -> Iterator[Diagnostic]:
        for found in rendered.diagnostics:
            if found.rule in _WHATEVER_THE_SESSION:
                yield found
            elif not (self._app.site_access and self._plan.folder in found.message):
                has_failed = result and found.severity == "error"
                found = replace(found, severity="warning", fix=_for_a_page(found.fix))
                if has_failed and (key := self._made_up_cause(found)):
                    unsure = f"The cause may be the text that was made up for {key}."
                    yield replace(_with_result(found, unsure), severity="note", fix=None)
                else:
                    yield _with_result(found, result) if has_failed else found

    def _made_up_cause(self, found: Diagnostic) -> str | None:
        """One of the app's own keys, whose real value may be JSON, a URL or a list."""
        if not (found.file and _ABOUT_A_VALUE.search(found.message)):
            return None
        above = "\n".join(self._app.text(found.file).split("\n")[: found.line])
        own = (key for key in self._keys if key not in ALWAYS_WRITTEN and not PORT_KEY.search(key))
        return next((key for key in own if re.search(rf"\b{re.escape(key)}\b", above)), None)

    def _scope(self, when: str, connection: Mapping[str, str]) -> Scope:
        plan, now = self._plan, int(time.time()) // 3600 * 3600
        hosts, started_at = ((), None) if when == "queued" else ((_HOST,), now - 1800)
        facts = SessionFacts(
            id=plan.session_id,
            token=self._app.token,
            title=self._form.title or self._app.name,
            cluster_id=plan.cluster or "",
            staged_root=plan.folder,
            created_at=now - 3600,
            completed_at=now if when == "completed" else None,
            job_id="12345",
            state="running" if when == CONNECT else when,
            script_type=plan.template or "basic",
            job=job_facts(plan.request, hosts, started_at),
        )
        if when == CONNECT:
            return view_scope(facts, connection)
        cluster = self._surroundings.site.clusters.get(plan.cluster or "")
        return card_scope(facts, self._form, connection if when == "running" else {}, cluster)


def _connection(keys: tuple[str, ...], as_numbers: bool) -> dict[str, str]:
    made_up = {
        key: str(8000 + at) if as_numbers or PORT_KEY.search(key) else f"example-{key}"
        for at, key in enumerate(keys)
    }
    return made_up | {"host": _HOST} | ({"display": "1"} if "display" in keys else {})


def _with_result(found: Diagnostic, result: str) -> Diagnostic:
    return replace(found, message=f"{found.message.rstrip('. ')}. {result}")


def _for_a_page(fix: str | None) -> str | None:
    """The usual cure for an unknown name is about the form's fields."""
    if fix and "listed under `form`" in fix:
        return (
            "A card has the session's `id`, `title`, `job_id`, `info` and `user_context`, and "
            "only while it runs the keys of connection.yml."
        )
    return fix
