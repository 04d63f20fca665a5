"""Reads the file that a job's sampler writes. Its user can write it too, so all is bounded."""

from itertools import pairwise
from typing import Annotated, Literal, NamedTuple

import msgspec
from msgspec import Meta

MAX_BYTES = 8192
MAX_POINTS = 96

_MOST_CORES = 100_000
_MOST_GPUS = 1000
_Time = Annotated[int, Meta(ge=0, le=10**10)]  # in hundredths of a second: three years
_Total = Annotated[int, Meta(ge=0, le=10**15)]  # likewise
_Size = Annotated[int, Meta(ge=0, le=10**12)]  # in kB
_Load = Annotated[int, Meta(ge=0, le=100 * _MOST_CORES)]  # in percent of a core


class Point(NamedTuple):
    """The totals up to a time, and the most memory since the point before."""

    elapsed: _Time
    cpu_time: _Total
    gpu_time: _Total
    memory: _Size


class Samples(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """In the units of shell/sampler/main.sh. The points cover the whole run."""

    at: Annotated[int, Meta(ge=0, le=10**10)]  # Unix time, by the node's clock
    is_last: Literal[0, 1]
    quiet: _Time  # since it last worked
    cpu: _Load | None
    peak_cpu: _Load | None
    memory: _Size
    peak_memory: _Size
    memory_limit: _Size | None  # its cgroup's
    memory_kills: Annotated[int, Meta(ge=0, le=10**9)]
    gpu: Annotated[int, Meta(ge=0, le=100)] | None  # the mean of its GPUs, in percent
    gpus: Annotated[int, Meta(ge=0, le=_MOST_GPUS)]  # 0 if they never gave a figure
    points: Annotated[list[Point], Meta(min_length=1, max_length=MAX_POINTS)]
    connections: Annotated[int, Meta(ge=0, le=10**6)] | None = None  # to its ports, when quiet


def read_samples(content: bytes) -> Samples | None:
    """None for what the sampler cannot have written."""
    try:
        samples = msgspec.json.decode(content[:MAX_BYTES], type=Samples)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return None
    steps = pairwise([Point(0, 0, 0, 0), *samples.points])
    return samples if all(_may_follow(*step) for step in steps) else None


def _may_follow(before: Point, after: Point) -> bool:
    span = after.elapsed - before.elapsed
    return (
        span >= 0
        and 0 <= after.cpu_time - before.cpu_time <= (span + 1) * _MOST_CORES
        and 0 <= after.gpu_time - before.gpu_time <= (span + 1) * _MOST_GPUS
    )
