"""All the processes of `slipway serve`, sandboxes included. A new form opens every 100 previews."""

from collections.abc import Iterator

from bench.catalog import own_app, publish
from bench.clusters import ListedSlurm
from bench.run import Run
from bench.served import megabytes, processes_of, served
from bench.table import Figure, Line, Target
from bench.timing import repeated
from bench.visitor import OpenForm, Visitor

_PER_FORM = 100


def measure(run: Run) -> Iterator[Line]:
    ListedSlurm(run)
    publish(own_app("erb"))
    early, late = 1000, run.count(100_000)
    with served(run) as portal:
        visitor = Visitor(portal.port)
        _preview(visitor, early)
        before = megabytes(processes_of(portal))
        _preview(visitor, late - early)
        after = megabytes(processes_of(portal))
    yield Line(
        Figure(f"Memory after {late:,} previews", [after], "MB"),
        Figure(f"after {early:,}", [before], "MB"),
        Target("at most", 1.1),
    )


def _preview(visitor: Visitor, count: int) -> None:
    for _ in range(count // _PER_FORM):
        repeated(OpenForm(visitor, "erb").type, _PER_FORM)
