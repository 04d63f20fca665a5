"""What keeps a sound Plan from being launched: a retired app, or a paused cluster."""

from dataclasses import replace

from apps_catalog.models import App
from portal.sessions import pauses
from slipway.model.diagnostics import Diagnostic, Refused
from slipway.model.request import Verdict
from slipway.model.site import Site
from slipway.plan import Plan

RULES = ("app-retired", "cluster-paused")


class Retired(Refused):
    def __init__(self, app: App) -> None:
        message = f"{app.name} is retired, so nobody can launch it."
        super().__init__(Diagnostic("app-retired", "error", message, app.notice.strip() or None))
        self.app = app


def with_obstacle(plan: Plan, app: App, site: Site) -> Plan:
    """The obstacle takes the place of the verdict.

    It is a warning, since the values are not at fault. A launch checks it anew, and refuses.
    """
    if app.retired:
        found = replace(Retired(app).diagnostic, severity="warning", fix=None)
    elif plan.cluster and (reason := pauses.message_for(plan.cluster)) is not None:
        message = f"{site.clusters[plan.cluster].title} is paused, and takes no launches. {reason}"
        found = Diagnostic("cluster-paused", "warning", message.strip())
    else:
        return plan
    errors = [each for each in plan.diagnostics if each.severity == "error"]
    others = [each for each in plan.diagnostics if each.severity != "error"]
    verdict = Verdict(False, found.message, taken_at=0)
    return replace(plan, verdict=verdict, diagnostics=(*errors, found, *others))
