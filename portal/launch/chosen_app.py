"""The app that a user has opened: a version of it, and perhaps one of its sub-apps."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from urllib.parse import urlencode

from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import reverse

from apps_catalog.access.people import (
    Account,
    portal_groups,
    signed_in,
    surroundings_for,
    unix_groups,
)
from apps_catalog.access.roles import is_admin, is_author
from apps_catalog.models import App, AppVersion
from apps_catalog.versions.engine import engine_app
from apps_catalog.versions.launchable import launchable_named
from portal.clusters.asking import answers_for
from portal.sessions import pauses
from portal.sessions.actions import why_no_follow_on, why_no_switch
from portal.sessions.models import Session
from slipway.model import app as engine
from slipway.model.diagnostics import Diagnostic, Refused
from slipway.model.inventory import Inventory
from slipway.model.request import Verdict
from slipway.plan import Plan
from slipway.planning import make_plan
from slipway.planning.form.changes import after_change
from slipway.planning.form.fill import Filled, fill_form
from slipway.planning.form.source import form_source
from slipway.planning.submit.follow_on import EarlierJob
from slipway.schedulers.matching.start import once_cancelled
from slipway.surroundings import Surroundings

OBSTACLE_RULES = ("app-retired", "cluster-paused", "no-switch", "no-follow-on")
_ROUTES_OF_ONE_LAUNCH = ("preview", "submit", "suggestions")  # presets and links outlive it


class Retired(Refused):
    def __init__(self, app: App) -> None:
        message = f"{app.name} is retired, so nobody can launch it."
        super().__init__(Diagnostic("app-retired", "error", message, app.notice.strip() or None))
        self.app = app


@dataclass(frozen=True, eq=False)
class ChosenApp:
    user: Account
    version: AppVersion
    sub_app: str = ""
    replaces: Session | None = None  # a launch is to take the place of this session's job
    follows: Session | None = None  # a launch is to start when this session's job has ended
    waits: bool = True  # for the scheduler's answers to templates; else it raises `StillAsking`

    @classmethod
    def named(cls, user: Account, slug: str, sub_app: str = "") -> "ChosenApp":
        """The current version of an app that the user may launch. Raises Http404 or `Retired`."""
        if not (app := launchable_named(user, slug)):
            retired = App.objects.filter(slug=slug, retired=True, current__isnull=False).first()
            raise Retired(retired) if retired and _was_open_to(retired, user) else Http404
        assert app.current
        app.current.app = app  # spares a query
        return cls(user, app.current, sub_app)

    @classmethod
    def asked_for(cls, request: HttpRequest, slug: str) -> "ChosenApp":
        """`switch` or `follow` names a session of the user's own, of that app."""
        sub_app, version = request.GET.get("sub_app", ""), request.GET.get("version", "")
        chosen = cls.in_version(signed_in(request), slug, version, sub_app)
        if not (how := next((x for x in ("switch", "follow") if x in request.GET), None)):
            return chosen
        own = Session.objects.of(chosen.user).filter(version__app=chosen.version.app_id)
        try:
            session = get_object_or_404(own, pk=request.GET[how])
        except ValidationError:
            raise Http404 from None
        if how == "switch":
            return replace(chosen, replaces=session)
        return replace(chosen, follows=session)

    @classmethod
    def in_version(cls, user: Account, slug: str, version: str, sub_app: str) -> "ChosenApp":
        """Those who may edit an app may also name a `version`, such as their draft."""
        if "\0" in slug + sub_app:  # which PostgreSQL would answer with an error
            raise Http404
        if not version:
            return cls.named(user, slug, sub_app)
        if not version.isdecimal():
            raise Http404
        editable = App.objects.editable_by(user).filter(slug=slug)
        versions = AppVersion.objects.filter(app__in=editable).select_related("app")
        return cls(user, get_object_or_404(versions, pk=version[:18]), sub_app)

    @cached_property
    def app(self) -> engine.App:
        return engine_app(self.version, self.user, self.sub_app)

    @cached_property
    def surroundings(self) -> Surroundings:
        """Raises `Refused` for a user who has no Unix account."""
        usual, old = surroundings_for(self.user), self.replaces
        if not self.waits:
            usual = replace(usual, ask=partial(answers_for, self.user, waits=False))
        if not old:
            return usual

        def inventory(cluster: str) -> Inventory | None:
            found = usual.inventory(cluster)
            return once_cancelled(found, old.job_id) if found and cluster == old.cluster else found

        return replace(usual, inventory=cache(inventory))

    @cached_property
    def is_for_author(self) -> bool:
        return is_author(self.user)

    @property
    def is_current(self) -> bool:
        return self.version.pk == self.version.app.current_id

    @property
    def runs_scripts(self) -> bool:
        return self.version.scripts_reach(self.user)

    def plan(
        self, values: Mapping[str, object], session_id: str, cluster: str | None = None
    ) -> Plan:
        plan = make_plan(
            self.app,
            values,
            self.surroundings,
            cluster=cluster,
            session_id=session_id,
            trace=self.version.is_draft,
            held=self.replaces is not None,
            after=EarlierJob(self.follows.cluster, self.follows.job_id) if self.follows else None,
        )
        return _with_obstacle(plan, self)

    def refuse_if_retired(self) -> None:
        """Its editors can still name a version of it, to work on that in the studio."""
        if self.version.app.retired:
            raise Retired(self.version.app)

    def filled(self, values: Mapping[str, str], session_id: str) -> Filled | None:
        """Only the form, so no template sees the values. None if the form is broken."""
        source = form_source(self.app, self.surroundings, session_id)
        try:
            return fill_form(self.app, source, values, self.surroundings) if source.root else None
        except Refused:
            return None

    def after_change(
        self, values: Mapping[str, str], name: str | None, session_id: str
    ) -> dict[str, str]:
        return after_change(self.app, values, name, self.surroundings, session_id=session_id)

    def url(self, route: str = "form", query: Mapping[str, object] | None = None) -> str:
        own = {"sub_app": self.sub_app, "version": "" if self.is_current else self.version.pk}
        if (earlier := self.replaces or self.follows) and route in _ROUTES_OF_ONE_LAUNCH:
            own["switch" if self.replaces else "follow"] = str(earlier.pk)
        text = urlencode({**{key: each for key, each in own.items() if each}, **(query or {})})
        return reverse(f"launch:{route}", args=[self.version.app.slug]) + (text and f"?{text}")


