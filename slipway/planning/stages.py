"""The four stages that make a Plan. Each returns what it made, with the problems that it found."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, replace

from slipway.model import session_files
from slipway.model.app import App, language_of
from slipway.model.cluster import Cluster
from slipway.model.command import Command
from slipway.model.diagnostics import NOWHERE, Diagnostic, Origin, Refused
from slipway.model.form import Form
from slipway.model.job import Job
from slipway.plan import StagedFile
from slipway.planning import asking
from slipway.planning.form.built_in import built_in_settings
from slipway.planning.form.definition import Definition
from slipway.planning.form.fill import Filled, fill_form
from slipway.planning.form.site_fields import settle
from slipway.planning.form.source import form_source
from slipway.planning.form.template_values import erb_values, jinja_values
from slipway.planning.form.uploads import review_uploads
from slipway.planning.jobscript.build import JobScript, job_script
from slipway.planning.problems import Problems
from slipway.planning.review.forms import review_form
from slipway.planning.review.rules.submit import field_overridden, script_shut_out
from slipway.planning.review.templates import (
    fields_named,
    remember_names,
    review_template,
    with_its_cause,
)
from slipway.planning.submit import own_keys, staged_files
from slipway.planning.submit.cluster_choice import choose_cluster, overruled_choice, usable_cluster
from slipway.planning.submit.follow_on import EarlierJob, following
from slipway.planning.submit.script_keys import ScriptKeys
from slipway.planning.submit.submit_file import SubmitFile, read_submit, submit_paths
from slipway.planning.submit.verdict_problems import with_verdict_problems
from slipway.render.rendered import Rendered, Role, Scope
from slipway.render.yaml.document import Node
from slipway.schedulers.base import Scheduler, Submission
from slipway.schedulers.registry import scheduler_for
from slipway.surroundings import Surroundings


@dataclass(frozen=True)
class Inputs:
    """The arguments of `make_plan`."""

    app: App
    values: Mapping[str, object]
    surroundings: Surroundings
    cluster: str | None
    session_id: str
    trace: bool
    held: bool = False
    after: EarlierJob | None = None

    @property
    def folder(self) -> str:
        return self.surroundings.site.session_folder(self.surroundings.user, self.session_id)


@dataclass(frozen=True)
class FormStage:
    filled: Filled | None  # None for a form that cannot be read
    output: str  # what the form's template printed
    problems: Problems


@dataclass(frozen=True)
class TemplateStage:
    rendered: Mapping[str, Rendered]  # by path: the submit files, then those of template/
    submit: SubmitFile
    cluster: Cluster | None  # None where the user has no such cluster
    scheduler: Scheduler | None  # also None where Slipway lacks the cluster's adapter
    problems: Problems
    of_the_site: Mapping[str, Node]  # by field: what the site's own fields set


@dataclass(frozen=True)
class JobStage:
    job: Job
    script: JobScript
    files: tuple[StagedFile, ...]
    problems: Problems


@dataclass(frozen=True)
class CommandStage:
    submission: Submission
    problems: Problems


def fill_in_form(inputs: Inputs) -> FormStage:
    """Reads the form, puts the values in, applies its dynamic rules and validates the result."""
    app, surroundings = inputs.app, inputs.surroundings
    filled, output, problems = None, "", Problems()
    try:
        if inputs.cluster:
            usable_cluster(inputs.cluster, NOWHERE, surroundings)
        source = form_source(app, surroundings, inputs.session_id)
        output, problems = source.output, Problems.with_firm_errors(source.diagnostics)
        if source.root:
            filled = fill_form(app, source, inputs.values, surroundings, inputs.cluster)
            of_files = review_uploads(
                filled.form, filled.typed, inputs.folder, surroundings.site.limits
            )
            problems += Problems(
                (*filled.diagnostics, *of_files),
                review_form(app, filled.definition, surroundings.site),
            )
    except Refused as refusal:
        problems += Problems((refusal.diagnostic,))
    return FormStage(filled, output, problems)


def render_templates(inputs: Inputs, filled: Filled) -> TemplateStage:
    """Renders the submit file and the files in template/. The submit file decides the cluster."""
    app, surroundings, definition = inputs.app, inputs.surroundings, filled.definition
    settled = settle(app, filled.form, definition.of_the_site, definition.cluster, surroundings)
    if settled.settings:
        filled = replace(filled, form=settled.form)
    paths = submit_paths(app, definition)
    in_folder: dict[str, Role] = dict.fromkeys(
        staged_files.template_folder(app).templates, "template"
    )
    roles: dict[str, Role] = {
        p: "submit" if p in paths else "template" for p in (*paths, *in_folder)
    }
    rendered = _render(inputs, roles, filled.form, definition.cluster)
    submit = read_submit([rendered[path] for path in paths], filled.typed, surroundings.site.limits)

    cluster, scheduler, about_cluster = None, None, Problems()
    try:
        cluster = choose_cluster(inputs.cluster, submit.root, filled, surroundings)
        if cluster.id != definition.cluster:
            rendered |= _render(inputs, in_folder, filled.form, cluster.id)
        overruled = overruled_choice(filled, cluster, inputs.values, surroundings.site)
        about_cluster = Problems(ignorable=tuple(overruled))
        scheduler = scheduler_for(cluster)
    except Refused as refusal:
        about_cluster += Problems((refusal.diagnostic,))

    reviews = (_review(inputs, rendered[path], roles[path], definition) for path in roles)
    problems = Problems.with_firm_errors(settled.diagnostics) + submit.problems
    problems = sum(reviews, problems) + about_cluster
    return TemplateStage(rendered, submit, cluster, scheduler, problems, settled.settings)


def make_job(
    inputs: Inputs, filled: Filled, templates: TemplateStage, scheduler: Scheduler
) -> JobStage:
    """Merges the submit file over the built-in fields' settings, into a job and its script."""
    app, folder, form = inputs.app, inputs.folder, filled.form
    built_in = built_in_settings(form, scheduler, templates.of_the_site)
    submit = templates.submit.root or Node({})
    overridden = field_overridden.find(form, built_in, submit, _read_by_submit(inputs, templates))
    settings = Node({})
    for layer in (*built_in.values(), submit):
        settings = settings.merged(layer)

    keys = ScriptKeys(settings.get("script"), filled.typed)
    options = own_keys.values(app, folder, inputs.surroundings.site.job_name_prefix) | keys.values
    job = Job(
        inputs.session_id,
        folder,
        f"{folder}/{session_files.JOB_SCRIPT}",
        inputs.surroundings.user.name,
        inputs.surroundings.user.groups,
        typed={name: field.value for name, field in filled.typed.items()},
        origins=keys.origins | {k: own_keys.ORIGINS[k] for k in options.keys() - keys.values},
        **options,
    )
    connect = settings.get("batch_connect").entries
    script = job_script(
        {key: node.plain() for key, node in connect.items()},
        {key: (node.key or node).origin for key, node in connect.items()},
        scheduler,
        folder,
        job.shell_path,
        scheduler.exports(job),
        typed={key: _typed_in(node, job.typed) for key, node in connect.items()},
        has_gpus=lambda: _has_gpus(inputs, job, scheduler),
    )
    files = (
        *staged_files.from_template_folder(app, templates.rendered),
        *staged_files.records(form, script.text or "", options),
    )
    shut_out = script_shut_out.find(app, connect, scheduler.cluster, script.template)
    problems = Problems(ignorable=(*overridden, *shut_out)) + keys.problems
    return JobStage(job, script, files, problems + Problems.with_firm_errors(script.diagnostics))


