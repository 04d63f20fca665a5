"""The one function that makes a Plan. Nothing else builds a command."""

import time
import uuid
from collections.abc import Mapping
from typing import Any

from slipway.model import session_files
from slipway.model.app import App, language_of
from slipway.model.cluster import Cluster
from slipway.model.diagnostics import NOWHERE, SEVERITIES, Diagnostic, Refused, has_errors
from slipway.model.form import Form
from slipway.model.job import Job
from slipway.model.request import Verdict
from slipway.plan import Plan
from slipway.planning.form.built_in import built_in_settings
from slipway.planning.form.fill import Filled, fill_form
from slipway.planning.form.source import form_source
from slipway.planning.form.template_values import erb_values, given_values, jinja_values
from slipway.planning.jobscript.build import job_script
from slipway.planning.review.forms import review_form
from slipway.planning.review.ignore_comments import is_silenced
from slipway.planning.review.rules.submit import field_overridden
from slipway.planning.review.templates import fields_named, review_template
from slipway.planning.submit import own_keys, staged_files
from slipway.planning.submit.cluster_choice import choose_cluster, overruled_choice, usable_cluster
from slipway.planning.submit.script_keys import ScriptKeys
from slipway.planning.submit.submit_file import read_submit, submit_paths
from slipway.render.rendered import Rendered, Role, Scope
from slipway.render.yaml.document import Node
from slipway.schedulers.base import Scheduler
from slipway.schedulers.registry import scheduler_for
from slipway.surroundings import Surroundings

_NOT_CHECKED = "Whether it fits is checked once the errors are mended."


def make_plan(
    app: App,
    values: Mapping[str, object],
    surroundings: Surroundings,
    *,
    cluster: str | None = None,
    session_id: str | None = None,
    trace: bool = False,
) -> Plan:
    """What a launch with these values would do. Bad input gives diagnostics, never an exception.

    `cluster` wins over the clusters that the app names. Pass the same `session_id` for as long as
    a form is open: it fixes the session's folder, and the form renders once for it. `trace` finds
    the template lines that did not run.
    """
    return Planning(app, surroundings, cluster, session_id, trace).plan(values)


