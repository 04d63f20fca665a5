"""Whether this machine has what a job asks for. It starts the job either way."""

from collections.abc import Iterator

from slipway.model.diagnostics import Diagnostic, found_at
from slipway.model.inventory import Inventory, NodeGroup
from slipway.model.job import Job, Resources
from slipway.model.request import Verdict
from slipway.model.wording import counted, listed, size_in_words
from slipway.schedulers.arguments.hardware import counts_on_each_node
from slipway.schedulers.arguments.words import origin_of
from slipway.schedulers.local.rules.ignored_locally import ignored_keys

_STARTS = "starts at once on this machine"


def verdict_on(job: Job, inventory: Inventory) -> tuple[Verdict, list[Diagnostic]]:
    """With a warning for each thing that the machine lacks."""
    [machine] = inventory.node_groups
    if lacking := dict(_shortfalls(job, machine)):
        fix = "Ask for less, or choose a cluster. Here the job would start without it."
        found = [
            found_at(origin_of(job, path), "cannot-run", "warning", f"This {text}.", fix)
            for path, text in lacking.items()
        ]
        text = ". ".join(f"This {each}" for each in lacking.values())
        return Verdict(False, text, inventory.taken_at), found
    if ignored := ignored_keys(job):
        return Verdict(None, f"It {_STARTS}, ignoring {listed(ignored)}", inventory.taken_at), []
    return Verdict(True, f"{_STARTS}, and shares all of it", inventory.taken_at), []


def _shortfalls(job: Job, machine: NodeGroup) -> Iterator[tuple[str, str]]:
    """Each with its key under `script`."""
    resources, counts = job.resources or Resources(), counts_on_each_node(job)[0]
    if (nodes := resources.nodes or 1) > 1:
        yield "resources.nodes", f"machine is one node; you asked for {nodes:,}"
    amounts = (("cores", "core", machine.cores), ("gpus", "GPU", sum(machine.gpus.values())))
    for key, noun, most in amounts:
        if (asked := counts.get(key)) and asked.number > most:
            has = counted(most, noun) if most else f"no {noun}"
            yield asked.path, f"machine has {has}; you asked for {asked.number:,}"
    if (memory := resources.memory_mb or 0) > machine.memory_mb:
        has, wanted = size_in_words(machine.memory_mb), size_in_words(memory)
        yield "resources.memory", f"machine has {has} of memory; you asked for {wanted}"
