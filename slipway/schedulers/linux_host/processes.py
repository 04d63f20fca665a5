"""A job among a host's processes: the `timeout` that it runs under.

tmux is not asked, since a host that cleans its /tmp takes away the socket of a job that still runs.
"""

import re
from dataclasses import dataclass

from slipway.model.command import Command, Run
from slipway.schedulers.output import output_of

PREFIX = "slipway-"  # a job's name is this and its session's id
TIMEOUT = ("timeout", "--kill-after=30")  # KILL follows TERM at a cancel too
_LIST = 'ps -ww -U "$(id -u)" -o pid= -o etimes= -o args='
# Where coreutils is one program, as in RHEL's coreutils-single, two words come before `timeout`.
_JOB = re.compile(
    r"^ *(\d+) +(\d+) +(?:\S+ \S+ )?\S*timeout --kill-after=\d+ (\d+)s env SLIPWAY_JOB=(\S+) ",
    re.MULTILINE,
)


@dataclass(frozen=True, slots=True)
class JobProcess:
    id: int
    age: int  # in seconds
    limit: int  # in seconds, or 0 for none
    name: str


def name_words(name: str) -> tuple[str, ...]:
    return ("env", f"SLIPWAY_JOB={name}")


def processes_on(run: Run, host: str) -> list[JobProcess]:
    """Those of the account that asks."""
    listing = output_of(run, Command(("/bin/sh", "-c", _LIST), host=host))
    return [
        JobProcess(int(pid), int(age), int(limit), name)
        for pid, age, limit, name in _JOB.findall(listing)
    ]


def end(run: Run, host: str, process: JobProcess) -> None:
    """`timeout` passes the signal on. When the container's first process ends, so do all in it."""
    unless_gone = 'kill -TERM "$0" || ! kill -0 "$0"'
    output_of(run, Command(("/bin/sh", "-c", unless_gone, str(process.id)), host=host))
