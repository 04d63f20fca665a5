"""A job's way through the queues, on PBS and Torque: access lists, sizes and routing."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from slipway.model.inventory import Inventory, NodeGroup, Queue
from slipway.model.request import Request, Verdict
from slipway.model.wording import listed, moment_in_words
from slipway.schedulers.matching.limits import Obstacle, beyond, waits_under
from slipway.schedulers.matching.needs import Need
from slipway.schedulers.matching.queues import match_nodes, queue_named
from slipway.schedulers.matching.start import Search, with_start
from slipway.schedulers.pbs.inventory import server_of, under
from slipway.schedulers.pbs.verdict.amounts import (
    Amounts,
    in_neutral_terms,
    in_words,
    part_of_request,
    read_amounts,
)
from slipway.schedulers.pbs.verdict.applicant import Applicant, is_admitted
from slipway.schedulers.pbs.verdict.forecast import RESERVATION_QUEUE
from slipway.schedulers.pbs.verdict.limits import JobLimits

_Reason = tuple[str, tuple[str, ...]]  # with the parts of the request that it is about
_QUEUE = ("queue",)


@dataclass(frozen=True, slots=True)
class Fit:
    verdict: Verdict
    search: Search | None = None  # for room; None where a start cannot be worked out
    waits: tuple[Obstacle, ...] = ()


class Candidate(Protocol):
    """A job, as one scheduler reads it."""

    @property
    def obeys_scheduling(self) -> bool:
        """Whether it waits while the server's `scheduling` is off, which Moab ignores."""

    def amounts_in(self, queue: Queue | None) -> Amounts:
        """What it asks for in all, with that queue's defaults."""

    def groups_in(self, queue: Queue, applicant: Applicant) -> tuple[str, ...]:
        """The user's groups that count for that queue's access list."""

    def on_the_nodes(self, queue: Queue | None) -> Fit:
        """Whether it can run, once that queue has taken it."""


