"""Whether a whole request can run on a cluster, and where."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice

from slipway.model.diagnostics import NOWHERE, Diagnostic, Origin, found_at
from slipway.model.inventory import Inventory, NodeGroup, Queue, Vacancy
from slipway.model.request import Match, Request, Verdict
from slipway.model.wording import counted, listed
from slipway.schedulers.matching.limits import (
    amount_in_words,
    amounts_of,
    beyond,
    limits_on,
    waits_under,
)
from slipway.schedulers.matching.needs import Need, lacking, shortfall
from slipway.schedulers.matching.start import Search, with_start

SHOWN_MATCHES = 8


def match(
    inventory: Inventory,
    request: Request,
    needs: Sequence[Need],
    *,
    noun: str = "node",
    query: str | None = None,
) -> Verdict:
    """Whether the job fits, whether the user's limits allow it, and when it should start."""
    verdict = match_nodes(inventory, request, needs, noun=noun, query=query)
    if verdict.fits is False:
        return verdict
    queue = queue_named(inventory, request.queue)
    seconds = request.seconds or ((queue.default_seconds or queue.max_seconds) if queue else None)
    limits = limits_on(inventory, queue, request.account, request.qos)
    amounts = amounts_of(request)
    if stop := beyond(limits, amounts):
        return Verdict(False, stop.text, inventory.taken_at, query=query, about=stop.about)
    search = Search(inventory, queue, groups_of(inventory, queue), needs, noun=noun)
    return with_start(verdict, search, seconds, list(waits_under(inventory, limits, amounts)))


def match_nodes(
    inventory: Inventory,
    request: Request,
    needs: Sequence[Need],
    *,
    noun: str = "node",
    queue_word: str = "queue",
    detail: Callable[[NodeGroup], str] = lambda group: "",
    query: str | None = None,
) -> Verdict:
    """Holds `request` against its queue's limits and the user's accounts, then finds nodes."""

    def never(why: str, *about: str) -> Verdict:
        return Verdict(False, why, inventory.taken_at, query=query, about=about)

    queue = queue_named(inventory, request.queue)
    if request.queue and inventory.queues and queue is None:
        names = listed([each.name for each in inventory.queues if not each.hidden])
        return never(
            f"there is no {queue_word} {request.queue} for you; you can use {names}", "queue"
        )
    if why := next(chain(_over_limits(queue, request), _barred(inventory, queue, request)), None):
        return never(*why)
    if not inventory.node_groups:
        return Verdict(None, f"the scheduler listed no {noun}s", inventory.taken_at, query=query)
    groups = groups_of(inventory, queue)
    where = f" in {queue.name}" if queue and len(groups) < len(inventory.node_groups) else ""
    fitting: dict[int, Need] = {}  # by the index of a group, the first need that it meets
    for need in needs:
        pieces = [need.pieces_on(group) for group in groups]
        if not any(pieces):
            return never(shortfall(need, groups, noun + where), *lacking(need, groups))
        room = sum(count * len(group.names) for count, group in zip(pieces, groups, strict=True))
        if room < need.count:
            return never(_too_few(need, room, noun, where), "nodes")
        for index in (index for index, count in enumerate(pieces) if count):
            fitting.setdefault(index, need)
    found = [(groups[index], _free(groups[index], fitting[index])) for index in sorted(fitting)]
    fit = sum(len(group.names) for group, _ in found)
    free = sum(len(vacancy.names) for _, vacancies in found for vacancy in vacancies)
    total = counted(sum(len(group.names) for group in groups), noun)
    text = f"fits {fit:,} of {total}{where}, {f'{free:,}' if free else 'none'} free now"
    matches = tuple(islice(_matches(found, detail), SHOWN_MATCHES))
    return Verdict(True, text, inventory.taken_at, matches, query)


def in_any_queue(verdicts: Mapping[str, Verdict]) -> Verdict:
    """For a job that names several queues, and goes to the one that can start it first."""
    best = min(verdicts.values(), key=soonest_first)
    if len({each.text for each in verdicts.values()}) == 1:
        return best
    in_order = sorted(verdicts.items(), key=lambda pair: not pair[1].fits)
    text = ". In ".join(
        f"{name}: {re.sub(rf' in {re.escape(name)}(?=[ ,;]|$)', '', each.text, count=1)}"
        for name, each in in_order
    )
    matches = {match.name: match for _, each in in_order for match in each.matches}
    free_first = sorted(matches.values(), key=lambda match: not match.free)
    return replace(best, text=f"in {text}", matches=tuple(free_first[:SHOWN_MATCHES]))


