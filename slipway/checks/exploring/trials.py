"""Making Plans for an app over and over, on each of its clusters."""

import uuid
from collections.abc import Callable

from slipway.checks.exploring.candidates import SAMPLES
from slipway.checks.exploring.space import Space, Values
from slipway.model.app import App
from slipway.plan import Plan
from slipway.planning import run_stages
from slipway.planning.review.templates import branches_by_file
from slipway.planning.stages import Inputs
from slipway.planning.workings import Workings
from slipway.surroundings import Surroundings


class Trials:
    """All its Plans have one session id, so the form renders once and the commands compare."""

    def __init__(
        self, app: App, surroundings: Surroundings, cluster: str | None, session_id: str = ""
    ) -> None:
        self.app = app
        self.surroundings = surroundings
        self.session_id = session_id or str(uuid.uuid4())
        self._cluster = cluster

    def run(self, values: Values, trace: bool = False) -> tuple[Plan, Workings]:
        inputs = Inputs(self.app, values, self.surroundings, self._cluster, self.session_id, trace)
        workings = run_stages(inputs)
        return workings.plan, workings

    def spaces(self) -> list[Space]:
        """One for each cluster of the app; none if its form is broken."""
        first = self.run({})[1].filled
        if not first:
            return []
        clusters = first.form.clusters if len(first.form.clusters) > 1 else ()
        field = first.form.cluster_field
        forms = [self.run({field: name})[1].filled for name in clusters] or [first]
        by_file = branches_by_file(self.app, first.definition, self.surroundings)
        branches = [each for in_file in by_file.values() for each in in_file]
        spaces = [Space(self.app, filled.definition, branches) for filled in forms if filled]
        for space in spaces:
            if space.made_up & space.least().keys():
                space.sample = min(SAMPLES, key=self._faults_with(space))
        return spaces

    def _faults_with(self, space: Space) -> Callable[[str], int]:
        def count(sample: str) -> int:
            space.sample = sample
            plan, _ = self.run(space.least())
            return len(plan.diagnostics) + 100 * (plan.command is None)

        return count


def smallest(values: Values, space: Space, shows: Callable[[Values], bool]) -> Values:
    """Puts fields back to their defaults, many at a time at first, while `shows` still holds."""
    least = space.least()
    size = len(values)
    while size:
        changed = [name for name in values if values[name] != least.get(name)]
        for start in range(0, len(changed), size):
            undone = set(changed[start : start + size])
            fewer = least | {name: value for name, value in values.items() if name not in undone}
            if fewer != values and space.allows(fewer) and shows(fewer):
                values = fewer
        size //= 2
    return values
