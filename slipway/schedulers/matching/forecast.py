"""When nodes should have room, from the jobs that run, the jobs that wait and the reservations.

This runs once for each reading of a cluster. It leaves only `Opening`s, which name no job and
whose number is bounded, so that a preview's cost does not grow with the jobs.
"""

import math
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from slipway.model.inventory import AHEAD_OF_ALL, Inventory, NodeGroup, Opening
from slipway.schedulers.matching.needs import Need
from slipway.schedulers.matching.nodes import ComputeNode, without_gpus

_MOST_PLANNED = 2_000  # jobs that wait
_MOST_TRIED = 100_000  # nodes, over all of those jobs
_EXACT_OPENINGS = 200  # of a group
_BEST_NODES = 8  # beyond that, an opening is dropped once this many nodes have a better one
_CLEARING_SECONDS = 30  # for a job that is at its limit

_Room = tuple[int, int, tuple[int, ...]]  # cores, memory, and GPUs in the order of their types
_Span = tuple[float, float, _Room]  # its start, and the moment by which a job must have ended


@dataclass(frozen=True, slots=True)
class RunningJob:
    nodes: tuple[str, ...]
    ends_at: float | None  # by its time limit
    cores: int  # on each node, as are memory and GPUs
    memory_mb: int = 0
    gpus: Mapping[str, int] = field(default_factory=dict)  # by type, or under ""


@dataclass(frozen=True, slots=True)
class WaitingJob:
    """One that waits only for nodes or for its turn."""

    id: str
    queues: tuple[str, ...]
    need: Need  # `count` nodes
    seconds: int | None
    nodes: tuple[str, ...] = ()  # those that the scheduler has chosen for it, if it says


def with_forecast(
    inventory: Inventory,
    nodes: Iterable[ComputeNode],
    running: Iterable[RunningJob],
    waiting: Iterable[WaitingJob],
) -> Inventory:
    """Fills in the openings. `waiting` is in the order in which the scheduler takes them.

    A node with `up=False` has no opening, so leave it up if only a reservation holds it.
    """
    now = inventory.taken_at
    by_name = {node.name: node for node in nodes}
    timelines = {
        name: _Timeline(group, by_name[name], now)
        for group in inventory.node_groups
        for name in group.names
        if by_name[name].up
    }
    _end_jobs(timelines, running, now)
    reserved = set()
    for reservation in inventory.reservations:
        for name in reservation.nodes if reservation.end > now else ():
            if name in timelines:
                timelines[name].close(max(reservation.start, now), reservation.end)
            if reservation.start <= now:
                reserved.add(name)

    groups = inventory.node_groups
    lists = [{AHEAD_OF_ALL: _openings(group, timelines, now)} for group in groups]
    priorities = {queue.name: queue.priority for queue in inventory.queues}

    def priority_of(job: WaitingJob) -> int:
        return max((priorities.get(name, 0) for name in job.queues), default=0)

    planner = _Planner(groups, timelines)
    for priority, jobs in groupby(sorted(waiting, key=priority_of, reverse=True), priority_of):
        booked = {name for job in jobs for name in planner.book(job)}
        for group, openings in zip(groups, lists, strict=True):
            if not booked.isdisjoint(group.names):
                openings[priority] = _openings(group, timelines, now)
    return replace(
        inventory,
        node_groups=tuple(
            replace(_without_vacancies(group, reserved), openings=openings)
            for group, openings in zip(groups, lists, strict=True)
        ),
        queues=tuple(replace(q, unplanned=planner.unplanned[q.name]) for q in inventory.queues),
        starts=planner.starts,
    )