def soonest_first(verdict: Verdict) -> tuple[int, bool, float]:
    """A key to sort by."""
    starts_at = (verdict.starts_at or math.inf) if verdict.wait else 0
    return (True, None, False).index(verdict.fits), verdict.outlook != "now", starts_at


def queue_named(inventory: Inventory, name: str | None) -> Queue | None:
    """With no name, the default one."""
    return next((q for q in inventory.queues if (q.name == name if name else q.default)), None)


def groups_of(inventory: Inventory, queue: Queue | None) -> list[NodeGroup]:
    """The nodes that serve a queue."""
    return [
        group
        for group in inventory.node_groups
        if queue is None or group.queues is None or queue.name in group.queues
    ]


def _over_limits(queue: Queue | None, request: Request) -> Iterator[tuple[str, str]]:
    """Each reason with the part of the request that it is about."""
    if queue is None:
        return
    if not queue.open:
        yield f"{queue.name} takes no jobs now", "queue"
    limits = {
        "seconds": queue.max_seconds,
        "nodes": queue.max_nodes,
        "cores": queue.max_cores,
        "memory_mb": queue.max_memory_mb,
    }
    for part, most in limits.items():
        if most is not None and (asked := getattr(request, part) or 0) > most:
            allowed, wanted = (
                amount_in_words(part, each).removesuffix(" of memory") for each in (most, asked)
            )
            yield f"{queue.name} allows {allowed}; you asked for {wanted}", part


def _barred(
    inventory: Inventory, queue: Queue | None, request: Request
) -> Iterator[tuple[str, str]]:
    account, qos = request.account, request.qos
    if own := inventory.accounts:
        if account and account not in own:
            yield f"you have no account {account}; you can use {listed(sorted(own))}", "account"
        levels = set(own.get(account, ()) if account else chain(*own.values()))
        if qos and levels and qos not in levels:
            yield f"you have no QoS {qos}; you can use {listed(sorted(levels))}", "qos"
    if queue is None:
        return
    if account:
        parents = inventory.standing.parents.get(account, ()) if inventory.standing else ()
        if {account, *parents}.intersection(queue.denied_accounts):
            yield f"{queue.name} does not admit the account {account}", "account"
        if queue.accounts is not None and {account, *parents}.isdisjoint(queue.accounts):
            yield f"{queue.name} admits only the accounts {listed(list(queue.accounts))}", "account"
    if qos and queue.qos is not None and qos not in queue.qos:
        yield f"{queue.name} admits only the QoS {listed(list(queue.qos))}", "qos"
    if qos in queue.denied_qos:
        yield f"{queue.name} does not admit the QoS {qos}", "qos"


def _too_few(need: Need, room: int, noun: str, where: str) -> str:
    if need.shared:
        return f"the {noun}s{where} have room for {room:,} of the {need.count:,} parts asked for"
    return f"only {counted(room, noun)}{where} could take it; you asked for {need.count:,}"


def _free(group: NodeGroup, need: Need) -> list[Vacancy]:
    cores, memory_mb = need.least_on(group)
    return [
        vacancy
        for vacancy in group.vacancies
        if vacancy.cores >= cores
        and vacancy.memory_mb >= memory_mb
        and vacancy.gpus >= need.gpus
        and (not need.gpu_type or vacancy.gpus_by_type.get(need.gpu_type, need.gpus) >= need.gpus)
    ]


def _matches(
    found: list[tuple[NodeGroup, list[Vacancy]]], detail: Callable[[NodeGroup], str]
) -> Iterator[Match]:
    """By priority, and within a group the free nodes first."""
    for group, vacancies in found:
        about = detail(group)
        free = list(islice(chain.from_iterable(each.names for each in vacancies), SHOWN_MATCHES))
        yield from (Match(name, True, about) for name in free)
        yield from (Match(name, False, about) for name in group.names if name not in free)


def cannot_run(verdict: Verdict | None, origin: Origin = NOWHERE) -> list[Diagnostic]:
    """Only a warning, since the inventory may be stale."""
    if verdict is None or verdict.fits is not False:
        return []
    message = f"This job cannot run: {verdict.text}."
    fix = "Change the request. If the cluster has just changed, you can still launch it."
    return [found_at(origin, "cannot-run", "warning", message, fix)]
