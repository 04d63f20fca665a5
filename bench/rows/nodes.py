"""A preview over HTTP on a large cluster and a small one. Each node has a load of its own."""

from collections.abc import Iterator

from bench.catalog import own_app, publish
from bench.clusters import ListedSlurm
from bench.run import Run
from bench.served import served
from bench.table import Figure, Line, Target
from bench.timing import in_turns
from bench.visitor import OpenForm, Visitor

_NODES = {"large": 10_000, "small": 10}


def measure(run: Run) -> Iterator[Line]:
    for name, nodes in _NODES.items():
        ListedSlurm(run, name, nodes)
    publish(own_app("erb"))
    with served(run) as portal:
        forms = [OpenForm(Visitor(portal.port), "erb") for _ in _NODES]
        for form, name in zip(forms, _NODES, strict=True):
            form.change("cluster", name)
        large, small = in_turns(run.count(300), *(form.type for form in forms))
    yield Line(
        Figure("A preview over HTTP, 10,000 nodes", large),
        Figure("10 nodes", small),
        Target("at most", 2),
    )