def _was_open_to(app: App, user: Account) -> bool:
    """Others are not told that a restricted app exists."""
    if not app.restricted or is_admin(user) or app.is_owned_by(user):
        return True
    return app.launch_groups.filter(name__in=portal_groups(user) | unix_groups(user)).exists()


def _with_obstacle(plan: Plan, chosen: ChosenApp) -> Plan:
    """A retired app, a paused cluster, or a switch or follow-on that is too late, as the verdict.

    It is only a warning, since the values are not at fault. A launch checks again, and refuses.
    """
    app, site = chosen.version.app, chosen.surroundings.site
    if app.retired:
        found = replace(Retired(app).diagnostic, severity="warning", fix=None)
    elif chosen.replaces and (too_late := why_no_switch(chosen.replaces)):
        found = replace(too_late, severity="warning", fix=None)
    elif chosen.follows and (too_late := why_no_follow_on(chosen.follows)):
        found = replace(too_late, severity="warning")
    elif plan.cluster and (reason := pauses.for_previews().get(plan.cluster)) is not None:
        message = f"{site.clusters[plan.cluster].title} is paused, and takes no launches. {reason}"
        found = Diagnostic("cluster-paused", "warning", message.strip())
    else:
        return plan
    errors = [each for each in plan.diagnostics if each.severity == "error"]
    others = [each for each in plan.diagnostics if each.severity != "error"]
    verdict = Verdict(False, found.message, taken_at=0)
    return replace(plan, verdict=verdict, diagnostics=(*errors, found, *others))
