"""Which account, QoS and limits Slurm applies to a job, and what the job counts as under them."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from slipway.model.inventory import Amounts, Inventory, Limit, Queue, Reservation
from slipway.model.request import Request
from slipway.model.wording import counted, listed, moment_in_words
from slipway.schedulers.matching.limits import Obstacle, beyond, limits_on, waits_under
from slipway.schedulers.slurm.inventory import version_of
from slipway.schedulers.slurm.usage.tres import billing

_COUNTED = re.compile(r"(cores|memory_mb|gpus|nodes|seconds|jobs|submitted|licence|billing)\b")


@dataclass(frozen=True)
class Policy:
    """What holds for one request in one partition."""

    inventory: Inventory
    queue: Queue | None
    asked: Request

    @cached_property
    def account(self) -> str | None:
        standing = self.inventory.standing
        return self.asked.account or (standing.default_account if standing else None)

    @cached_property
    def qos(self) -> str | None:
        standing = self.inventory.standing
        return self.asked.qos or (
            standing.default_qos.get(self.account or "") if standing else None
        )

    @property
    def request(self) -> Request:
        return replace(self.asked, account=self.account, qos=self.qos)

    def enforces(self, what: str) -> bool:
        return what in self.inventory.settings.get("AccountingStorageEnforce", "")

    def has_flag(self, flag: str, qos: str | None = None) -> bool:
        return flag in self.inventory.settings.get(f"QOS/{qos or self.qos}/Flags", "").split(",")

    def as_applied(self) -> Inventory:
        """Without the rules that Slurm would not hold this job to, or that cannot be judged."""
        inventory, queue = self.inventory, self.queue
        if not self.enforces("associations"):
            inventory = replace(inventory, accounts=None)
        elif not self.enforces("qos") and inventory.accounts:
            inventory = replace(inventory, accounts=dict.fromkeys(inventory.accounts, ()))
        if queue is None:
            return inventory
        if self._accounts_mean_children and not (self.enforces("associations") and self._parents):
            queue = replace(queue, accounts=None, denied_accounts=())
        if self.has_flag("PartitionTimeLimit"):
            queue = replace(queue, max_seconds=None)
        if self.has_flag("PartitionMaxNodes"):
            queue = replace(queue, max_nodes=None)
        if self.has_flag("PartitionMinNodes"):
            queue = replace(queue, attributes={**queue.attributes, "MinNodes": "0"})
        queues = tuple(queue if each is self.queue else each for each in inventory.queues)
        return replace(inventory, queues=queues)

    def refusals(self, *, has_reservation: bool) -> Iterator[Obstacle]:
        queue, standing = self.queue, self.inventory.standing
        if queue and "ReqResv" in queue.attributes and not has_reservation:
            yield Obstacle(f"{queue.name} takes only jobs with a reservation", ("queue",))
        if self.has_flag("RequiresReservation") and not has_reservation:
            yield Obstacle(f"QoS {self.qos} takes only jobs with a reservation", ("qos",))
        if not (standing and self.enforces("associations")):
            return
        if not any(key.startswith("Partitions/") for key in standing.attributes):
            yield Obstacle("you have no account on this cluster; ask its admins for one")
        only = standing.attributes.get(f"Partitions/{self.account}", "").split(",")
        if queue and "" not in only and queue.name not in only:
            text = f"you may use the account {self.account} only in {listed(only)}"
            yield Obstacle(text, ("account", "queue"))

    def unchecked(self) -> Iterator[str]:
        queue = self.queue
        if not self.enforces("associations"):
            return
        if not (self.inventory.standing and self.account):
            yield "your limits"
        elif queue and (queue.accounts or queue.denied_accounts) and self._lacks_parents:
            yield f"whether {queue.name} admits your account"
        if any(self.has_flag("Relative", qos) for qos in self._levels):
            yield "relative QoS limits"
        for limit in self.limits:
            if not _COUNTED.match(limit.resource):
                yield f"the limit on {limit.resource.partition('*')[0]}"

    def seconds(self, asked: int | None) -> int | None:
        """A job that names no time gets the partition's default, or else all that it may have."""
        queue = self.queue
        if asked:
            return asked
        if asked is None and queue and queue.default_seconds:
            return queue.default_seconds
        most = [limit.amount for limit in self.limits if limit.resource == "seconds"]
        return min(filter(None, [*most, queue.max_seconds if queue else None]), default=None)

    def counted_as(self, amounts: Amounts, *, time_is_open: bool) -> dict[str, int]:
        """With billing and resource-minutes. Slurm cuts an open time down to fit the latter."""
        weights = self.queue.attributes.get("TRESBillingWeights", "") if self.queue else ""
        whole = {**amounts, "billing": billing(amounts, weights, self.inventory.settings)}
        minutes = 1 if time_is_open else math.ceil(amounts["seconds"] / 60)
        factor = self._factor("UsageFactor", [self.qos or ""])
        return whole | {f"{name}*minutes": int(n * minutes * factor) for name, n in whole.items()}

    def stop(self, amounts: Amounts, *, takes_whole_nodes: bool) -> Obstacle | None:
        """DenyOnLimit goes by what a job names, not by the whole nodes that it would get."""
        stop = beyond(self.limits, amounts)
        is_denied = any(self.has_flag("DenyOnLimit", qos) for qos in self._levels)
        if not stop or "is refused" in stop.text or (is_denied and takes_whole_nodes):
            return stop
        fate = "Slurm would refuse it" if is_denied else "it would wait for ever"
        return replace(stop, text=f"{stop.text}, so {fate}")

    def waits(self, amounts: Amounts) -> Iterator[Obstacle]:
        return waits_under(self.inventory, self.limits, amounts)

    @cached_property
    def limits(self) -> list[Limit]:
        """The first QoS that sets a limit overrides the other one, and the associations too."""
        limits = limits_on(self.inventory, self.queue, self.account, self.qos)
        kept: list[Limit] = []
        taken: set[tuple[str, str]] = set()
        for qos in self._levels:
            own = [x for x in limits if x.qos == qos and (x.rule, x.resource) not in taken]
            kept += own
            taken.update((x.rule, x.resource) for x in own)
            taken.update((re.sub("JobsP[UA]$", "Jobs", x.rule), x.resource) for x in own)
        factor = self._factor("LimitFactor", self._levels)
        for limit in limits:
            if not limit.qos and (limit.rule, limit.resource) not in taken:
                is_scaled = factor != 1 and limit.rule in ("GrpTRES", "MaxTRESPJ")
                kept.append(
                    replace(limit, amount=int(limit.amount * factor)) if is_scaled else limit
                )
        if self.enforces("safe"):  # a job starts only if the budget would last to its end
            return [replace(x, scope="group") if x.scope == "budget" else x for x in kept]
        return kept

    def may_use(self, reservation: Reservation) -> bool | None:
        """None where that cannot be told."""
        standing = self.inventory.standing
        mine: dict[str, set[str | None]] = {
            "Users": {standing.attributes.get("User")} if standing else {None},
            "Accounts": {self.account, *(self._parents or [None])},
            "Groups": {None},
        }
        answers = {
            _is_listed(names, reservation.attributes[key].split(","))
            for key, names in mine.items()
            if key in reservation.attributes
        }
        return answers.pop() if len(answers) == 1 else None

    @cached_property
    def _levels(self) -> list[str]:
        levels = [self.queue.own_qos if self.queue else None, self.qos]
        in_order = reversed(levels) if self.has_flag("OverPartQOS") else levels
        return list(dict.fromkeys(filter(None, in_order)))

    @property
    def _parents(self) -> tuple[str, ...]:
        standing = self.inventory.standing
        return standing.parents.get(self.account or "", ()) if standing else ()

    @property
    def _accounts_mean_children(self) -> bool:
        return version_of(self.inventory.settings) >= (23, 2)

    @property
    def _lacks_parents(self) -> bool:
        return self._accounts_mean_children and not self._parents

    def _factor(self, name: str, levels: Sequence[str]) -> float:
        texts = (self.inventory.settings.get(f"QOS/{qos}/{name}", "") for qos in levels)
        return next((float(text) for text in texts if re.fullmatch(r"\d+(\.\d+)?", text)), 1)


