"""The portal's side of one worker: sends it requests, and checks its answers."""

import grp
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import msgspec

from slipway.model.app import App, AppFile, Language, decode
from slipway.model.diagnostics import Diagnostic, Refused
from slipway.model.inventory import Inventory
from slipway.model.limits import MB, Limits
from slipway.model.site import Site
from slipway.render.rendered import Role, Scope
from slipway.render.workers.process import Process, Stopped
from slipway.render.workers.programs import ruby_missing
from slipway.render.workers.protocol import Answer, SentFile, Setup, Task, WorkerRequest
from slipway.render.workers.sandbox import read_only_paths
from slipway.user import User

_START_SECONDS = 60
_DELIVERED_BYTES_PER_SECOND = 5 * MB
_encode = msgspec.json.Encoder(enc_hook=lambda v: dict(v) if isinstance(v, Mapping) else str(v))
_decode = msgspec.json.Decoder(Answer)


class DidNotStart(Exception):
    """The text says why."""


class Worker:
    """For one thread at a time. After `Stopped` it must be killed."""

    def __init__(self, process: Process, language: Language, limits: Limits, setup: Setup) -> None:
        self.process = process
        self.clears_command_cache = False  # before the next render
        self.working_since: float | None = None
        self._language = language
        self._limits = limits
        self._setup: Setup | None = setup
        self._serial = 0
        self._wants: set[str] = set()
        self._sources: dict[str, str] = {}
        self._files: Mapping[str, AppFile] | None = None
        self._inventory: tuple[Inventory | None] | None = None

    @classmethod
    def started(
        cls, start: Callable[[], Process], language: Language, limits: Limits, setup: Setup
    ) -> "Worker":
        """Waits for its greeting, which is not charged to any template's time.

        Raises `DidNotStart`, or `Refused` for a Ruby that lacks a library.
        """
        try:
            worker = cls(start(), language, limits, setup)
        except OSError as error:
            raise DidNotStart(error) from None
        try:
            failure = worker._answer(time.monotonic() + _START_SECONDS).failure
        except Stopped as stop:
            worker.process.kill()
            raise DidNotStart(stop.detail or "it gave no answer") from None
        if failure:
            worker.process.kill()
            raise Refused(ruby_missing(failure.message))
        return worker

    def ask(
        self, task: Task, app: App, templates: Sequence[tuple[str, Role]], scope: Scope
    ) -> Iterator[Answer]:
        """One answer for each template, as it comes."""
        self.working_since = time.monotonic()
        deadline = self.working_since + self._limits.render_seconds
        try:
            waiting = list(templates)
            deadline += self._send(task, app, waiting, scope)
            while waiting:
                answer = self._answer(deadline)
                if answer.wants is None:
                    del waiting[0]
                    yield answer
                elif answer.wants in self._wants:
                    raise Stopped("nonsense")
                else:
                    self._wants.add(answer.wants)
                    deadline += self._send(task, app, waiting, scope)
        finally:
            self.working_since = None

    def _send(self, task: Task, app: App, templates: list[tuple[str, Role]], scope: Scope) -> float:
        """Gives the seconds that delivery may take: a big app must not use up a render's time."""
        self._serial += 1
        request = WorkerRequest(
            self._serial,
            task,
            self._limits.render_seconds,
            templates,
            dict(scope.values if self._language == "erb" else scope.typed),
            dict(scope.session),
            dict(scope.connection),
            cluster=scope.cluster.id if scope.cluster else None,
            setup=self._setup,
            sources=self._changed_sources(app, templates),
            files=self._changed_files(app) if "files" in self._wants else None,
            inventory=self._changed_inventory(scope) if "inventory" in self._wants else None,
            forget=self.clears_command_cache,
            replies=None if scope.replies is None else [*scope.replies.items()],
        )
        self._setup, self.clears_command_cache = None, False
        try:
            line = _encode.encode(request) + b"\n"
        except (TypeError, UnicodeEncodeError, OverflowError, RecursionError) as error:
            message = f"A value cannot be given to a template: {error}."
            raise Refused(Diagnostic("bad-text", "error", message, "Use UTF-8 text.")) from None
        self.process.send(line)
        return len(line) / _DELIVERED_BYTES_PER_SECOND

    def _changed_sources(
        self, app: App, templates: list[tuple[str, Role]]
    ) -> dict[str, str] | None:
        texts = ((path, app.text(path)) for path, _ in templates)
        changed = {path: text for path, text in texts if self._sources.get(path) != text}
        self._sources |= changed
        return changed or None

    def _changed_files(self, app: App) -> dict[str, SentFile | None] | None:
        if app.files is self._files:
            return None
        is_first, before, self._files = self._files is None, self._files or {}, app.files
        changed: dict[str, SentFile | None] = {p: None for p in before if p not in app.files}
        for path, file in app.files.items():
            if before.get(path) != file:
                changed[path] = SentFile(file.content, file.mode, file.link)
        return changed if changed or is_first else None

    def _changed_inventory(self, scope: Scope) -> tuple[Inventory | None] | None:
        # A form is rendered before a cluster is chosen; the worker keeps its copy meanwhile.
        if self._inventory and scope.cluster is None:
            return None
        before, self._inventory = (
            self._inventory,
            (scope.inventory and _for_templates(scope.inventory),),
        )
        return None if before == self._inventory else self._inventory

    def _answer(self, deadline: float) -> Answer:
        try:
            answer = _decode.decode(self.process.receive(deadline))
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            raise Stopped("nonsense") from None
        if answer.serial != self._serial or not _pieces_fit(answer):
            raise Stopped("nonsense")
        if max(len(answer.text or ""), len(answer.output)) > self._limits.render_output_bytes:
            raise Stopped("output")
        return answer


