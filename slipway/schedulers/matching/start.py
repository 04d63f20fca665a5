"""When a job that fits should start, and what it waits for. This runs at every keystroke."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

from slipway.model.inventory import AHEAD_OF_ALL, Inventory, NodeGroup, Opening, Queue
from slipway.model.request import Verdict
from slipway.model.wording import counted, duration_in_words, moment_in_words
from slipway.schedulers.matching.limits import Obstacle, without_job
from slipway.schedulers.matching.needs import Need
from slipway.schedulers.matching.nodes import without_gpus

_MARGIN_SECONDS = 60  # the inventory ages, and schedulers plan by the minute
_EXACT_TRIES = 24  # after these, each moment that is tried is a quarter further off

Place = tuple[NodeGroup, Opening]


@dataclass(frozen=True)
class Search:
    inventory: Inventory
    queue: Queue | None
    groups: Sequence[NodeGroup]
    needs: Sequence[Need]
    # For a job whose tasks may be spread unevenly: whether these nodes, one in each, hold them all.
    holds: Callable[[Sequence[Opening]], bool] | None = None
    most_nodes: int = 0  # that such a job could use
    noun: str = "node"

    def earliest(self, seconds: float, not_before: float) -> float | None:
        now, tries, tried_at = self.inventory.taken_at, 0, 0.0
        places: list[Place] = []
        for start, new in groupby(self.places, lambda place: max(place[1].start, not_before)):
            lasting = [place for place in new if _lasts(place[1], start + seconds)]
            places += lasting
            if lasting and (tries < _EXACT_TRIES or start - now > 1.25 * (tried_at - now)):
                places = [place for place in places if _lasts(place[1], start + seconds)]
                if self._suffice(places):
                    return start
                tries, tried_at = tries + 1, start
        if tries >= _EXACT_TRIES:
            start = max(self.places[-1][1].start, not_before)
            if self._suffice([place for place in places if _lasts(place[1], start + seconds)]):
                return start
        return None

    def free_until(self) -> float | None:
        """The latest end with which the job would start now, if any is soon enough."""
        now = [place for place in self.places if place[1].start <= self.inventory.taken_at]
        ends = sorted({opening.until for _, opening in now if opening.until}, reverse=True)
        for end in ends[:: 1 + len(ends) // _EXACT_TRIES]:
            if self._suffice([place for place in now if (place[1].until or math.inf) >= end]):
                return end
        return None

    @cached_property
    def places(self) -> list[Place]:
        """The openings with room for a part of the job, earliest first."""
        places = [(group, each) for group in self.groups for each in self._suited(group)]
        return sorted(places, key=lambda place: place[1].start)

    def _suited(self, group: NodeGroup) -> list[Opening]:
        suited: list[Opening] = []
        for need in self.needs:
            if need.pieces_on(group):
                cores, memory_mb = need.least_on(group)
                suited += [
                    each
                    for each in self._openings(group)
                    if each.cores >= cores
                    and each.memory_mb >= memory_mb
                    and (not need.gpus or need.gpus_of(each) >= need.gpus)
                ]
        return suited

    def _openings(self, group: NodeGroup) -> Sequence[Opening]:
        if group.openings:
            priority = self.queue.priority if self.queue else 0
            ahead = (each for each in group.openings if each >= priority)
            return group.openings[min(ahead, default=AHEAD_OF_ALL)]
        now = self.inventory.taken_at
        return [
            Opening(now, None, each.cores, each.memory_mb, each.gpus_by_type, each.names)
            for each in group.vacancies
        ]

    def _suffice(self, places: Sequence[Place]) -> bool:
        wanted = max(self.most_nodes, sum(need.count for need in self.needs))
        if wanted == 1 and not self.holds:
            return bool(places)
        nodes: dict[str, Place] = {}
        for place in places:  # a node's later opening is its larger one
            nodes.update(dict.fromkeys(place[1].names[:wanted], place))
        if self.holds:
            return len(nodes) >= self.needs[0].count and self.holds([x for _, x in nodes.values()])
        return _take_all(self.needs, list(nodes.values()))


def with_start(
    verdict: Verdict, search: Search, seconds: int | None, waits: Sequence[Obstacle] = ()
) -> Verdict:
    """`seconds` is the job's time limit, and `waits` is what holds it back apart from nodes."""
    inventory, queue = search.inventory, search.queue
    now, length = inventory.taken_at, seconds or math.inf
    unseen = (*inventory.unseen, *(inventory.standing.unseen if inventory.standing else ()))
    verdict = replace(verdict, unchecked=tuple(dict.fromkeys((*verdict.unchecked, *unseen))))
    if queue and queue.paused:
        waits = [*waits, Obstacle(f"{queue.name} starts no jobs now", ("queue",))]
    is_deep = bool(queue and queue.unplanned)
    if waits:
        last = max(waits, key=lambda each: each.until or math.inf)
        start = search.earliest(length, max(last.until, now)) if last.until else None
        return replace(
            verdict, wait=last.text, starts_at=None if is_deep else start, about=last.about
        )
    if not verdict.fits or not search.needs:
        return verdict
    start = search.earliest(length, now)
    if start == now and not is_deep:
        return verdict
    why = Obstacle(_ahead(queue)) if start == now else next(_reasons(search))
    return replace(verdict, wait=why.text, starts_at=None if is_deep else start, about=why.about)


