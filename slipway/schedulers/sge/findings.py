"""What `slipway doctor` says about a Grid Engine cluster."""

from fnmatch import fnmatchcase

from slipway.model.inventory import Inventory
from slipway.schedulers.base import Finding
from slipway.schedulers.sge.inventory import definition_of, is_measured
from slipway.schedulers.sge.settings import SgeSettings

PARALLEL = "-pe "  # marks a parallel environment among the resources that apps want
_ON_EVERY_QUEUE = ("hostname", "qname")


def waiting_reasons(scheduling: str) -> Finding:
    """`scheduling` is the answer of `qconf -ssconf`. Jobs run either way, so this never fails."""
    if any(line.lower().split() == ["schedd_job_info", "true"] for line in scheduling.splitlines()):
        return Finding(True, "Grid Engine says why each job waits.")
    advice = "For that, set schedd_job_info to true with: qconf -msconf"
    return Finding(True, f"Grid Engine does not say why a job waits. {advice}")


def offer(wanted: str, inventory: Inventory, settings: SgeSettings) -> Finding:
    if wanted.startswith(PARALLEL):
        return _environment(wanted.removeprefix(PARALLEL), inventory)
    name, _, value = wanted.partition("=")
    if (definition := definition_of(inventory, name)) is None:
        cure = (
            f"Define {name} with: qconf -mc\nIf the site calls it something else, set "
            "memory_resource, gpu_resource or gpu_type_resource under v2.slipway."
        )
        return Finding(False, f"An app asks for {name}, which is not defined.", cure)
    name = definition.name
    on_nodes = any(name in group.attributes for group in inventory.node_groups)
    if not (on_nodes or is_measured(inventory, name) or name in _ON_EVERY_QUEUE):
        value = value or ("TRUE" if definition.type == "BOOL" else "AMOUNT")
        cure = f"qconf -aattr exechost complex_values {name}={value} NODE"
        return Finding(False, f"An app asks for {name}, which no node has.", cure)
    if name == settings.gpu_resource and (definition.consumable == "YES") != settings.gpus_per_core:
        how = "once for a job" if settings.gpus_per_core else "for each of a job's cores"
        cure = f"Set v2.slipway.gpus_per_core to {str(not settings.gpus_per_core).lower()}."
        return Finding(False, f"Grid Engine counts {name} {how}, and Slipway does not.", cure)
    return Finding(True, f"Nodes offer {name}.")


def _environment(name: str, inventory: Inventory) -> Finding:
    offered = (each for queue in inventory.queues for each in queue.attributes["pe_list"].split())
    if any(fnmatchcase(each, name) for each in offered):
        return Finding(True, f"A queue offers the parallel environment {name}.")
    return Finding(
        False,
        f"An app asks for the parallel environment {name}, which no queue has.",
        "Name the site's own as parallel_environment or multi_node_environment under v2.slipway,"
        f" or add it:\nqconf -ap {name}\nqconf -aattr queue pe_list {name} QUEUE",
    )