class Planning:
    """The making of one Plan. `filled` and `rendered` show its workings to `slipway check`."""

    def __init__(
        self,
        app: App,
        surroundings: Surroundings,
        cluster: str | None = None,
        session_id: str | None = None,
        trace: bool = False,
    ) -> None:
        self._app = app
        self._around = surroundings
        self._forced_cluster = cluster
        self._session_id = session_id or str(uuid.uuid4())
        self._folder = surroundings.site.session_folder(surroundings.user, self._session_id)
        self._trace = trace
        self._parts: dict[str, Any] = {}
        self._refusals: list[Diagnostic] = []
        self._findings: list[Diagnostic] = []  # those that a comment in the app can silence
        self._output = ""
        self.filled: Filled | None = None
        self.rendered: dict[str, Rendered] = {}

    def plan(self, values: Mapping[str, object]) -> Plan:
        try:
            if filled := self._fill(values):
                self._make_job(filled, values.get(filled.form.cluster_field))
        except Refused as refusal:
            self._refusals.append(refusal.diagnostic)
        heard = (found for found in self._findings if not is_silenced(found, self._app))
        diagnostics = dict.fromkeys([*self._refusals, *heard])
        verdict = self._parts.get("verdict")
        if verdict and verdict.fits and has_errors(diagnostics):
            # What fits is the job without the values that were refused, which nobody asked for.
            self._parts["verdict"] = Verdict(None, _NOT_CHECKED, verdict.taken_at)
        rendered = self.rendered.values()
        return Plan(
            self._session_id,
            self._folder,
            self._app.digest,
            output=self._output + "".join(each.output for each in rendered),
            diagnostics=tuple(
                sorted(diagnostics, key=lambda found: SEVERITIES.index(found.severity))
            ),
            lines_not_run={each.file: each.lines_not_run for each in rendered if self._trace},
            **self._parts,
        )

    def _report(self, diagnostics: tuple[Diagnostic, ...]) -> None:
        for found in diagnostics:
            (self._refusals if found.severity == "error" else self._findings).append(found)

    def _fill(self, values: Mapping[str, object]) -> Filled | None:
        if self._forced_cluster:
            usable_cluster(self._forced_cluster, NOWHERE, self._around)
        source = form_source(self._app, self._around, self._session_id)
        self._output = source.output
        self._report(source.diagnostics)
        if source.root is None:
            return None
        self.filled = fill_form(self._app, source, values, self._around, self._forced_cluster)
        self._parts["form"] = self.filled.form
        self._refusals += self.filled.diagnostics
        self._findings += review_form(self._app, self.filled.definition)
        return self.filled

    def _make_job(self, filled: Filled, asked_cluster: object) -> None:
        form = filled.form
        paths = submit_paths(self._app, filled.definition.root)
        templates = list(staged_files.template_folder(self._app).templates)
        roles: dict[str, Role] = {
            p: "submit" if p in paths else "template" for p in paths + templates
        }
        self._render(roles, form, filled.definition.cluster)

        typed = filled.typed
        submit = read_submit(
            [self.rendered[path] for path in paths], typed, self._around.site.limits
        )
        self._refusals += submit.refusals
        self._findings += submit.findings
        self._parts |= {
            "given": given_values(form, language_of(paths[0]) if paths else None),
            "submit_file": paths[-1] if paths else None,
            "submit_yaml": "\n".join(submit.texts) if submit.texts or submit.root else None,
        }
        try:
            cluster = choose_cluster(self._forced_cluster, submit.root, filled, self._around)
            if cluster.id != filled.definition.cluster:
                self._render(dict.fromkeys(templates, "template"), form, cluster.id)
        finally:
            self._review(roles, filled.definition.form)
        self._parts["cluster"] = cluster.id
        self._findings += overruled_choice(filled, cluster, asked_cluster, self._around.site)
        scheduler = scheduler_for(cluster)
        self._parts["scheduler"] = scheduler.id
        if submit.root:
            settings = self._over_built_in(submit.root, paths, form, scheduler)
            self._submit(settings, ScriptKeys(settings.get("script"), typed), filled, cluster)

    def _render(self, roles: Mapping[str, Role], form: Form, cluster: str | None) -> None:
        around, app = self._around, self._app
        session = {
            "id": self._session_id,
            "token": app.token,
            "title": form.title or app.name,
            "cluster_id": cluster or "",
            "staged_root": self._folder,
            "created_at": int(time.time()),
        }
        scope = Scope(
            erb_values(form),
            jinja_values(form),
            session,
            cluster=around.site.clusters.get(cluster or ""),
            inventory=around.inventory(cluster) if cluster else None,
        )
        results = around.renderer.render(
            app, list(roles.items()), scope, around.user, around.runner, trace=self._trace
        )
        self.rendered |= {each.file: each for each in results}

    def _review(self, roles: Mapping[str, Role], form: Form) -> None:
        for path, role in roles.items():
            self._report(self.rendered[path].diagnostics)
            if language_of(path):
                said = {(found.rule, found.line) for found in self.rendered[path].diagnostics}
                static = review_template(self._app, path, role, form, self._around)
                self._findings += (each for each in static if (each.rule, each.line) not in said)

    def _over_built_in(
        self, submit: Node, paths: list[str], form: Form, scheduler: Scheduler
    ) -> Node:
        built_in = built_in_settings(form, scheduler)
        read: set[str] = set()
        for path in filter(language_of, paths):
            named = fields_named(self._app, path, "submit", self._around)
            read |= self.rendered[path].fields_read | (named or set())
        self._findings += field_overridden.find(form, built_in, submit, read)
        settings = Node({})
        for each in [*built_in.values(), submit]:
            settings = settings.merged(each)
        return settings

    def _submit(self, settings: Node, keys: ScriptKeys, filled: Filled, cluster: Cluster) -> None:
        self._refusals += keys.refusals
        self._findings += keys.findings
        said = {key: value for key, value in keys.values.items() if value is not None}
        options: dict[str, Any] = own_keys.values(self._app, self._folder) | said
        job = Job(
            self._session_id,
            self._folder,
            f"{self._folder}/{session_files.JOB_SCRIPT}",
            self._around.user.name,
            typed={name: field.value for name, field in filled.typed.items()},
            origins=keys.origins | {k: own_keys.ORIGINS[k] for k in options.keys() - said},
            **options,
        )
        connect = settings.get("batch_connect").entries
        script = job_script(
            {key: node.plain() for key, node in connect.items()},
            {key: (node.key or node).origin for key, node in connect.items()},
            cluster,
            self._folder,
            job.shell_path,
        )
        submission = scheduler_for(cluster).submission(job, self._around.inventory(cluster.id))
        self._report(script.diagnostics)
        if submission.command:
            self._findings += submission.diagnostics
        else:
            self._report(submission.diagnostics)

        native = [word.text for word in job.native] if isinstance(job.native, tuple) else job.native
        if native is not None:
            options["native"] = native
        folder = staged_files.template_folder(self._app)
        self._parts |= {
            "native": [] if native is None else native,
            "command": submission.command,
            "words": submission.words,
            "request": submission.request,
            "verdict": submission.verdict,
            "template": script.template,
            "script": script.text,
            "files": (
                *folder.copies,
                *staged_files.rendered_files(
                    self._app, map(self.rendered.__getitem__, folder.templates)
                ),
                *staged_files.records(filled.form, script.text or "", options),
            ),
        }
