"""The resources that a PBS server knows: those built in, and those of the site."""

from dataclasses import dataclass

from slipway.model.inventory import Inventory

SETTING = "resource."  # an inventory's settings hold "resource.switch": "string h"


@dataclass(frozen=True, slots=True)
class ResourceDefinition:
    type: str
    in_chunk: bool  # host-level, which PBS marks with the flag h
    is_used_up: bool = False  # by the jobs on a node, which PBS marks with n or f


def _each(names: str, type: str, *, in_chunk: bool) -> dict[str, ResourceDefinition]:
    return dict.fromkeys(names.split(), ResourceDefinition(type, in_chunk))


BUILT_IN = {
    **_each("ncpus mpiprocs ompthreads naccelerators nchunk", "long", in_chunk=True),
    **_each("mem vmem hbmem accelerator_memory", "size", in_chunk=True),
    **_each("arch host vnode accelerator_model", "string", in_chunk=True),
    **_each("vntype aoe eoe accelerator_group", "string_array", in_chunk=True),
    **_each("accelerator", "boolean", in_chunk=True),
    **_each("walltime soft_walltime min_walltime max_walltime cput pcput", "time", in_chunk=False),
    **_each("file pmem pvmem", "size", in_chunk=False),
    **_each("nodect cpupercent pcap_node pcap_accelerator", "long", in_chunk=False),
    **_each("select place nodes nice software site preempt_targets", "string", in_chunk=False),
    **_each("energy nodemask hpm ssinodes resc pe_mask pstate pgov", "string", in_chunk=False),
    **_each("partition start_time exec_vnode", "string", in_chunk=False),
}


def of_the_site(inventory: Inventory | None) -> dict[str, ResourceDefinition] | None:
    """None where the inventory does not tell."""
    if inventory is None or SETTING not in inventory.settings:
        return None
    described = {
        name: inventory.settings[SETTING + name].partition(" ")
        for name in inventory.settings[SETTING].split()
    }
    return {
        name: ResourceDefinition(type, "h" in flags, "n" in flags or "f" in flags)
        for name, (type, _, flags) in described.items()
    }