def make_command(inputs: Inputs, job: Job, form: Form, scheduler: Scheduler) -> CommandStage:
    """Has the scheduler turn the job into its command, with a verdict from the inventory.

    If there is a command, an author may ignore its errors and let the real scheduler judge.
    """
    submission = scheduler.submission(job, inputs.surroundings.inventory(scheduler.cluster.id))
    if not (command := submission.command):
        return CommandStage(submission, Problems.with_firm_errors(submission.diagnostics))
    if inputs.after:
        try:
            submission = following(inputs.after, submission, scheduler)
        except Refused as why_not:
            own = Problems(ignorable=submission.diagnostics)
            return CommandStage(submission, Problems((why_not.diagnostic,)) + own)
    submission = with_verdict_problems(submission, job, form)
    stage = CommandStage(submission, Problems(ignorable=submission.diagnostics))
    return _on_hold(stage, job, command, scheduler) if inputs.held else stage


def _on_hold(stage: CommandStage, job: Job, command: Command, scheduler: Scheduler) -> CommandStage:
    """For a switch. The command changes, and the verdict stays that of the released job."""
    submission, problems = stage.submission, stage.problems
    if job.submit_as_hold or not scheduler.can_switch(command):
        message = f"This job on {scheduler.cluster.title} cannot take the place of another."
        refusal = Diagnostic("no-switch", "error", message, "Cancel that one, then launch this.")
        return CommandStage(submission, Problems((refusal,)) + problems)
    why = Origin(added_because="It is held until the job that it replaces is cancelled.")
    on_hold = replace(job, submit_as_hold=True, origins={**job.origins, "submit_as_hold": why})
    held = scheduler.submission(on_hold, None)
    return CommandStage(replace(submission, command=held.command, words=held.words), problems)


