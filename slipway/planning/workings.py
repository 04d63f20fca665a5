"""What the stages made, and the Plan that it adds up to. `slipway check` looks at both."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from slipway.model import blocks
from slipway.model.app import language_of
from slipway.model.diagnostics import has_errors
from slipway.model.request import Verdict
from slipway.plan import Plan
from slipway.planning.form.fill import Filled
from slipway.planning.form.template_values import given_values
from slipway.planning.problems import Problems
from slipway.planning.stages import CommandStage, FormStage, Inputs, JobStage, TemplateStage
from slipway.planning.submit.script_keys import plain_native
from slipway.render.rendered import Rendered

_NOT_CHECKED = "Whether it fits is checked once the errors are mended."


@dataclass(frozen=True)
class Workings:
    """A stage that was not reached is None."""

    inputs: Inputs
    form: FormStage
    templates: TemplateStage | None = None
    job: JobStage | None = None
    command: CommandStage | None = None

    @property
    def filled(self) -> Filled | None:
        return self.form.filled

    @property
    def rendered(self) -> Mapping[str, Rendered]:
        return self.templates.rendered if self.templates else {}

    @cached_property
    def plan(self) -> Plan:
        inputs, templates, rendered = self.inputs, self.templates, self.rendered.values()
        stages = (self.form, templates, self.job, self.command)
        problems = sum((stage.problems for stage in stages if stage), Problems())
        plan = Plan(
            inputs.session_id,
            inputs.folder,
            inputs.app.digest,
            form=self.filled.form if self.filled else None,
            output=self.form.output + "".join(each.output for each in rendered),
            diagnostics=problems.shown(inputs.app),
            lines_not_run={each.file: each.lines_not_run for each in rendered if inputs.trace},
        )
        if not (plan.form and templates):
            return plan

        paths = templates.submit.paths
        own = [path for path in paths if not blocks.name_at(path)]
        language = next(filter(None, map(language_of, [*own[:1], *paths])), None)
        plan = replace(
            plan,
            given=given_values(plan.form, language),
            submit_file=paths[-1] if paths else None,
            submit_yaml=templates.submit.text,
            cluster=templates.cluster.id if templates.cluster else None,
            scheduler=templates.scheduler.id if templates.scheduler else None,
        )
        if not (self.job and self.command):
            return plan

        submission, native = self.command.submission, plain_native(self.job.job.native)
        verdict, container = submission.verdict, self.job.script.container
        if verdict and verdict.fits and has_errors(plan.diagnostics):
            # The job was made without the refused values, so "it fits" would mislead.
            verdict = Verdict(None, _NOT_CHECKED, verdict.taken_at)
            said = tuple(each for each in plan.diagnostics if each.rule != "must-wait")
            plan = replace(plan, diagnostics=said)
        return replace(
            plan,
            native=[] if native is None else native,
            template=self.job.script.kind,
            script=self.job.script.text,
            files=self.job.files,
            connection_keys=self.job.script.connection_keys,
            container=container.command if container else None,
            command=submission.command,
            words=submission.words,
            request=submission.request,
            verdict=verdict,
        )
