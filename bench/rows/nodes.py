"""A preview over HTTP on a large cluster and a small one. Each node has a load of its own."""

from collections.abc import Iterator

from bench.catalog import own_app, publish
from bench.clusters import ListedSlurm
from bench.run import Run
from bench.served import served
from bench.table import Figure, Line, Target
from bench.timing import in_turns
from bench.visitor import OpenForm, Visitor
from portal.clusters.models import StoredStanding
from tests.services.waiting import wait_for

_SIZES = {"large": (10_000, 50_000, 20_000), "small": (10, 50, 20)}


def measure(run: Run) -> Iterator[Line]:
    for name, (nodes, jobs, associations) in _SIZES.items():
        ListedSlurm(run, name, nodes).make_busy(jobs, associations)
    publish(own_app("erb"))
    with served(run) as portal:
        forms = [OpenForm(Visitor(portal.port), "erb") for _ in _SIZES]
        for form, name in zip(forms, _SIZES, strict=True):
            form.change("cluster", name)
        wait_for(lambda: all(map(_has_limits, forms, _SIZES)), "the user's limits")
        large, small = in_turns(run.count(300), *(form.type for form in forms))
    yield Line(
        Figure("A preview over HTTP, 10,000 nodes, 50,000 jobs, 20,000 associations", large),
        Figure("10 nodes, 50 jobs, 20 associations", small),
        Target("at most", 2),
    )


def _has_limits(form: OpenForm, cluster: str) -> bool:
    form.type()  # which asks for them
    stored = StoredStanding.objects.filter(cluster=cluster).first()
    return bool(stored and stored.standing and stored.standing.limits)
