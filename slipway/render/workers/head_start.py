"""Starts Ruby on a guess, before a short command has imported what reads the app and the site.

A pool takes the process only if it would have started the very same program.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from slipway.model.app import language_of
from slipway.model.diagnostics import Refused
from slipway.model.site import Site
from slipway.render.workers.process import Process
from slipway.render.workers.programs import Program, ruby_program

_waiting: list[tuple[Program, Process]] = []


@contextmanager
def for_app(folder: str, *, wanted: bool) -> Iterator[None]:
    with suppress(OSError, ValueError, Refused):  # the command comes to each of these itself
        if wanted and "erb" in map(language_of, map(str, Path(folder).iterdir())):
            site = Site.from_environment()
            program = ruby_program(site, site.sandbox)
            _waiting.append((program, Process(program, site.limits)))
    try:
        yield
    finally:
        while _waiting:
            _waiting.pop()[1].kill()


def take(program: Program) -> Process | None:
    return _waiting.pop()[1] if _waiting and _waiting[-1][0] == program else None
