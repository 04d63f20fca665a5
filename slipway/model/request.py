"""What a job asks for, read from its finished command, and whether a cluster can give it."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Request:
    """None stands for what the command leaves to the scheduler."""

    nodes: int | None = None
    cores: int | None = None  # in all, as are memory and GPUs
    memory_mb: int | None = None
    gpus: int | None = None
    gpu_type: str | None = None
    features: tuple[str, ...] = ()
    seconds: int | None = None
    queue: str | None = None
    account: str | None = None
    qos: str | None = None


@dataclass(frozen=True, slots=True)
class Match:
    """A node or slot that could take the job."""

    name: str
    free: bool
    detail: str = ""  # "priority 100", or what each $$() becomes on this slot


@dataclass(frozen=True, slots=True)
class Verdict:
    fits: bool | None  # None where the inventory cannot tell
    text: str  # "fits 2 of 4 nodes, 1 free now", or why it never can
    taken_at: float  # when the inventory was read, as Unix time
    matches: tuple[Match, ...] = ()  # the first few, best first
    query: str | None = None  # a command that lists them
