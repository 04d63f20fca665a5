"""Renders an app's templates, each language in a worker of its own."""

import shutil
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace

from slipway.model.app import App, Language, language_of
from slipway.model.diagnostics import Diagnostic, Refused
from slipway.model.site import Site
from slipway.render.failures import explain, explain_stop, placed
from slipway.render.installing import sandbox_cure
from slipway.render.outline import Outline
from slipway.render.rendered import Piece, Rendered, Role, Scope
from slipway.render.workers import sandbox
from slipway.render.workers.pool import Key, WorkerPool
from slipway.render.workers.process import Process, Stopped
from slipway.render.workers.programs import (
    Program,
    jinja_program,
    ruby_missing,
    ruby_program,
    ruby_program_as_user,
)
from slipway.render.workers.protocol import Answer, Task
from slipway.render.workers.warm_parent import WarmParent
from slipway.render.workers.worker import DidNotStart, Worker, setup_for
from slipway.runners.base import Runner
from slipway.user import User

_WITHOUT_FORKS_SECONDS = 60
_Templates = Sequence[tuple[str, Role]]


class Renderer:
    """Safe to share between threads and across a fork. It starts nothing until it is asked."""

    def __init__(self, site: Site, *, idle_seconds: float = 600) -> None:
        self._site = site
        self._pool = WorkerPool(site.limits, idle_seconds)
        self._sandbox_problem = None if shutil.which("bwrap") else sandbox.why_unavailable()
        self._forks_again_at: dict[Language, float] = {}
        self.why_no_forks: str | None = None  # then each sandbox is a whole program

    def render(
        self,
        app: App,
        files: _Templates,
        scope: Scope,
        user: User,
        runner: Runner,
        *,
        trace: bool = False,
    ) -> list[Rendered]:
        """One result for each file, in order. A file that is no template comes back as it is."""
        results: dict[tuple[str, Role], Rendered] = {}
        batches: dict[Language, list[tuple[str, Role]]] = {}
        for path, role in files:
            try:
                text = app.text_within(path, self._site.limits)
            except Refused as refusal:
                results[path, role] = _failed(path, refusal.diagnostic)
                continue
            if language := language_of(path):
                batches.setdefault(language, []).append((path, role))
            else:
                results[path, role] = Rendered(path, text, (Piece(0, 1),))
        for language, batch in batches.items():
            task: Task = "trace" if trace else "render"
            answers = self._ask(task, language, app, batch, scope, user, runner)
            for (path, role), answer in zip(batch, answers, strict=True):
                results[path, role] = self._rendered(app, path, answer)
        return [results[path, role] for path, role in files]

    def outline(
        self,
        app: App,
        file: str,
        role: Role,
        user: User,
        runner: Runner,
        *,
        names_only: bool = False,
    ) -> Outline | None:
        """What a template does with names, without running it. None if it cannot be read.

        `names_only` leaves out its branches and flows, which take longest.
        """
        try:
            app.text_within(file, self._site.limits)
        except Refused:
            return None
        if not (language := language_of(file)):
            return Outline()
        task: Task = "names" if names_only else "outline"
        [answer] = self._ask(task, language, app, [(file, role)], Scope(), user, runner)
        return answer.outline if isinstance(answer, Answer) else None

    def warm(self, language: Language) -> None:
        """Loads a language ahead of need, without waiting for it. A render reports any failure."""
        if self._is_sandboxed:
            self._parent(language)

    def forget(self, app: App, user: User) -> None:
        """Makes this user's next render of the app run its commands afresh."""
        if worker := self._pool.worker_at(_key(user, app, "erb")):
            worker.clears_command_cache = True

    def use_clusters_of(self, site: Site) -> None:
        """A worker that was told of other clusters is replaced when it is next needed."""
        self._site = site

    def close(self) -> None:
        self._pool.close()

    def _ask(
        self,
        task: Task,
        language: Language,
        app: App,
        templates: _Templates,
        scope: Scope,
        user: User,
        runner: Runner,
    ) -> list[Answer | Diagnostic]:
        answers: list[Answer | Diagnostic] = []
        key = _key(user, app, language)
        try:
            with self._pool.hold(key) as entry:
                try:
                    is_current = entry.site is self._site
                    if not (is_current and entry.worker and entry.worker.process.is_alive):
                        entry.clear()
                        entry.site = self._site
                        entry.worker = self._start(key, app, user, runner)
                    for answer in entry.worker.ask(task, app, templates, scope):
                        answers.append(answer)
                except BaseException:
                    entry.clear()
                    raise
                if any(map(_hit_a_limit, answers)):
                    entry.clear()
            return answers
        except Stopped as stop:
            reason = explain_stop(stop, templates[len(answers)][0], self._site.limits)
        except Refused as refusal:
            reason = replace(refusal.diagnostic, file=templates[0][0], line=None)
        return answers + [reason] * (len(templates) - len(answers))

    def _start(self, key: Key, app: App, user: User, runner: Runner) -> Worker:
        setup = setup_for(self._site, user, app, key.language)

        def worker_from(start: Callable[[], Process]) -> Worker:
            return Worker.started(start, key.language, self._site.limits, setup)

        try:
            if key.site_access:
                return worker_from(
                    lambda: self._pool.start(ruby_program_as_user(self._site, runner))
                )
            return self._fork_or_whole_program(key.language, worker_from)
        except DidNotStart as why:
            if key.language == "erb" and "ruby" in str(why):
                raise Refused(ruby_missing(str(why))) from None
            message = f"The process that renders templates did not start: {why}"
            fix = "Run `slipway doctor`."
            raise Refused(Diagnostic("render-stopped", "error", message, fix)) from None

    def _fork_or_whole_program(
        self, language: Language, worker_from: Callable[[Callable[[], Process]], Worker]
    ) -> Worker:
        why_no_fork = None
        if self._is_sandboxed and time.monotonic() >= self._forks_again_at.get(language, 0):
            parent = self._parent(language)
            try:
                return worker_from(lambda: parent.result().fork())
            except DidNotStart as why:
                why_no_fork = str(why)
            self._pool.retire(language, parent)  # it may have stalled
            # Some hosts allow bubblewrap its namespaces, but none inside them.
            self._forks_again_at[language] = time.monotonic() + _WITHOUT_FORKS_SECONDS
        if why_no_fork is not None or self._sandbox_problem:
            with suppress(OSError):  # as at the limit on open files, which the start then reports
                self._sandbox_problem = sandbox.why_unavailable()
        program = self._program(language)
        worker = worker_from(
            lambda: self._pool.start(
                program.confined(self._site) if self._is_sandboxed else program
            )
        )
        if why_no_fork is not None and self._is_sandboxed:
            self.why_no_forks = why_no_fork
        return worker

    @property
    def _is_sandboxed(self) -> bool:
        return self._site.sandbox and not self._sandbox_problem

    def _parent(self, language: Language) -> Future[WarmParent]:
        return self._pool.parent(language, lambda: WarmParent(self._program(language), self._site))

    def _program(self, language: Language) -> Program:
        if language == "erb" and self._site.sandbox and self._sandbox_problem:
            message = f"ERB templates run only in a sandbox, and {self._sandbox_problem}."
            fix = f"{sandbox_cure()} For apps you trust, on your own account, pass --no-sandbox."
            raise Refused(Diagnostic("no-sandbox", "error", message, fix))
        if language == "erb":
            return ruby_program(self._site)
        return jinja_program(self._site, for_sandbox=self._is_sandboxed)

    def _rendered(self, app: App, path: str, answer: Answer | Diagnostic) -> Rendered:
        if isinstance(answer, Diagnostic):
            return _failed(path, answer)
        limits = self._site.limits
        found = [explain(missed, app, path, limits, "warning") for missed in answer.missed]
        if answer.failure:
            found.insert(0, explain(answer.failure, app, path, limits))
        elif answer.text is None:
            found.insert(0, explain_stop(Stopped("nonsense"), path, limits))
        return Rendered(
            path,
            None if answer.failure else answer.text,
            answer.pieces,
            answer.output,
            tuple(found),
            answer.fields_read,
            answer.lines_not_run,
            tuple(placed(each, app, path) for each in answer.asked),
            answer.outline if language_of(path) == "jinja" else None,
        )


def _key(user: User, app: App, language: Language) -> Key:
    # Jinja has no way to reach the site, so it never leaves the sandbox.
    return Key(user, app.name, app.root, language, app.site_access and language == "erb")


def _hit_a_limit(answer: Answer | Diagnostic) -> bool:
    failure = answer.failure if isinstance(answer, Answer) else None
    return failure is not None and failure.kind in ("memory", "output")


def _failed(path: str, reason: Diagnostic) -> Rendered:
    return Rendered(path, None, diagnostics=(reason,))
