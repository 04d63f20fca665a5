"""Whether a user's limits stop a job for good, or only until other jobs end."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from slipway.model.inventory import Amounts, Inventory, Limit, OwnJob, Queue
from slipway.model.request import Request
from slipway.model.wording import counted, duration_in_words, listed, size_in_words

_NOUNS = {"cores": "core", "gpus": "GPU", "nodes": "node", "jobs": "job", "submitted": "job"}
_PARTS = ("cores", "memory_mb", "gpus", "nodes", "seconds")
_SHARED = ("user", "group")


@dataclass(frozen=True, slots=True)
class Obstacle:
    text: str
    about: tuple[str, ...] = ()  # as in `Verdict`
    until: float | None = None  # of a wait, where its end is known


def amounts_of(request: Request) -> dict[str, int]:
    amounts = {part: getattr(request, part) or 0 for part in _PARTS}
    amounts |= {"cores": request.cores or 1, "nodes": request.nodes or 1, "jobs": 1, "submitted": 1}
    if request.gpu_type:
        amounts[f"gpus:{request.gpu_type}"] = amounts["gpus"]
    return amounts


def amount_in_words(resource: str, amount: int) -> str:
    """As in "3 a100 GPUs"."""
    resource, timed, _ = resource.partition("*")
    name, _, kind = resource.partition(":")
    noun = f"{kind} {_NOUNS.get(name, name)}".strip()
    if timed:
        return counted(amount, f"{'MB' if name == 'memory_mb' else noun}-minute")
    if name == "seconds":
        return duration_in_words(amount)
    if name == "memory_mb":
        return f"{size_in_words(amount)} of memory"
    return counted(amount, noun) if name in (*_NOUNS, "licence") else f"{amount:,} of {resource}"


def limits_on(
    inventory: Inventory, queue: Queue | None, account: str | None, qos: str | None
) -> list[Limit]:
    limits = inventory.standing.limits if inventory.standing else ()
    return [limit for limit in limits if _covers(limit, queue, account, qos)]


def beyond(limits: Iterable[Limit], amounts: Amounts) -> Obstacle | None:
    """What keeps the job from ever starting, or from being queued at all."""
    for limit in limits:
        holder, resource = limit.holder, limit.resource
        asked = amounts.get(f"{resource}/node" if limit.scope == "node" else resource, 0)
        if not (asked < limit.amount if limit.scope == "least" else _is_past(limit, asked)):
            continue
        allowed, wanted = (amount_in_words(resource, each) for each in (limit.amount, asked))
        if limit.scope == "least":
            text = f"{holder} takes jobs of at least {allowed}"
        elif resource in ("jobs", "submitted") and not limit.amount:
            text = f"{holder} allows no jobs"
        elif resource == "submitted":
            who = ("you ", "you have") if limit.scope == "user" else ("", "it has")
            text = f"{holder} allows {who[0]}{allowed}, running or waiting, and {who[1]} "
            text += f"{limit.used:,}; another is refused until one ends"
        else:
            each = " on each node" if limit.scope == "node" else ""
            text = f"{holder} allows {allowed}{each}; you asked for {wanted}"
        return Obstacle(text, _about(resource))
    return None


def waits_under(
    inventory: Inventory, limits: Iterable[Limit], amounts: Amounts
) -> Iterator[Obstacle]:
    """The limits that have room for the job, but not beside their present use."""
    for limit in limits:
        if not (asked := amounts.get(limit.resource, 0)):
            continue
        if limit.scope == "budget" and limit.used >= limit.amount:
            budget = amount_in_words(limit.resource, limit.amount)
            yield Obstacle(f"{limit.holder} has spent its {budget}", ("account", "qos"))
        elif limit.scope in _SHARED and (excess := limit.used + asked - limit.amount) > 0:
            jobs = _holding(inventory, limit)
            yield Obstacle(
                _in_use(limit, jobs), _about(limit.resource), _room_at(limit, jobs, excess)
            )


def without_job(inventory: Inventory, job_id: str) -> Inventory:
    """The user's standing as it would be without this job of theirs, which waits."""
    standing = inventory.standing
    job = next((each for each in standing.jobs if each.id == job_id), None) if standing else None
    if standing is None or job is None:
        return inventory
    limits = tuple(
        replace(limit, used=max(limit.used - 1, 0))
        if limit.resource == "submitted" and _counts(inventory, limit, job)
        else limit
        for limit in standing.limits
    )
    jobs = tuple(each for each in standing.jobs if each is not job)
    return replace(inventory, standing=replace(standing, limits=limits, jobs=jobs))


def _is_past(limit: Limit, asked: int) -> bool:
    used = limit.used if limit.resource == "submitted" else 0
    return limit.scope != "budget" and asked > 0 and used + asked > limit.amount


def _covers(limit: Limit, queue: Queue | None, account: str | None, qos: str | None) -> bool:
    return (
        limit.queue in (None, queue and queue.name)
        and limit.account in (None, account)
        and limit.qos in (None, qos, queue and queue.own_qos)
    )


def _counts(inventory: Inventory, limit: Limit, job: OwnJob) -> bool:
    names = (job.queue or "").split(",")
    queues: list[Queue | None] = [queue for queue in inventory.queues if queue.name in names]
    return any(_covers(limit, queue, job.account, job.qos) for queue in queues or [None])


def _holding(inventory: Inventory, limit: Limit) -> list[OwnJob]:
    return [
        job
        for job in (inventory.standing.jobs if inventory.standing else ())
        if job.running and job.amounts.get(limit.resource) and _counts(inventory, limit, job)
    ]


def _in_use(limit: Limit, jobs: Sequence[OwnJob]) -> str:
    allowed = amount_in_words(limit.resource, limit.amount)
    used = size_in_words(limit.used) if limit.resource == "memory_mb" else f"{limit.used:,}"
    verb = "run" if limit.resource == "jobs" else "hold"
    if limit.scope == "group":
        are = "is" if limit.used == 1 else "are"
        state = "running" if limit.resource == "jobs" else "in use"
        return f"{limit.holder} may {verb} {allowed} in all, and {used} {are} {state}"
    one = len(jobs) == 1
    named = f"{'job' if one else 'jobs'} {listed([job.id for job in jobs], most=4)}"
    if sum(job.amounts[limit.resource] for job in jobs) != limit.used:
        use = f"you {verb} {used}"
    elif limit.resource == "jobs":
        use = f"{named} {'is' if one else 'are'} running"
    else:
        use = f"{named} {'has' if one else 'have'} {used}"
    return f"in {limit.holder} you may {verb} {allowed}, and {use}"


def _room_at(limit: Limit, jobs: Sequence[OwnJob], excess: int) -> float | None:
    """When enough of the user's own jobs have ended. Other people's are not known."""
    for ends_at, amount in sorted(
        (j.ends_at, j.amounts[limit.resource]) for j in jobs if j.ends_at
    ):
        excess -= amount
        if excess <= 0:
            return ends_at
    return None


def _about(resource: str) -> tuple[str, ...]:
    if "*" in resource:
        return ("seconds",)
    name = resource.partition(":")[0]
    return (name,) if name in (*_PARTS, "licence") else ("qos", "account", "queue")