class Routing:
    def __init__(self, inventory: Inventory, applicant: Applicant, job: Candidate) -> None:
        self._inventory, self._applicant, self._job = inventory, applicant, job
        self._server = server_of(inventory)
        self._limits = JobLimits(inventory, applicant)

    def verdict(self, queue_name: str | None) -> Verdict:
        queue = queue_named(self._inventory, queue_name)
        if not _passes(self._server, "user", [self._applicant.user]):
            return self._never(("the server takes no jobs from you", ()))
        if queue is None and queue_name and self._inventory.queues:
            names = listed([each.name for each in self._inventory.queues if self._is_usable(each)])
            choice = f"; you can use {names}" if names else ""
            return self._never((f"there is no queue {queue_name} for you{choice}", _QUEUE))
        if queue is None:
            return self._running(None)
        if queue.attributes.get("from_route_only") == "True":
            return self._never((f"{queue.name} takes jobs only from a routing queue", _QUEUE))
        reason = (
            next(self._refusals(queue), None) or self._is_full(queue) or self._is_full(None, queue)
        )
        return self._never(reason) if reason else self._inside(queue, (queue.name,))

    def _never(self, reason: _Reason) -> Verdict:
        return Verdict(False, reason[0], self._inventory.taken_at, about=reason[1])

    def _is_usable(self, queue: Queue) -> bool:
        return queue.open and self._admits(queue)

    def _admits(self, queue: Queue) -> bool:
        acl = queue.attributes
        groups = self._job.groups_in(queue, self._applicant)
        by_name = _passes(acl, "user", [self._applicant.user])
        by_group = not groups or _passes(acl, "group", list(groups))
        has_both = acl.get("acl_user_enable") == acl.get("acl_group_enable") == "True"
        if has_both and acl.get("acl_logic_or") == "True":
            return by_name or by_group
        return by_name and by_group

    def _refusals(self, queue: Queue) -> Iterator[_Reason]:
        """Those that no wait cures."""
        if not self._admits(queue):
            yield f"{queue.name} takes no jobs from you", _QUEUE
        asked = self._job.amounts_in(queue)
        for prefix, verb, sign in (("max", "allows", 1), ("min", "takes at least", -1)):
            for name, bound in read_amounts(
                under(queue.attributes, f"resources_{prefix}.")
            ).items():
                if name != "nodes" and name in asked and sign * asked[name] > sign * bound:
                    yours = in_words(name, asked[name], named=False)
                    why = f"{queue.name} {verb} {in_words(name, bound)}; you asked for {yours}"
                    yield why, part_of_request(name)

    def _is_full(self, place: Queue | None, queue: Queue | None = None) -> _Reason | None:
        """qsub refuses such a job, but a routing queue keeps it and tries again.

        With no `place` it is the server, as the job enters `queue`.
        """
        if self._applicant.is_inside:
            return None
        if place and place.attributes.get("enabled", "True" if place.open else "") != "True":
            return f"{place.name} takes no jobs now", _QUEUE
        full = self._limits.at_entry(place, self._job.amounts_in(place or queue))
        return (full.text, full.about) if full else None

    def _inside(self, queue: Queue, passed: tuple[str, ...]) -> Verdict:
        if queue.attributes.get("queue_type") == "Route":
            verdict = self._routed(queue, passed)
        else:
            verdict = self._running(queue)
            if len(passed) > 1:
                verdict = replace(verdict, text=f"it goes to {queue.name}: {verdict.text}")
        if verdict.fits is False:
            return verdict
        if queue.paused and not RESERVATION_QUEUE.fullmatch(queue.name):
            wait = f"{queue.name} is stopped, and starts no jobs until an admin starts it"
            verdict = replace(verdict, wait=wait, starts_at=None, about=_QUEUE)
        return replace(
            verdict, unchecked=tuple(dict.fromkeys((*verdict.unchecked, *self._unseen(queue))))
        )

    def _running(self, queue: Queue | None) -> Verdict:
        fit, amounts = self._job.on_the_nodes(queue), self._job.amounts_in(queue)
        if fit.verdict.fits is False:
            return fit.verdict
        limits, asked = self._limits.on_running(queue), in_neutral_terms(amounts)
        if stop := beyond(limits, asked):
            return self._never((stop.text, stop.about))
        waits = [*fit.waits, *waits_under(self._inventory, limits, asked)]
        unseen = [*fit.verdict.unchecked, *self._limits.unseen(queue, amounts)]
        if self._server.get("scheduling") == "False" and self._job.obeys_scheduling:
            waits.append(Obstacle("the server's scheduling is switched off"))
        search = fit.search
        for own in (
            each for each in self._inventory.reservations if queue and each.name == queue.name
        ):
            search, unseen = None, [*unseen, "the room inside the reservation"]
            if own.start > self._inventory.taken_at:
                waits.append(Obstacle(f"{own.name} starts at {moment_in_words(own.start)}"))
        verdict = replace(fit.verdict, unchecked=tuple(dict.fromkeys(unseen)))
        search = search or Search(self._inventory, None, (), ())
        timed = with_start(replace(verdict, fits=True), search, asked.get("seconds"), waits)
        return replace(timed, fits=verdict.fits)

    def _unseen(self, queue: Queue) -> Iterator[str]:
        acl = queue.attributes
        yield from self._limits.unseen(queue, self._job.amounts_in(queue))
        if acl.get("acl_host_enable") == "True":
            yield f"the hosts that {queue.name} admits"
        if acl.get("acl_group_enable") == "True" and not self._applicant.groups:
            yield f"the groups that {queue.name} admits"

    def _routed(self, queue: Queue, passed: tuple[str, ...]) -> Verdict:
        """To the first destination that takes the job, whether or not it can run there."""
        reasons, full = [], []
        for destination in queue.attributes.get("route_destinations", "").split(","):
            name, _, server = destination.strip().partition("@")
            if server and server.split(".")[0] != self._server.get("server_host", "").split(".")[0]:
                text = f"it may go to {destination}, on another server"
                return Verdict(None, text, self._inventory.taken_at, unchecked=("that server",))
            # A queue that is closed to the user's groups is not in their inventory.
            if name in passed or not (name and (onward := queue_named(self._inventory, name))):
                continue
            if reason := next(self._refusals(onward), None):
                reasons.append(reason)
            elif reason := self._is_full(onward):
                full.append((onward, reason))
            else:
                return self._inside(onward, (*passed, name))
        for onward, (wait, about) in full:
            verdict = self._inside(onward, (*passed, onward.name))
            if verdict.fits is not False:
                return replace(verdict, wait=wait, starts_at=None, about=about)
            reasons.append((verdict.text, verdict.about))
        whys = "".join(f". {why}" for why, _ in reasons).replace(".", ":", 1)
        parts = tuple(dict.fromkeys(part for _, about in reasons for part in about)) or _QUEUE
        return self._never(
            (f"no destination of {queue.name} takes it, so it is dropped{whys}", parts)
        )


def match_in(
    inventory: Inventory,
    queue: Queue | None,
    request: Request,
    needs: Sequence[Need],
    detail: Callable[[NodeGroup], str] = lambda group: "",
) -> Verdict:
    """Finds nodes for a job that `queue` has taken, so its limits are not held against it again."""
    queues = (Queue(queue.name),) if queue else ()
    request = replace(request, queue=queue.name if queue else None)
    return match_nodes(replace(inventory, queues=queues), request, needs, detail=detail)


def _passes(attributes: Mapping[str, str], kind: str, names: list[str]) -> bool:
    is_on = attributes.get(f"acl_{kind}_enable") == "True"
    return not is_on or is_admitted(attributes.get(f"acl_{kind}s", ""), names)
