"""Every job that runs or waits, read for what it takes from the nodes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from slipway.model.inventory import Amounts, Inventory, OwnJob
from slipway.schedulers.matching.forecast import RunningJob, WaitingJob, with_forecast
from slipway.schedulers.matching.needs import Need, has_feature
from slipway.schedulers.matching.nodes import ComputeNode, group_nodes
from slipway.schedulers.slurm import hostlist
from slipway.schedulers.slurm.usage.tres import read_amounts
from slipway.schedulers.slurm.values import seconds_in

COLUMNS = (
    *("JobID", "ArrayTaskID", "State", "Partition", "Account", "QOS", "TimeLeft", "NodeList"),
    *("SchedNodes", "tres-alloc", "Reservation", "PriorityLong", "OverSubscribe", "Feature"),
    "Reason",
)
# Other jobs wait for a hold, a limit or a licence, and Slurm keeps no nodes for them meanwhile.
_READY = re.compile(r"None|Priority|Resources|ReqNodeNotAvail|Nodes required for job")
_MEMBERS_PLANNED = 200  # of one array


class Row(NamedTuple):
    id: str
    members: str
    state: str
    queues: str
    account: str
    qos: str
    time_left: str
    nodes: str
    planned_nodes: str
    tres: str
    reservation: str
    priority: str
    sharing: str
    features: str
    reason: str

    @property
    def waits(self) -> bool:
        return self.state == "PENDING"

    def ends_at(self, now: float) -> float | None:
        if self.state == "COMPLETING" or self.time_left in ("INVALID", "0:00"):  # past its limit
            return now
        return now + left if (left := seconds_in(self.time_left)) else None


def read_rows(listing: str, separator: str) -> list[Row]:
    lines = (line.split(separator)[:-1] for line in listing.split("\n"))
    return [
        Row._make("" if cell in ("(null)", "N/A") else cell for cell in cells)
        for cells in lines
        if len(cells) == len(COLUMNS)
    ]


def own_jobs(rows: Iterable[Row], now: float) -> tuple[OwnJob, ...]:
    return tuple(
        OwnJob(
            row.id,
            not row.waits,
            {**read_amounts(row.tres), "jobs": 1, "submitted": _count(row)},
            None if row.waits else row.ends_at(now),
            row.queues,
            row.account or None,
            row.qos or None,
        )
        for row in rows
        if row.state != "COMPLETING"
    )


def with_workload(
    inventory: Inventory, nodes: Sequence[ComputeNode], rows: Sequence[Row] | None
) -> Inventory:
    """`rows` is None where the jobs are hidden, which leaves the reservations to go by."""
    now = inventory.taken_at
    running = [job for row in rows or () if not row.waits and (job := _running(row, now))]
    pending = [row for row in rows or () if row.waits]
    ready = sorted((row for row in pending if _READY.match(row.reason)), key=_turn)

    def waiting(reservation: str) -> Iterator[WaitingJob]:
        return (job for row in ready if row.reservation == reservation for job in _waiting(row))

    reservations = []
    for each in inventory.reservations:
        names = set() if each.maintenance else set(each.nodes)
        if inside := [node for node in nodes if node.name in names]:
            others = tuple(other for other in inventory.reservations if other.maintenance)
            apart = replace(inventory, node_groups=group_nodes(inside), reservations=others)
            groups = with_forecast(apart, inside, running, waiting(each.name)).node_groups
            reservations.append(replace(each, node_groups=groups))
        else:
            reservations.append(each)
    inventory = with_forecast(inventory, nodes, running, waiting(""))
    depths: Counter[str] = Counter()
    for row in pending:
        depths.update(dict.fromkeys(row.queues.split(","), _count(row)))
    # Without backfill, no job passes one that waits.
    in_line = inventory.settings.get("SchedulerType") == "sched/builtin"
    blocked = Counter(name for row in ready if in_line for name in row.queues.split(","))
    queues = tuple(
        replace(
            queue,
            waiting=None if rows is None else depths[queue.name],
            unplanned=max(queue.unplanned, blocked[queue.name]),
        )
        for queue in inventory.queues
    )
    return replace(inventory, queues=queues, reservations=tuple(reservations))


def _turn(row: Row) -> tuple[int, int, str]:
    return -int(row.priority) if row.priority.isdecimal() else 0, len(row.id), row.id


def _running(row: Row, now: float) -> RunningJob | None:
    if not (nodes := names_in(row.nodes)):
        return None
    amounts, count = read_amounts(row.tres), len(nodes)
    cores, memory = (amounts.get(name, 0) // count for name in ("cores", "memory_mb"))
    gpus = {kind: number // count for kind, number in _gpus(amounts).items()}
    return RunningJob(nodes, row.ends_at(now), cores, memory, gpus)


def _waiting(row: Row) -> Iterator[WaitingJob]:
    amounts, planned = read_amounts(row.tres), names_in(row.planned_nodes)
    count = len(planned) or amounts.get("nodes") or 1
    kind, gpus = next(iter(_gpus(amounts).items()), ("", 0))
    is_plain = re.fullmatch(r"[\w.&-]+", row.features)
    need = Need(
        count,
        -(-amounts.get("cores", 1) // count),
        amounts.get("memory_mb", 0) // count,
        -(-gpus // count),
        kind or None,
        tuple(map(has_feature, row.features.split("&"))) if is_plain else (),
        all_cores=row.sharing == "NO",
    )
    queues, seconds = tuple(row.queues.split(",")), seconds_in(row.time_left) or None
    yield WaitingJob(row.id, queues, need, seconds, planned)
    at_once = map(int, re.findall(r"%([1-9]\d{0,8})", row.members))
    for member in range(1, min(_count(row), _MEMBERS_PLANNED, *at_once)):
        yield WaitingJob(f"{row.id}+{member}", queues, need, seconds)


def _gpus(amounts: Amounts) -> dict[str, int]:
    typed = {name[5:]: count for name, count in amounts.items() if name.startswith("gpus:")}
    return typed or ({"": amounts["gpus"]} if amounts.get("gpus") else {})


def _count(row: Row) -> int:
    """The members of an array that wait share one row, as in `1-9:2,20%5`."""
    ranges = re.findall(r"(\d{1,9})(?:-(\d{1,9})(?::([1-9]\d{0,8}))?)?", row.members.split("%")[0])
    return sum(len(range(int(a), int(b or a) + 1, int(step or 1))) for a, b, step in ranges) or 1


def names_in(nodes: str) -> tuple[str, ...]:
    with suppress(ValueError):
        return hostlist.expand(nodes)
    return ()
