"""What a cluster has, as its scheduler last told us."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

# By resource: "cores", "memory_mb", "gpus", "gpus:a100", "nodes", "seconds", "jobs" (that run),
# "submitted" (that run or wait), "licence:matlab", or a name of the scheduler's own.
# "cores*minutes" is a resource times the job's time, and "cores/node" its share of one node.
Amounts = Mapping[str, int]

# What a limit counts: each job or each of its nodes alone, all of the user's jobs, or everybody's
# under its holder. "least" is a minimum for each job, and a "budget" stops jobs once it is spent.
Scope = Literal["job", "node", "least", "user", "group", "budget"]

AHEAD_OF_ALL = 2**31  # as a queue's priority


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
    users: tuple[str, ...] | None = None  # None admits all
    denied_qos: tuple[str, ...] = ()
    own_qos: str | None = None  # whose limits hold for every job in it
    hidden: bool = False  # it takes jobs, but no list offers it
    paused: bool = False  # it takes jobs, but starts none
    default_seconds: int | None = None
    priority: int = 0  # jobs in a higher one go first
    waiting: int | None = None  # its depth; None where that cannot be seen
    unplanned: int = 0  # jobs that are ready to start, and that no `Opening` allows for


@dataclass(frozen=True, slots=True)
class Vacancy:
    """The nodes of a group that have this much free."""

    cores: int
    memory_mb: int
    gpus: int
    names: tuple[str, ...]
    gpus_by_type: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Opening:
    """The nodes of a group that should have this much free for a while. It names no job."""

    start: float  # Unix time; the inventory's `taken_at` for now
    until: float | None  # when a reservation or a job that waits takes them
    cores: int
    memory_mb: int
    gpus: Mapping[str, int]  # by type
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
    # Earliest first. Each list allows for the jobs that wait in queues of that priority or more.
    openings: Mapping[int, tuple[Opening, ...]] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Reservation:
    name: str
    start: float  # Unix time
    end: float
    nodes: tuple[str, ...] = ()
    maintenance: bool = False
    attributes: Mapping[str, str] = field(default_factory=dict)  # the scheduler's own
    node_groups: tuple[NodeGroup, ...] = ()  # its nodes, as the jobs inside it find them


@dataclass(frozen=True, slots=True)
class Limit:
    """It holds for the jobs with this queue, account and QoS. None stands for any."""

    holder: str  # who sets it: "QoS short", "account physics", "queue workq"
    scope: Scope
    resource: str  # a key of `Amounts`
    amount: int
    used: int = 0
    queue: str | None = None
    account: str | None = None
    qos: str | None = None
    rule: str = ""  # the scheduler's name for it


@dataclass(frozen=True, slots=True)
class OwnJob:
    id: str
    running: bool
    amounts: Amounts
    ends_at: float | None = None  # by its time limit
    queue: str | None = None
    account: str | None = None
    qos: str | None = None


@dataclass(frozen=True, slots=True)
class Standing:
    """One user's limits and jobs. Nobody else may see them."""

    taken_at: float
    limits: tuple[Limit, ...] = ()
    jobs: tuple[OwnJob, ...] = ()
    default_account: str | None = None
    default_qos: Mapping[str, str] = field(default_factory=dict)  # by account
    # By account, those above it, where a queue that names one of them means this one too.
    parents: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    unseen: tuple[str, ...] = ()  # as in `Verdict.unchecked`
    attributes: Mapping[str, str] = field(default_factory=dict)  # the scheduler's own


@dataclass(frozen=True)
class Inventory:
    taken_at: float  # Unix time
    queues: tuple[Queue, ...] = ()
    node_groups: tuple[NodeGroup, ...] = ()
    settings: Mapping[str, str] = field(default_factory=dict)  # the scheduler's own
    accounts: Mapping[str, tuple[str, ...]] | None = None  # one user's, each with its QoS
    # A node's host name and address, where they are not just its name.
    addresses: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    reservations: tuple[Reservation, ...] = ()
    licences: Mapping[str, tuple[int, int]] = field(default_factory=dict)  # in all, and free
    # By id, when the first jobs that wait should start. Each is for its owner's eyes alone.
    starts: Mapping[str, float] = field(default_factory=dict)
    unseen: tuple[str, ...] = ()  # as in `Verdict.unchecked`
    standing: Standing | None = None  # one user's, like `accounts`

    def admits(self, queue: Queue, account: str) -> bool:
        """Whether the queue takes jobs of this account of the user's, with any of its QoS."""
        names = {account, *(self.standing.parents.get(account, ()) if self.standing else ())}
        if names.intersection(queue.denied_accounts):
            return False
        if queue.accounts is not None and names.isdisjoint(queue.accounts):
            return False
        levels = (self.accounts or {}).get(account, ())
        return not levels or any(
            qos not in queue.denied_qos and (queue.qos is None or qos in queue.qos)
            for qos in levels
        )
