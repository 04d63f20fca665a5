"""What a cluster has, as its scheduler last told us."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Queue:
    name: str
    default: bool = False
    open: bool = True
    max_seconds: int | None = None
    max_nodes: int | None = None
    max_cores: int | None = None
    max_memory_mb: int | None = None
    groups: tuple[str, ...] | None = None  # None admits all, as for accounts and qos
    accounts: tuple[str, ...] | None = None
    denied_accounts: tuple[str, ...] = ()
    qos: tuple[str, ...] | None = None
    attributes: Mapping[str, str] = field(default_factory=dict)  # the scheduler's own


@dataclass(frozen=True, slots=True)
class Vacancy:
    """The nodes of a group that have this much free."""

    cores: int
    memory_mb: int
    gpus: int
    names: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class NodeGroup:
    """Nodes or slots that are alike. Matching walks groups, so its cost is not the node count."""

    names: tuple[str, ...]
    cores: int
    memory_mb: int
    gpus: Mapping[str, int] = field(default_factory=dict)  # by type; "" where it has no name
    features: tuple[str, ...] = ()
    queues: tuple[str, ...] | None = None  # None: it serves every queue
    attributes: Mapping[str, str] = field(default_factory=dict)  # PBS resources, slot attributes
    priority: int = 0
    vacancies: tuple[Vacancy, ...] = ()  # a node that is down is in none


@dataclass(frozen=True)
class Inventory:
    taken_at: float  # Unix time
    queues: tuple[Queue, ...] = ()
    node_groups: tuple[NodeGroup, ...] = ()
    settings: Mapping[str, str] = field(default_factory=dict)  # the scheduler's own
    accounts: Mapping[str, tuple[str, ...]] | None = None  # one user's, each with its QoS
    # A node's host name and address, where they are not just its name.
    addresses: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
