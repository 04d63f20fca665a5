"""From a click on Launch to a session, or to the reason why there is none."""

from collections.abc import Mapping
from typing import IO

from django.db import transaction

from portal.launch import plans, saved
from portal.launch.chosen_app import ChosenApp
from portal.launch.posted import page_values
from portal.launch.uploads import with_uploads
from portal.sessions import actions
from portal.sessions.models import Session
from slipway.plan import Plan


def submit(chosen: ChosenApp, plan: Plan, files: Mapping[str, IO[bytes]]) -> Session:
    """Launch the Plan with these uploads, and remember its values. Raises `Refused`."""
    chosen.refuse_if_retired()
    plan = with_uploads(plan, files, chosen.surroundings.site.limits)
    with transaction.atomic():  # a second one would hold up the worker's claim
        session = actions.launch(
            chosen.user, chosen.version, plan, page_values(plan.form), chosen.sub_app or None
        )
        if plan.form and chosen.is_current:
            saved.remember(chosen, plan.form)
    plans.forget(chosen.user, plan.session_id)
    return session
