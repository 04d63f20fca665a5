"""What a job asks for, read from its finished command, and whether a cluster can give it."""

from dataclasses import dataclass
from typing import Literal

Outlook = Literal["now", "waits", "never", "unchecked"]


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
    wait: str = ""  # why a job that fits cannot start yet
    starts_at: float | None = None  # when that wait should be over, as Unix time, if it is known
    unchecked: tuple[str, ...] = ()  # what might hold the job up and cannot be seen: "QoS limits"
    about: tuple[str, ...] = ()  # the parts of the `Request` that stop or delay it: "seconds"

    @property
    def outlook(self) -> Outlook:
        if self.fits is False:
            return "never"
        if self.wait:
            return "waits"
        return "now" if self.fits and not self.unchecked else "unchecked"
