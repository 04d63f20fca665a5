"""Reading scontrol's and sacctmgr's listings."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import datetime

from slipway.model.inventory import Inventory, Queue, Reservation
from slipway.schedulers.matching.nodes import ComputeNode, group_nodes
from slipway.schedulers.slurm import hostlist
from slipway.schedulers.slurm.values import seconds_in, with_suffix

_PAIR = re.compile(r"(?<!\S)(\w+)=(\S*)")
_SETTING = re.compile(r"^(\w+) *= (.*)$", re.MULTILINE)
_UNSET = ("", "(null)", "N/A", "NONE", "UNLIMITED")
_SETTINGS = (
    *("AccountingStorageEnforce", "AccountingStorageType", "ClusterName", "DefMemPerCPU"),
    *("EnforcePartLimits", "JobSubmitPlugins", "MaxMemPerNode", "PrivateData", "SLURM_VERSION"),
    *("SelectTypeParameters", "SlurmUser", "DefMemPerNode", "MaxMemPerCPU", "PriorityFlags"),
    *("SchedulerType", "SelectType"),
)
_PARTITION_LIMITS = (
    *("DefMemPerCPU", "DefMemPerNode", "DefaultTime", "MaxCPUsPerNode", "MaxMemPerNode"),
    *("MinNodes", "MaxMemPerCPU", "JobDefaults", "TRESBillingWeights", "OverSubscribe"),
    *("ReqResv", "ExclusiveUser"),
)
_OUT_OF_SERVICE = re.compile(r"DOWN|DRAIN|FAIL|FUTURE|INVAL|NOT_RESP|UNKNOWN|\*")
_RESERVED = re.compile(r"MAINT|RESERVED")


def read_cluster(
    config: str, partitions: str, nodes: str, reservations: str, licences: str, taken_at: float
) -> tuple[Inventory, list[ComputeNode]]:
    """The inventory, and its nodes one by one."""
    settings, records = read_settings(config), _records(nodes, "NodeName")
    booked = tuple(filter(None, map(_reservation, _records(reservations, "ReservationName"))))
    reserved = {name for each in booked if each.start <= taken_at for name in each.nodes}
    counts_memory = "MEMORY" in settings.get("SelectTypeParameters", "MEMORY")
    each_node = [_node(record, reserved, counts_memory=counts_memory) for record in records]
    inventory = Inventory(
        taken_at,
        queues=tuple(map(_queue, _records(partitions, "PartitionName"))),
        node_groups=group_nodes(each_node),
        settings=settings,
        addresses={each["NodeName"]: names for each in records if (names := _other_names(each))},
        reservations=booked,
        licences={
            each["LicenseName"]: _licence(each) for each in _records(licences, "LicenseName")
        },
    )
    return inventory, each_node


def version_of(settings: Mapping[str, str]) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d{1,4}", settings.get("SLURM_VERSION", ""))[:2]))


def read_settings(listing: str) -> dict[str, str]:
    pairs = ((name, value.strip()) for name, value in _SETTING.findall(listing))
    return {name: value for name, value in pairs if name in _SETTINGS and value not in _UNSET}


def read_accounts(listing: str) -> dict[str, tuple[str, ...]]:
    """From lines of `account|qos,qos`; an account has one for each of its partitions."""
    accounts: dict[str, tuple[str, ...]] = {}
    for line in listing.splitlines():
        account, bar, levels = line.strip().partition("|")
        if account and bar:
            merged = {*accounts.get(account, ()), *levels.split(",")} - {""}
            accounts[account] = tuple(sorted(merged))
    return accounts


def pairs_in(line: str) -> dict[str, str]:
    """Free text, such as an admin's Reason, comes last on a line, so the first of a key counts."""
    pairs = dict(reversed(_PAIR.findall(line)))
    return {key: value for key, value in pairs.items() if value not in _UNSET}


def _records(listing: str, first_key: str) -> list[dict[str, str]]:
    lines = (line for line in listing.split("\n") if line.startswith(f"{first_key}="))
    return [pairs_in(line) | {first_key: line.split()[0].partition("=")[2]} for line in lines]