def verdict_in_place(
    inventory: Inventory, job_id: str, judge: Callable[[Inventory], Verdict | None]
) -> Verdict | None:
    """For a job that is in the queue already, and so must not count against itself."""
    verdict = judge(_without_bookings(without_job(_open_to(inventory, job_id), job_id)))
    if verdict is None or not verdict.fits:
        return verdict
    # That verdict is for a job that goes first. The forecast knows when its real turn comes.
    turn = inventory.starts.get(job_id)
    if verdict.wait:
        known = turn and verdict.starts_at
        return replace(verdict, starts_at=max(turn or 0, verdict.starts_at or 0) if known else None)
    if turn and turn > inventory.taken_at:
        return replace(verdict, wait="other jobs are ahead of it", starts_at=turn)
    return verdict if turn else replace(verdict, unchecked=(*verdict.unchecked, "its turn"))


def once_cancelled(inventory: Inventory, job_id: str) -> Inventory:
    """For a job that is to replace this one. Openings name no job, so one among others stays."""
    is_alone = set(inventory.starts) == {job_id} and not any(q.unplanned for q in inventory.queues)
    return _without_bookings(inventory) if is_alone else inventory


def _open_to(inventory: Inventory, job_id: str) -> Inventory:
    """A queue that takes no more jobs still runs those that it has."""
    jobs = inventory.standing.jobs if inventory.standing else ()
    names = {name for job in jobs if job.id == job_id for name in (job.queue or "").split(",")}
    queues = tuple(replace(q, open=True) if q.name in names else q for q in inventory.queues)
    return replace(inventory, queues=queues)


def _without_bookings(inventory: Inventory) -> Inventory:
    groups = tuple(
        replace(group, openings={AHEAD_OF_ALL: group.openings[AHEAD_OF_ALL]})
        if group.openings
        else group
        for group in inventory.node_groups
    )
    queues = tuple(replace(queue, waiting=None, unplanned=0) for queue in inventory.queues)
    return replace(inventory, node_groups=groups, queues=queues)


def _reasons(search: Search) -> Iterator[Obstacle]:
    """The first is the most useful."""
    inventory, nodes = search.inventory, f"the {search.noun}s that suit it"
    now = inventory.taken_at
    if (end := search.free_until()) and (seconds := _round_time(end - now - _MARGIN_SECONDS)):
        cause = "a job ahead of it starts"
        for each in inventory.reservations:
            if each.start == end:
                cause = "maintenance starts" if each.maintenance else "a reservation starts"
        shorter = f"{duration_in_words(seconds)} or less would start now"
        yield Obstacle(f"{cause} at {moment_in_words(end)}, so {shorter}", ("seconds",))
    if search.places and (first := search.places[0][1]).start > now:
        for each in inventory.reservations:
            if each.start <= now and each.end == first.start:
                cause = "maintenance lasts" if each.maintenance else f"{nodes} are reserved"
                yield Obstacle(f"{cause} until {moment_in_words(each.end)}")
    suited = [g for g in search.groups if any(need.pieces_on(g) for need in search.needs)]
    if not any(group.vacancies or any(group.openings.values()) for group in suited):
        yield Obstacle(f"{nodes} are out of service")
    is_any_free = bool(search.places) and search.places[0][1].start <= now and not end
    busy = f"too few of {nodes} are free" if is_any_free else f"{nodes} are busy"
    yield Obstacle(f"{busy}, and {_ahead(search.queue)}" if _depth(search.queue) else busy)


def _depth(queue: Queue | None) -> int:
    return max(queue.waiting or 0, queue.unplanned) if queue else 0


def _ahead(queue: Queue | None) -> str:
    depth = _depth(queue)
    return f"{counted(depth, 'job')} {'waits' if depth == 1 else 'wait'} in {queue and queue.name}"


def _round_time(seconds: float) -> int:
    """Down to what a person would ask for."""
    step = 3600 if seconds >= 3600 else 300 if seconds >= 300 else 60
    return max(int(seconds // step) * step, 0)


def _lasts(opening: Opening, end: float) -> bool:
    return opening.until is None or end + _MARGIN_SECONDS <= opening.until


def _take_all(needs: Sequence[Need], nodes: list[Place]) -> bool:
    """Puts the largest pieces first, each on the first node that has room for it."""
    for need in sorted(needs, key=lambda each: (each.gpus, each.cores), reverse=True):
        left, least = need.count, dict[int, tuple[int, int] | None]()
        for index, (group, room) in enumerate(nodes):
            if id(group) not in least:
                least[id(group)] = need.least_on(group) if need.pieces_on(group) else None
            if not (size := least[id(group)]) or room.cores < size[0] or room.memory_mb < size[1]:
                continue
            pieces = min(need.pieces_in(room.cores, room.memory_mb, need.gpus_of(room)), left)
            if not (left := left - pieces) and len(needs) == 1:
                return True
            if len(needs) > 1:
                nodes[index] = group, _after(room, need, pieces)
        if left:
            return False
    return True


def _after(room: Opening, need: Need, pieces: int) -> Opening:
    return replace(
        room,
        cores=room.cores - pieces * need.cores,
        memory_mb=room.memory_mb - pieces * need.memory_mb,
        gpus=without_gpus(room.gpus, {need.gpu_type or "": pieces * need.gpus}),
    )
