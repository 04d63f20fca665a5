"""Running a draft over all its values, in a worker. Progress waits in the shared cache."""

import hashlib
import time
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from celery import current_app
from django.core.cache import caches
from kombu.exceptions import OperationalError

from apps_catalog.access.people import Account, surroundings_for
from apps_catalog.access.refusals import refusal
from apps_catalog.models import AppVersion
from apps_catalog.studio import block_effects
from apps_catalog.studio.block_effects import EffectOnApp
from apps_catalog.versions.block_users import BlockUser
from apps_catalog.versions.engine import engine_app
from slipway.checks.comparison import Comparison, compare_sub_apps
from slipway.checks.report import CheckReport
from slipway.checks.whole_app import check_app
from slipway.model.app import App

Kind = Literal["check", "compare"]

_KEPT_SECONDS = 30 * 60
_FAILURE_SECONDS = 10  # long enough for a page to hear of it
_SPARE_SECONDS = 60  # past its time limit, a worker is taken for dead and the work starts again
_TELLS_EVERY_SECONDS = 0.3


class _Overtaken(Exception):
    """The draft has changed, so nobody waits for this outcome."""


@dataclass(frozen=True)
class Progress:
    done: int = 0  # sets of values
    total: int | None = None
    report: CheckReport | None = None
    comparisons: tuple[tuple[str, Comparison], ...] | None = None  # by sub-app
    effects: tuple[EffectOnApp, ...] = ()  # of a block, on each app that uses it
    has_failed: bool = False

    @property
    def is_running(self) -> bool:
        return self.report is None and self.comparisons is None and not self.has_failed


@dataclass(frozen=True)
class DraftCheck:
    """Its outcome belongs to this revision of the draft, and to this user's clusters."""

    kind: Kind
    draft: AppVersion
    user: Account

    def progress(self) -> Progress | None:
        found: Progress | None = caches["shared"].get(self._key)
        return found

    def start(self, *, afresh: bool = False) -> Progress:
        """Work that is under way is never started twice. Raises `Refused`."""
        known = self.progress()
        if known and (known.is_running or not afresh):
            return known
        self._tell(Progress())
        try:
            task = current_app.signature("apps_catalog.tasks.try_draft")
            task.delay(self.kind, self.draft.pk, self.draft.revision, str(self.user.pk))
        except (OperationalError, OSError):
            self._tell(None)
            raise refusal("The portal's workers cannot be reached.", "Try again.") from None
        return self.progress() or Progress()

    def run(self) -> None:
        outcome: Progress | None = Progress(has_failed=True)
        try:
            outcome = self._check() if self.kind == "check" else self._compare()
        except _Overtaken:
            outcome = None
        finally:
            self._tell(outcome)

    @cached_property
    def _app(self) -> App:
        return engine_app(self.draft, self.user)

    @cached_property
    def block_users(self) -> list[BlockUser]:
        return block_effects.users_of(self.draft, self.user) if self.draft.app.is_block else []

    @cached_property
    def _key(self) -> str:
        against: object = self._app.site_access
        if self.kind == "compare":
            users = repr([(each.version.pk, each.fate) for each in self.block_users])
            against = f"{self.draft.app.current_id}:{hashlib.sha256(users.encode()).hexdigest()}"
        draft = f"{self.draft.pk}:{self.draft.revision}:{self._app.digest}"
        return f"studio:{self.kind}:{draft}:{self.user.pk}:{against}"

    def _tell(self, progress: Progress | None) -> None:
        if progress is None:
            caches["shared"].delete(self._key)
            return
        seconds: float = _FAILURE_SECONDS if progress.has_failed else _KEPT_SECONDS
        if progress.is_running:
            steps = 3 if self.draft.app.is_block else 1  # an app is compared, and checked twice
            seconds = steps * surroundings_for(self.user).site.limits.check_seconds + _SPARE_SECONDS
        caches["shared"].set(self._key, progress, seconds)

    def _check(self) -> Progress:
        told = 0.0

        def tell(done: int, total: int | None) -> None:
            nonlocal told
            if time.monotonic() - told > _TELLS_EVERY_SECONDS:
                told = time.monotonic()
                if not AppVersion.objects.filter(pk=self.draft.pk, revision=self.draft.revision):
                    raise _Overtaken
                self._tell(Progress(done, total))

        return Progress(report=check_app(self._app, surroundings_for(self.user), progress=tell))

    def _compare(self) -> Progress:
        if self.draft.app.is_block:
            effects: list[EffectOnApp] = []
            for each in self.block_users:
                self._tell(Progress(len(effects), len(self.block_users)))
                effects.append(block_effects.effect_on(each, self.user))
            return Progress(comparisons=(), effects=tuple(effects))
        comparisons = []
        if current := self.draft.app.current:
            old = engine_app(current, self.user)
            for compared in compare_sub_apps(old, self._app, surroundings_for(self.user)):
                self._tell(Progress())
                comparisons.append(compared)
        return Progress(comparisons=tuple(comparisons))
