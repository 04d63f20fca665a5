"""A keystroke's round trip to `slipway serve`, with a verdict from an inventory of 100 nodes."""

from collections.abc import Iterator

from bench.catalog import own_app, publish
from bench.clusters import ListedSlurm
from bench.commands import FRESH_ERB, fresh_erb
from bench.run import Run
from bench.served import served
from bench.table import Figure, Line, Target
from bench.timing import milliseconds, repeated
from bench.visitor import OpenForm, Visitor


def measure(run: Run) -> Iterator[Line]:
    ListedSlurm(run)
    publish(own_app("erb"))
    previews, fresh = [], []
    with served(run) as portal:
        form = OpenForm(Visitor(portal.port), "erb")
        repeated(form.type, run.count(100))
        for _ in range(run.count(20)):
            fresh.append(milliseconds(fresh_erb))
            previews += repeated(form.type, 50)
    yield Line(
        Figure("A preview over HTTP, signed in, ERB app", previews),
        Figure(FRESH_ERB, fresh),
        Target("faster by", 30),
    )
