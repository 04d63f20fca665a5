"""Reading scontrol's and sacctmgr's listings."""

import re
from collections import Counter

from slipway.model.inventory import Inventory, Queue
from slipway.schedulers.matching.nodes import ComputeNode, group_nodes
from slipway.schedulers.slurm.values import seconds_in, with_suffix

_PAIR = re.compile(r"(?<!\S)(\w+)=(\S*)")
_SETTING = re.compile(r"^(\w+) *= (.*)$", re.MULTILINE)
_UNSET = ("", "(null)", "N/A", "NONE", "UNLIMITED")
_SETTINGS = (
    *("AccountingStorageEnforce", "AccountingStorageType", "ClusterName", "DefMemPerCPU"),
    *("EnforcePartLimits", "JobSubmitPlugins", "MaxMemPerNode", "PrivateData", "SLURM_VERSION"),
    *("SelectTypeParameters", "SlurmUser"),
)
_PARTITION_LIMITS = ("DefMemPerCPU", "DefaultTime", "MaxCPUsPerNode", "MaxMemPerNode", "MinNodes")
_OUT_OF_SERVICE = re.compile(r"DOWN|DRAIN|FAIL|FUTURE|INVAL|MAINT|NOT_RESP|RESERVED|UNKNOWN|\*")


def read_inventory(settings: str, partitions: str, nodes: str, taken_at: float) -> Inventory:
    """From `scontrol show config`, and `show partition` and `show node` with one on each line."""
    records = _records(nodes, "NodeName")
    return Inventory(
        taken_at,
        queues=tuple(map(_queue, _records(partitions, "PartitionName"))),
        node_groups=group_nodes(map(_node, records)),
        settings=read_settings(settings),
        addresses={each["NodeName"]: names for each in records if (names := _other_names(each))},
    )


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


def _records(listing: str, first_key: str) -> list[dict[str, str]]:
    """Free text, such as an admin's Reason, comes last on a line, so the first of a key counts."""
    lines = (line for line in listing.split("\n") if line.startswith(f"{first_key}="))
    records = (dict(reversed(_PAIR.findall(line))) for line in lines)
    return [
        {key: value for key, value in record.items() if value not in _UNSET or key == first_key}
        for record in records
    ]


def _queue(record: dict[str, str]) -> Queue:
    def allowed(key: str) -> tuple[str, ...] | None:
        return None if record.get(key, "ALL") == "ALL" else _items(record, key)

    return Queue(
        name=record["PartitionName"],
        default=record.get("Default") == "YES",
        open=record.get("State", "UP") in ("UP", "DOWN"),  # DOWN still queues jobs
        max_seconds=seconds_in(record.get("MaxTime", "")) or None,
        max_nodes=with_suffix(record.get("MaxNodes", "")),
        groups=allowed("AllowGroups"),
        accounts=allowed("AllowAccounts"),
        denied_accounts=_items(record, "DenyAccounts"),
        qos=allowed("AllowQos"),
        attributes={key: record[key] for key in _PARTITION_LIMITS if record.get(key, "0") != "0"},
    )


def _node(record: dict[str, str]) -> ComputeNode:
    def number(key: str) -> int:
        return with_suffix(record.get(key, "")) or 0

    gpus, others = _gres(record.get("Gres", ""))
    return ComputeNode(
        name=record["NodeName"],
        cores=number("CPUEfctv") or number("CPUTot"),
        memory_mb=number("RealMemory") - number("MemSpecLimit"),
        gpus=gpus,
        features=_items(record, "AvailableFeatures"),
        queues=_items(record, "Partitions"),
        attributes={name: str(count) for name, count in others.items()},
        up=not _OUT_OF_SERVICE.search(re.sub(r"POWER\w*", "", record.get("State", ""))),
        used_cores=number("CPUAlloc"),
        used_memory_mb=number("AllocMem"),
        used_gpus=sum(_gres(record.get("GresUsed", ""))[0].values()),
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
