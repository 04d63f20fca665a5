"""The pool's slots, from `condor_status -long`."""

import re
import time
from collections import Counter
from collections.abc import Iterator, Mapping

from slipway.model.inventory import Inventory
from slipway.schedulers.matching.nodes import ComputeNode, group_nodes

Ad = dict[str, str]  # expressions by the names of their attributes

# An inventory's settings, each a list of names with spaces between them.
TEXTS = "text_attributes"  # kept without their quotes; all others are expressions
EXPRESSIONS = "other_attributes"
UNSTEADY = "unsteady_attributes"  # not kept
VERSION = "version"

# What changes from minute to minute, or differs among machines that are alike.
_UNSTEADY = re.compile(
    r"""
    (Slot\d+_)?(State|Activity|Remote\w+|Entered\w+)
    | (Recent|Last|Monitor|Update|Expected|TotalTime|TotalClaim|Child|Assigned|Preempting|Clock
      |DaemonCore|Authenticat|Hibernation|Offline|AcceptedWhile|NewDSlot|NumDynamic)\w*
    | \w*(LoadAvg|Idle|Time|Disk|Usage|Address(V1)?|IpAddr|Preemptions|Requests|Uuid|PciBusId
      |VirtualMemory|ClaimId|ClaimIdList|Busy|Nodename)
    | Job(Starts|Start|Id|Universe)|GlobalJobId|JobBusyTime\w*|JobDuration\w*|NumPids|Mips|KFlops
    | ClientMachine|AccountingGroup|CurrentRank|RetirementTimeRemaining|TimeToLive|ImageSize
    | ExecutableSize|ResidentSetSize|NiceUser|ConcurrencyLimits|PrivateNetworkName|Swap
    | GPUs_GPU_\w+|GPUs_MIG_\w+|DetectedGPUs
    """,
    re.VERBOSE | re.IGNORECASE,
)
_IN_THE_NAME = {"Name", "Machine", "SlotID"}
_TEXT = re.compile(r'"((?:\\"|[^"])*)"')
_UNIQUE_TO_A_GPU = re.compile(r'\b(?:Id|DeviceUuid|DevicePciBusId) = "[^"]*";? ?')


def read_ads(listing: str) -> Iterator[Ad]:
    for block in listing.replace("\r\n", "\n").split("\n\n"):
        pairs = (line.partition(" = ") for line in block.split("\n"))
        if ad := {name: value for name, equals, value in pairs if equals}:
            yield ad


def text_of(expression: str) -> str:
    found = _TEXT.fullmatch(expression)
    return found[1].replace('\\"', '"') if found else expression


def read_slots(listing: str, version: str) -> Inventory:
    ads = [ad for ad in read_ads(listing) if "Name" in ad and ad.get("DynamicSlot") != "true"]
    names = {name for ad in ads for name in ad} - _IN_THE_NAME
    unsteady = {name for name in names if _UNSTEADY.fullmatch(name)}
    per_machine = _own_domains(ads)
    kept = names - unsteady - per_machine
    others = {k for ad in ads for k, v in ad.items() if k in kept and not _TEXT.fullmatch(v)}
    texts = kept - others
    lists = {TEXTS: texts, EXPRESSIONS: others, UNSTEADY: unsteady | per_machine}
    return Inventory(
        time.time(),
        node_groups=group_nodes(_slot(ad, kept, texts) for ad in ads),
        settings={key: " ".join(sorted(each)) for key, each in lists.items()} | {VERSION: version},
    )


def _own_domains(ads: list[Ad]) -> set[str]:
    """Unless a site sets them, these are each machine's own name."""
    domains = ("FileSystemDomain", "UidDomain")
    return {
        name for name in domains if any(name in ad and ad[name] == ad.get("Machine") for ad in ads)
    }


def _slot(ad: Ad, kept: set[str], texts: set[str]) -> ComputeNode:
    # A partitionable slot advertises only what is left of it.
    is_divided = ad.get("PartitionableSlot") == "true"
    left = {name: _amount(ad, name) for name in ("Cpus", "Memory", "GPUs")}
    whole = {name: _amount(ad, f"TotalSlot{name}") or left[name] for name in left}
    state = text_of(ad.get("State", ""))
    is_free = state in ("Unclaimed", "Backfill")
    used = {name: whole[name] - left[name] if is_free else whole[name] for name in whole}
    attributes = {k: text_of(v) if k in texts else v for k, v in ad.items() if k in kept}
    attributes |= {name: str(amount) for name, amount in whole.items() if is_divided and name in ad}
    gpus = _gpus(ad, is_divided=is_divided)
    if "AvailableGPUs" in attributes:
        attributes["AvailableGPUs"] = f"{{ {', '.join(gpus)} }}"
    kinds = Counter(_device_name(each) for each in gpus)
    return ComputeNode(
        text_of(ad["Name"]),
        whole["Cpus"],
        whole["Memory"],
        gpus=dict(kinds) or ({"": whole["GPUs"]} if whole["GPUs"] else {}),
        features=tuple(
            k for k, v in attributes.items() if v == "true" and k.lower().startswith("has")
        ),
        attributes=attributes,
        up=state not in ("Owner", "Drained") and ad.get("Offline") != "true",
        used_cores=used["Cpus"],
        used_memory_mb=used["Memory"],
        used_gpus=used["GPUs"],
    )


def _amount(ad: Mapping[str, str], name: str) -> int:
    found = re.match(r"\d{1,18}", ad.get(name, ""), re.ASCII)
    return int(found[0]) if found else 0


def _gpus(ad: Ad, *, is_divided: bool) -> list[str]:
    """The properties of each of the slot's GPUs, in use or not."""
    available = re.findall(r"GPUs_\w+", ad.get("AvailableGPUs", ""))
    names = [name for name in ad if name.startswith("GPUs_")] if is_divided else available
    nested = (ad[name] for name in names if ad.get(name, "").startswith("["))
    return sorted(_UNIQUE_TO_A_GPU.sub("", each) for each in nested)


def _device_name(gpu: str) -> str:
    found = re.search(r'DeviceName = "([^"]*)"', gpu)
    return found[1] if found else ""


def from_name(slot: str) -> Ad:
    """The attributes that `slot2@node17` spells out."""
    number = re.match(r"slot(\d+)", slot)
    machine = slot.rpartition("@")[2]
    return {"name": f'"{slot}"', "machine": f'"{machine}"', "slotid": number[1] if number else "1"}
