"""The one function that makes a Plan. Nothing else builds a command."""

import uuid
from collections.abc import Mapping

from slipway.model.app import App
from slipway.plan import Plan
from slipway.planning.stages import Inputs, fill_in_form, make_command, make_job, render_templates
from slipway.planning.submit.follow_on import EarlierJob
from slipway.planning.workings import Workings
from slipway.surroundings import Surroundings


def make_plan(
    app: App,
    values: Mapping[str, object],
    surroundings: Surroundings,
    *,
    cluster: str | None = None,
    session_id: str | None = None,
    trace: bool = False,
    held: bool = False,
    after: EarlierJob | None = None,
) -> Plan:
    """What a launch with these values would do. Bad input gives diagnostics, never an exception.

    - `cluster` wins over the clusters that the app names.
    - `session_id` fixes the session's folder. Keep it while a form is open, so that the form's
      template renders only once.
    - `trace` finds the template lines that did not run.
    - `held` submits the job on hold, for a switch. The verdict is that of the released job.
    - `after` names a job that must end before this one starts, for a follow-on.
    """
    session_id = session_id or str(uuid.uuid4())
    inputs = Inputs(app, values, surroundings, cluster, session_id, trace, held, after)
    return run_stages(inputs).plan


def run_stages(inputs: Inputs) -> Workings:
    """Stops at the first stage that leaves the next one nothing to work on."""
    form = fill_in_form(inputs)
    if not form.filled:
        return Workings(inputs, form)

    templates = render_templates(inputs, form.filled)
    if not (templates.submit.root and templates.scheduler):
        return Workings(inputs, form, templates)

    job = make_job(inputs, form.filled, templates, templates.scheduler)
    command = make_command(inputs, job.job, form.filled.form, templates.scheduler)
    return Workings(inputs, form, templates, job, command)