def _is_listed(names: set[str | None], entries: list[str]) -> bool | None:
    """Entries with a minus admit everybody else. A None among `names` stands for unknown ones."""
    is_named = not names.isdisjoint(entry.removeprefix("-") for entry in entries)
    if None in names and not is_named:
        return None
    return is_named != entries[0].startswith("-")


def reservation_wait(reservation: Reservation, now: float) -> Iterator[Obstacle]:
    if reservation.start > now:
        text = f"the reservation {reservation.name} starts at {moment_in_words(reservation.start)}"
        yield Obstacle(text, ("reservation",), reservation.start)


def read_licences(text: str) -> dict[str, int]:
    """From `matlab:2,ansys@db`."""
    found = (re.fullmatch(r"([^:*]+)(?:[:*](\d{1,9}))?", each) for each in re.split("[,;]", text))
    return {each[1]: int(each[2] or 1) for each in found if each}


def licence_stop(wanted: Mapping[str, int], inventory: Inventory) -> Obstacle | None:
    for name, count in wanted.items():
        if name not in inventory.licences:
            others = f"; it has {listed(sorted(inventory.licences))}" if inventory.licences else ""
            return Obstacle(f"the cluster has no licence {name}{others}", ("licence",))
        if count > (total := inventory.licences[name][0]):
            have = counted(total, f"{name} licence")
            return Obstacle(f"the cluster has {have}; you asked for {count:,}", ("licence",))
    return None


def licence_waits(wanted: Mapping[str, int], inventory: Inventory) -> Iterator[Obstacle]:
    for name, count in wanted.items():
        total, free = inventory.licences[name]
        if count > free:
            state = f"{free or 'none'} of {counted(total, f'{name} licence')}"
            yield Obstacle(f"{state} {'are' if free > 1 else 'is'} free", ("licence",))