def _typed_in(node: Node, typed: Mapping[str, str]) -> list[str]:
    names = (name for item in node.items for name in item.origin.fields) if typed else ()
    return [typed[name] for name in names if name in typed]


def _has_gpus(inputs: Inputs, job: Job, scheduler: Scheduler) -> bool:
    """Only the scheduler can read `native`, and `local` leaves `resources` out of its request."""
    if job.gpus_per_node or (job.resources and job.resources.gpus):
        return True
    request = scheduler.submission(job, inputs.surroundings.inventory(scheduler.cluster.id)).request
    return bool(request and request.gpus)


def _render(
    inputs: Inputs, roles: Mapping[str, Role], form: Form, cluster: str | None
) -> dict[str, Rendered]:
    app, surroundings = inputs.app, inputs.surroundings
    session = {
        "id": inputs.session_id,
        "token": app.token,
        "title": form.title or app.name,
        "cluster_id": cluster or "",
        "staged_root": inputs.folder,
        "created_at": int(time.time()),
    }
    scope = Scope(
        erb_values(form),
        jinja_values(form),
        session,
        cluster=surroundings.site.clusters.get(cluster or ""),
        inventory=surroundings.inventory(cluster) if cluster else None,
    )
    results = asking.render(app, list(roles.items()), scope, surroundings, trace=inputs.trace)
    for each in results:
        remember_names(app, each, roles[each.file], surroundings)
    return {each.file: each for each in results}


def _review(inputs: Inputs, rendered: Rendered, role: Role, definition: Definition) -> Problems:
    """What went wrong while the template ran, then the other mistakes in its code."""
    in_code = review_template(
        inputs.app, rendered.file, role, definition.form, inputs.surroundings, definition.form_list
    )
    in_run = [with_its_cause(found, in_code) for found in rendered.diagnostics]
    reported = {(found.rule, found.line) for found in in_run}
    others = tuple(found for found in in_code if (found.rule, found.line) not in reported)
    return Problems.with_firm_errors(in_run) + Problems(ignorable=others)


def _read_by_submit(inputs: Inputs, templates: TemplateStage) -> set[str]:
    """The fields that the submit files read, in this run or in any other branch."""
    read: set[str] = set()
    for path in filter(language_of, templates.submit.paths):
        named = fields_named(inputs.app, path, "submit", inputs.surroundings)
        read |= templates.rendered[path].fields_read | (named or set())
    return read
