"""Grid Engine's queues, hosts, resources and parallel environments."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from slipway.model.inventory import Inventory, Queue
from slipway.schedulers.arguments.amounts import spell_megabytes
from slipway.schedulers.arguments.options import lenient
from slipway.schedulers.matching.nodes import ComputeNode, group_nodes
from slipway.schedulers.sge.listings import read_records, read_xml
from slipway.schedulers.sge.settings import SgeSettings
from slipway.schedulers.sge.values import MEGABYTE, READERS, read_amount, read_bytes, read_seconds

_STEADY_LOADS = ("arch", "num_proc", "m_core", "m_socket", "m_thread")
_NOT_HARDWARE = re.compile(
    r"qname|hostname|slots|tmpdir|seq_no|rerun|calendar|min_cpu_interval|[hs]_(rt|cpu)"
)
_CLOSED = re.compile(r"[udDEcsSCo]")  # among the letters of a queue's state on a host


@dataclass(frozen=True, slots=True)
class ResourceDefinition:
    """A resource, which Grid Engine calls a complex."""

    name: str
    shortcut: str
    type: str
    relation: str  # how a request must compare with what a host has
    requestable: str
    consumable: str  # YES counts it for each slot; JOB and HOST count it once
    default: str

    def amount(self, text: str | None) -> float | None:
        return lenient(READERS[self.type], text) if self.type in READERS else None


def definition_of(inventory: Inventory, name: str) -> ResourceDefinition | None:
    row = inventory.settings.get(f"resource {name}")
    return ResourceDefinition(*row.split()) if row else None


def allocation_rules(inventory: Inventory) -> dict[str, str]:
    """By parallel environment: $pe_slots, the slots on each node, or a way to spread them."""
    return {key[3:]: rule for key, rule in inventory.settings.items() if key.startswith("pe ")}


def is_measured(inventory: Inventory, name: str) -> bool:
    """Whether it is a load, which changes too fast to be stored."""
    return f"load {name}" in inventory.settings


def read_inventory(
    instances: str,
    resources: str,
    queues: str,
    environments: str,
    settings: SgeSettings,
    now: float,
) -> Inventory:
    """From `qstat -f -F -r -xml`, and from qconf's -sc, -sq and -sp."""
    rows = [line.split()[:7] for line in resources.splitlines() if not line.startswith("#")]
    definitions = {row[0]: ResourceDefinition(*row) for row in rows if len(row) == 7}
    by_host, by_queue = defaultdict(list), defaultdict(list)
    root = read_xml(instances)
    for instance in root.iter("Queue-List"):
        queue, _, host = instance.findtext("name", "").partition("@")
        by_host[host].append(instance)
        by_queue[queue].append(instance)
    known = {
        **{f"resource {key}": " ".join(row) for row in rows if len(row) == 7 for key in row[:2]},
        **{f"load {each.get('name')}": "" for each in root.iter("resource") if _is_load(each)},
        **{
            f"pe {each['pe_name']}": each.get("allocation_rule", "")
            for each in read_records(environments, "pe_name")
        },
    }
    offered = {each["qname"]: each.get("pe_list", "") for each in read_records(queues, "qname")}
    return Inventory(
        now,
        tuple(_queue(name, own, offered.get(name, "")) for name, own in by_queue.items()),
        group_nodes(_node(name, own, definitions, settings) for name, own in by_host.items()),
        known,
    )


def _is_load(resource: Element) -> bool:
    """A cluster-wide consumable, such as a licence, also counts: its total is not listed."""
    source = resource.get("type", "")
    return source.endswith(("l", "L", "gc")) and resource.get("name") not in _STEADY_LOADS


def _values(instances: Iterable[Element], name: str) -> list[str]:
    return [each.findtext(f"resource[@name='{name}']", "") for each in instances]


def _queue(name: str, instances: list[Element], pe_list: str) -> Queue:
    """Where its hosts differ, it allows what any of them allows."""
    longest = max(lenient(read_seconds, each) or math.inf for each in _values(instances, "h_rt"))
    environments = set(re.split(r"[\s,\]]+", re.sub(r"\[[^=\[]*=", " ", pe_list))) - {"", "NONE"}
    return Queue(
        name,
        open=not all("d" in each.findtext("state", "") for each in instances),
        max_seconds=None if longest == math.inf else int(longest),
        attributes={"pe_list": " ".join(sorted(environments))},
    )


def _node(
    name: str,
    instances: list[Element],
    definitions: Mapping[str, ResourceDefinition],
    settings: SgeSettings,
) -> ComputeNode:
    used = _consumed(instances, definitions)
    amounts, texts = _capacities(instances, definitions, used)
    memory = max(lenient(read_bytes, each) or 0 for each in _values(instances, "mem_total"))
    gpus = amounts.get(settings.gpu_resource, 0)
    switches = {key for key in amounts if definitions[key].type == "BOOL"}
    return ComputeNode(
        name,
        cores=max(_count(each, "slots_total") for each in instances),
        memory_mb=int(memory / MEGABYTE) if memory < math.inf else 0,
        gpus={texts.get(settings.gpu_type_resource, ""): int(gpus)} if 1 <= gpus < math.inf else {},
        features=tuple(sorted(key for key in switches if amounts[key])),
        queues=tuple(sorted(each.findtext("name", "").partition("@")[0] for each in instances)),
        attributes=texts | {key: _spelt(definitions[key], each) for key, each in amounts.items()},
        up=not all(_CLOSED.search(each.findtext("state", "")) for each in instances),
        used_cores=sum(_count(each, "slots_used") for each in instances),
        used_memory_mb=int(used[settings.memory_resource] / MEGABYTE),
        used_gpus=math.ceil(used[settings.gpu_resource]),
    )


def _count(element: Element, tag: str) -> int:
    return int(lenient(read_amount, element.findtext(tag)) or 0)


def _spelt(definition: ResourceDefinition, amount: float) -> str:
    if amount == math.inf:
        return "infinity"
    return (
        spell_megabytes(math.ceil(amount / MEGABYTE))
        if definition.type == "MEMORY"
        else f"{amount:.12g}"
    )


def _consumed(
    instances: list[Element], definitions: Mapping[str, ResourceDefinition]
) -> dict[str, float]:
    used: dict[str, float] = defaultdict(float)
    consumables = [each for each in definitions.values() if each.consumable != "NO"]
    for job in (job for instance in instances for job in instance.iter("job_list")):
        asked = {each.get("name"): each.text for each in job.iter("hard_request")}
        for each in consumables:
            amount = each.amount(asked.get(each.name, each.default)) or 0
            if amount < math.inf:
                used[each.name] += amount * (
                    _count(job, "slots") if each.consumable == "YES" else 1
                )
    return used


def _capacities(
    instances: list[Element],
    definitions: Mapping[str, ResourceDefinition],
    used: Mapping[str, float],
) -> tuple[dict[str, float], dict[str, str]]:
    """The most that any of a host's queues offers. qstat shows only what jobs have left over."""
    amounts: dict[str, float] = {}
    texts = defaultdict(set)
    for resource in (each for instance in instances for each in instance.iter("resource")):
        name = resource.get("name", "")
        if name not in definitions or _is_load(resource) or _NOT_HARDWARE.fullmatch(name):
            continue
        if (amount := definitions[name].amount(resource.text)) is None:
            texts[name].add(resource.text or "")
        else:
            amounts[name] = max(amounts.get(name, 0), amount + used.get(name, 0))
    return amounts, {name: ",".join(sorted(each)) for name, each in texts.items()}