def _pieces_fit(answer: Answer) -> bool:
    starts = [*(piece.start for piece in answer.pieces), len(answer.text or "")]
    return starts[0] == 0 and all(left <= right for left, right in pairwise(starts))


def setup_for(site: Site, user: User, app: App, language: Language) -> Setup:
    """What a worker is told, once, about the user, the app and the site."""
    account = {"USER": user.name, "LOGNAME": user.name, "HOME": user.home, "SHELL": user.shell}
    initializers = site.initializers if language == "erb" else ()
    clusters = {name: each.config for name, each in site.clusters.items() if each.admits(user)}
    return Setup(
        app=app.name,
        root=app.root,
        user=asdict(user),
        group_ids=_group_ids(user),
        read_only_paths=read_only_paths(site),
        clusters=_with_text_keys(clusters),
        settings=_with_text_keys(site.settings),
        environment=account | dict(site.environment),
        initializers={path: _initializer(path) for path in initializers},
        locales=list(site.locales if language == "erb" else ()),
        site_access=app.site_access,
    )


def _with_text_keys(value: Any) -> Any:
    """JSON has no other keys, and YAML reads one such as `on` as a bool."""
    if isinstance(value, Mapping):
        return {str(key): _with_text_keys(item) for key, item in value.items()}
    return [_with_text_keys(item) for item in value] if isinstance(value, list) else value


def _group_ids(user: User) -> dict[str, int]:
    ids = dict.fromkeys(user.groups[:1], user.gid)
    for position, name in enumerate(user.groups[1:], 1):
        try:
            ids[name] = grp.getgrnam(name).gr_gid
        except KeyError:  # known only on the cluster; any id that no other group has will do
            ids[name] = -position
    return ids


def _initializer(path: str) -> str:
    try:
        return decode(Path(path).read_bytes(), path)
    except OSError as error:
        message = f"The site's initializer {path} cannot be read: {error.strerror}."
        fix = "Ask an admin to mend it, or to take it out of SLIPWAY_INITIALIZERS."
        raise Refused(Diagnostic("initializer-failed", "error", message, fix)) from None


def _for_templates(inventory: Inventory) -> Inventory:
    """Without what tells of other people's jobs and reservations, which is most of its size."""
    groups = tuple(replace(group, openings={}) for group in inventory.node_groups)
    return replace(inventory, node_groups=groups, reservations=(), starts={}, standing=None)