def _reservation(record: dict[str, str]) -> Reservation | None:
    with suppress(ValueError, OverflowError):
        start, end = (_moment(record.get(key, "")) for key in ("StartTime", "EndTime"))
        return Reservation(
            record["ReservationName"],
            start,
            end,
            hostlist.expand(record.get("Nodes", "")),
            maintenance="MAINT" in _items(record, "Flags"),
            attributes={
                key: record[key] for key in ("Users", "Accounts", "Groups") if key in record
            },
        )
    return None


def _moment(text: str) -> float:
    """A site's wrapper may drop SLURM_TIME_FORMAT, which leaves local time."""
    return float(text) if text.isdecimal() else datetime.fromisoformat(text).timestamp()


def _licence(record: dict[str, str]) -> tuple[int, int]:
    total, used, free, reserved = (
        with_suffix(record.get(key, "")) or 0 for key in ("Total", "Used", "Free", "Reserved")
    )
    return total, max(min(free, total - used - reserved), 0)


def _queue(record: dict[str, str]) -> Queue:
    def allowed(key: str) -> tuple[str, ...] | None:
        return None if record.get(key, "ALL") == "ALL" else _items(record, key)

    return Queue(
        name=record["PartitionName"],
        default=record.get("Default") == "YES",
        open=record.get("State", "UP") in ("UP", "DOWN"),  # DOWN still queues jobs
        max_seconds=seconds_in(record.get("MaxTime", "")) or None,
        max_nodes=with_suffix(record.get("MaxNodes", "")),
        groups=() if record.get("RootOnly") == "YES" else allowed("AllowGroups"),
        accounts=allowed("AllowAccounts"),
        denied_accounts=_items(record, "DenyAccounts"),
        qos=allowed("AllowQos"),
        attributes={
            key: record[key] for key in _PARTITION_LIMITS if record.get(key, "0") not in ("0", "NO")
        },
        denied_qos=_items(record, "DenyQos"),
        own_qos=record.get("QoS"),
        hidden=record.get("Hidden") == "YES",
        paused=record.get("State") in ("DOWN", "INACTIVE"),
        default_seconds=seconds_in(record.get("DefaultTime", "")) or None,
        priority=with_suffix(record.get("PriorityTier", "")) or 0,
    )


def _node(record: dict[str, str], reserved: Collection[str], *, counts_memory: bool) -> ComputeNode:
    """A reserved node is in service if the reservation is known, since that says until when."""

    def number(key: str) -> int:
        return with_suffix(record.get(key, "")) or 0

    gpus, others = _gres(record.get("Gres", ""))
    used_gpus = _gres(record.get("GresUsed", ""))[0]
    state = re.sub(r"POWER\w*", "", record.get("State", ""))
    is_withheld = _RESERVED.search(state) and record["NodeName"] not in reserved
    return ComputeNode(
        name=record["NodeName"],
        cores=number("CPUEfctv") or number("CPUTot"),
        memory_mb=number("RealMemory") - number("MemSpecLimit"),
        gpus=gpus,
        features=_items(record, "AvailableFeatures"),
        queues=_items(record, "Partitions"),
        attributes={name: str(count) for name, count in others.items()},
        up=not (is_withheld or _OUT_OF_SERVICE.search(state)),
        used_cores=number("CPUAlloc"),
        used_memory_mb=number("AllocMem") if counts_memory else 0,
        used_gpus=sum(used_gpus.values()),
        used_gpu_types=used_gpus,
    )


def _gres(text: str) -> tuple[dict[str, int], dict[str, int]]:
    """GPUs by type and the other resources by name, from `gpu:a100:2(S:0,1),nvme:no_consume:4K`."""
    gpus: Counter[str] = Counter()
    others: Counter[str] = Counter()
    for each in filter(None, re.sub(r"\([^()]*\)", "", text).split(",")):
        name, *rest = each.replace(":no_consume", "").split(":")
        count = with_suffix(rest[-1]) if rest else None
        if count is not None:
            rest.pop()
        counts, key = (gpus, "".join(rest[:1])) if name == "gpu" else (others, name)
        counts[key] += 1 if count is None else count
    return dict(+gpus), dict(+others)


def _items(record: dict[str, str], key: str) -> tuple[str, ...]:
    return tuple(filter(None, record.get(key, "").split(",")))


def _other_names(record: dict[str, str]) -> tuple[str, ...]:
    names = dict.fromkeys(record[key] for key in ("NodeHostName", "NodeAddr") if key in record)
    return tuple(name for name in names if name != record["NodeName"])