class _Timeline:
    """What is free on one node from each moment on."""

    def __init__(self, group: NodeGroup, node: ComputeNode, now: float) -> None:
        self.group = group
        self.whole: _Room = (group.cores, group.memory_mb, tuple(group.gpus.values()))
        free = node.free_gpus
        cores, memory = node.cores - node.used_cores, node.memory_mb - node.used_memory_mb
        self.times = [now]
        self.rooms: list[_Room] = [(cores, memory, tuple(free[kind] for kind in group.gpus))]
        # Backfill keeps a whole node for a job that waits, so no earlier job may run across these.
        self.barriers: list[float] = []

    def release(self, job: RunningJob, at: float, *, is_last: bool) -> None:
        """Jobs come in the order of their ends."""
        cores, memory, gpus = self.rooms[-1]
        if job.gpus and (kinds := self.group.gpus):
            used = {kind: kinds[kind] - free for kind, free in zip(kinds, gpus, strict=True)}
            gpus = tuple(kinds[kind] - left for kind, left in without_gpus(used, job.gpus).items())
        most_cores, most_memory, _ = self.whole
        room = min(cores + job.cores, most_cores), min(memory + job.memory_mb, most_memory), gpus
        if at > self.times[-1]:
            self.times.append(at)
            self.rooms.append(room)
        # A job's share of each node is an average, so only the end of the last one is exact.
        self.rooms[-1] = self.whole if is_last else room

    def close(self, start: float, end: float) -> None:
        self.take(start, end, self.group.cores, self.group.memory_mb, self.group.gpus)

    def take(
        self, start: float, end: float, cores: int, memory_mb: int, gpus: Mapping[str, int]
    ) -> None:
        first, last = self._step_at(start), self._step_at(end)
        for index in range(first, last):
            had_cores, had_memory, had_gpus = self.rooms[index]
            left = without_gpus(dict(zip(self.group.gpus, had_gpus, strict=True)), gpus)
            self.rooms[index] = (had_cores - cores, had_memory - memory_mb, tuple(left.values()))
        self.barriers.insert(bisect_left(self.barriers, start), start)

    def spans(self) -> Iterator[_Span]:
        for start, room in zip(self.times, self.rooms, strict=True):
            if room[0] > 0:
                index = bisect_right(self.barriers, start)
                yield start, self.barriers[index] if index < len(self.barriers) else math.inf, room

    def earliest(self, need: Need, seconds: float, not_before: float) -> float:
        cores, memory = need.least_on(self.group)
        kinds = [need.gpu_type in (None, kind) for kind in self.group.gpus]
        for start, until, (free_cores, free_memory, gpus) in self.spans():
            begin = max(start, not_before)
            if (
                free_cores >= cores
                and free_memory >= memory
                and begin + seconds <= until
                and sum(free for free, kind in zip(gpus, kinds, strict=True) if kind) >= need.gpus
            ):
                return begin
        return math.inf

    def _step_at(self, moment: float) -> int:
        index = bisect_left(self.times, moment)
        if moment != math.inf and self.times[index : index + 1] != [moment]:
            self.times.insert(index, moment)
            self.rooms.insert(index, self.rooms[index - 1])
        return index


class _Planner:
    """Gives each job that waits the earliest place that delays none before it."""

    def __init__(self, groups: Sequence[NodeGroup], timelines: Mapping[str, _Timeline]) -> None:
        self._groups, self._timelines, self._tried = groups, timelines, 0
        self.starts: dict[str, float] = {}
        self.unplanned: Counter[str] = Counter()

    def book(self, job: WaitingJob) -> list[str]:
        """The nodes that it takes."""
        if len(self.starts) >= _MOST_PLANNED or (self._tried >= _MOST_TRIED and not job.nodes):
            self.unplanned.update(job.queues)
            return []
        need, seconds = job.need, job.seconds or math.inf
        names = [name for name in job.nodes or self._suited(job) if name in self._timelines]
        start, chosen = 0.0, []
        while len(names) >= need.count > 0 and start != math.inf:
            self._tried += len(names)
            offers = sorted((self._timelines[n].earliest(need, seconds, start), n) for n in names)
            chosen = offers[: need.count]
            start = chosen[-1][0]
            if chosen[0][0] == start:
                break
        if not chosen or start == math.inf:
            return []
        for _, name in chosen:
            timeline = self._timelines[name]
            gpus = {need.gpu_type or "": need.gpus}
            timeline.take(start, start + seconds, *need.least_on(timeline.group), gpus)
        self.starts[job.id] = start
        return [name for _, name in chosen]

    def _suited(self, job: WaitingJob) -> Iterator[str]:
        self._tried += len(self._groups)
        for group in self._groups:
            serves = group.queues is None or not set(group.queues).isdisjoint(job.queues)
            if serves and job.need.pieces_on(group):
                yield from group.names


