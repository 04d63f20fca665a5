"""`slipway preview` from start to exit, sandbox and all."""

from collections.abc import Iterator
from itertools import count

from bench.catalog import APPS
from bench.commands import FRESH_ERB, fresh_erb, slipway
from bench.run import Run
from bench.table import Figure, Line
from bench.timing import in_turns

_megabytes = count(1000)


def measure(run: Run) -> Iterator[Line]:
    text, as_json, fresh = in_turns(run.count(15), _preview, lambda: _preview("--json"), fresh_erb)
    for what, samples in (("`slipway preview`", text), ("`slipway preview --json`", as_json)):
        figure = Figure(f"Cold {what}, ERB app", samples)
        yield Line(figure, Figure(FRESH_ERB, fresh))


def _preview(*options: str) -> None:
    slipway("preview", APPS / "erb", "--set", f"memory={next(_megabytes)}", *options)
