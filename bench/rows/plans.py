"""`make_plan` beside OOD's render. They do not do the same work.

A Plan also has template/ rendered, the job script, the command and diagnostics. OOD renders the
form each time, and Slipway once for each form that is opened. So the first Plan of an open form
has a line of its own. Both sides are warm, and for public apps a sample is one app's median.
"""

import statistics
import uuid
from collections.abc import Iterator
from contextlib import closing
from itertools import count
from pathlib import Path

from bench.catalog import APPS, public_apps
from bench.ood import ood_median
from bench.run import LeftOut, Run
from bench.table import Figure, Line, Target
from bench.timing import repeated
from slipway.app_folder import read_app
from slipway.model.form import NUMBER_WIDGETS, Field
from slipway.planning import make_plan
from slipway.render.renderer import Renderer
from slipway.runners.this_user import ThisUser
from slipway.site_files import load_site
from slipway.surroundings import Surroundings
from slipway.user import User

_ADAPTERS = ("slurm", "torque")  # an app's `native` is a list, or a mapping for Torque
_numbers = count()


def measure(run: Run) -> Iterator[Line]:
    for adapter in _ADAPTERS:
        (run.clusters / f"{adapter}.yml").write_text(f"v2: {{job: {{adapter: {adapter}}}}}")
    site = load_site()
    with closing(Renderer(site)) as renderer:
        surroundings = Surroundings(site, User.current(), renderer, ThisUser())
        yield from _jinja(run, surroundings)
        yield from _public(run, surroundings)


def _jinja(run: Run, surroundings: Surroundings) -> Iterator[Line]:
    form, ours, theirs = _Form(APPS / "jinja", surroundings), [], []
    for _ in range(run.count(5)):
        theirs.append(ood_median(run, APPS / "erb", form.cluster, run.count(200)))
        ours += repeated(form.change, run.count(200))
    yield Line(
        Figure("Making a Plan, Jinja app", ours),
        Figure("OOD on the same app in ERB", list(filter(None, theirs))),
    )


def _public(run: Run, surroundings: Surroundings) -> Iterator[Line]:
    folders, times = public_apps(run), run.count(60)
    later, first, theirs = [], [], []
    for folder in folders:
        form = _Form(folder, surroundings)
        if form.cluster and (median := ood_median(run, folder, form.cluster, times)):
            theirs.append(median)
            later.append(statistics.median(repeated(form.change, times)))
            first.append(statistics.median(repeated(form.open_again, times)))
    if not theirs:
        raise LeftOut("public apps, as none of them renders on both sides")
    ood = Figure("OOD's in-process render", theirs)
    which = f"{len(theirs)} public ERB apps (those of {len(folders)} that both render)"
    yield Line(Figure(f"Making a Plan, {which}", later), ood, Target("at most", 1.5))
    yield Line(Figure("The first Plan of a newly opened form", first), ood, Target("at most", 1.5))


class _Form:
    """`cluster` is the first on which the app makes a command, or blank."""

    def __init__(self, folder: Path, surroundings: Surroundings) -> None:
        self._app, self._surroundings = read_app(folder, surroundings.site.limits), surroundings
        self._session_id = str(uuid.uuid4())
        self.cluster, self._fields = "", []
        for cluster in _ADAPTERS:
            plan = make_plan(
                self._app, {}, surroundings, cluster=cluster, session_id=self._session_id
            )
            if plan.form and plan.command:
                self.cluster = cluster
                self._fields = [each for each in plan.form.fields if _can_change(each)]
                break

    def change(self) -> None:
        number = next(_numbers)
        values = {each.name: _value(each, number) for each in self._fields}
        make_plan(
            self._app, values, self._surroundings, cluster=self.cluster, session_id=self._session_id
        )

    def open_again(self) -> None:
        self._session_id = str(uuid.uuid4())
        self.change()


def _can_change(field: Field) -> bool:
    is_typed = field.widget in NUMBER_WIDGETS or field.name == "bc_account"
    return is_typed and not (field.fixed or field.hidden or field.readonly)


def _value(field: Field, number: int) -> str:
    if field.widget not in NUMBER_WIDGETS:
        return f"project{number}"
    least = int(field.min or 1)
    return str(least + number % max(1, int(field.max or 1000) - least + 1))