def _end_jobs(
    timelines: Mapping[str, _Timeline], running: Iterable[RunningJob], now: float
) -> None:
    jobs = sorted(running, key=lambda job: job.ends_at or math.inf)
    left = Counter(name for job in jobs for name in job.nodes)
    for job in jobs:
        for name in job.nodes:
            left[name] -= 1
            if job.ends_at and name in timelines:
                at = max(job.ends_at, now + _CLEARING_SECONDS)
                timelines[name].release(job, at, is_last=not left[name])


def _without_vacancies(group: NodeGroup, names: set[str]) -> NodeGroup:
    if not names:
        return group
    vacancies = (
        replace(each, names=tuple(name for name in each.names if name not in names))
        for each in group.vacancies
    )
    return replace(group, vacancies=tuple(each for each in vacancies if each.names))


def _openings(
    group: NodeGroup, timelines: Mapping[str, _Timeline], now: float
) -> tuple[Opening, ...]:
    spans: dict[_Span, list[str]] = defaultdict(list)
    for name in group.names:
        for span in timelines[name].spans() if name in timelines else ():
            spans[span].append(name)
    if len(spans) > _EXACT_OPENINGS:
        spans = _thinned(spans, group, now)
    return tuple(
        Opening(
            start,
            None if until == math.inf else until,
            cores,
            memory,
            dict(zip(group.gpus, gpus, strict=True)),
            tuple(dict.fromkeys(names)),
        )
        for (start, until, (cores, memory, gpus)), names in sorted(spans.items(), key=_best_first)
    )


def _best_first(item: tuple[_Span, list[str]]) -> tuple[float, ...]:
    (start, until, (cores, memory, _)), _ = item
    return start, -cores, -memory, -until


def _thinned(
    spans: Mapping[_Span, list[str]], group: NodeGroup, now: float
) -> dict[_Span, list[str]]:
    """Keeps the best exactly. Of the rest, empty nodes and what is free now stay, rounded."""
    best: list[tuple[float, int, int, tuple[int, ...], list[str]]] = []
    kept: dict[_Span, list[str]] = defaultdict(list)
    for span, names in sorted(spans.items(), key=_best_first):
        start, until, (cores, memory, gpus) = span
        better: set[str] = set()
        for its_until, its_cores, its_memory, its_gpus, its_names in reversed(best):
            if (
                its_cores >= cores
                and its_memory >= memory
                and its_until >= until
                and all(map(int.__ge__, its_gpus, gpus))
            ):
                better.update(its_names[:_BEST_NODES])
                if len(better) >= _BEST_NODES:
                    break
        if len(better) < _BEST_NODES:
            best.append((until, cores, memory, gpus, names))
            kept[span] += names
            continue
        is_empty = (cores, memory) == (group.cores, group.memory_mb)
        if is_empty or start == now:
            room = span[2] if is_empty else (_round_down(cores), _round_down(memory), gpus)
            later = now + 2 ** (math.ceil(4 * math.log2(start - now)) / 4) if start > now else now
            sooner = until if until == math.inf else now + _round_down(int(until - now))
            if later < sooner:
                kept[later, sooner, room] += names
    return kept


def _round_down(amount: int) -> int:
    return 1 << (amount.bit_length() - 1) if amount > 0 else 0
