"""What a job asks of Torque, and whether the nodes have it."""

from dataclasses import replace

from slipway.model.inventory import Inventory, NodeGroup
from slipway.model.request import Request, Verdict
from slipway.schedulers.arguments.options import lenient, whole_number
from slipway.schedulers.matching.needs import Need, has_feature
from slipway.schedulers.matching.nodes import split_group
from slipway.schedulers.matching.queues import match
from slipway.schedulers.pbs.asked import Asked
from slipway.schedulers.pbs.chunks import Chunk
from slipway.schedulers.pbs.values import read_size, read_time

_GPU_MODES = {"default", "shared", "exclusive", "exclusive_process", "exclusive_thread", "reseterr"}


def _count(chunk: Chunk, name: str) -> int:
    return int(lenient(whole_number, chunk.resources.get(name)) or 0)


def _properties(chunk: Chunk) -> list[str]:
    return [each for each in chunk.properties if each not in _GPU_MODES]


def request_of(asked: Asked) -> Request:
    chunks = asked.chunks("nodes")
    loose = lenient(whole_number, asked.text("procs") or asked.text("ncpus"))
    cores = sum(chunk.times * (_count(chunk, "ppn") or 1) for chunk in chunks) + (loose or 0)
    per_core = lenient(read_size, asked.text("pmem"))
    gpus = sum(chunk.times * _count(chunk, "gpus") for chunk in chunks)
    return Request(
        nodes=sum(chunk.times for chunk in chunks) or None,
        cores=cores if loose or any("ppn" in chunk.resources for chunk in chunks) else None,
        memory_mb=lenient(read_size, asked.text("mem")) or (per_core and per_core * (cores or 1)),
        gpus=gpus or lenient(whole_number, asked.text("gpus")),
        features=tuple(dict.fromkeys(each for chunk in chunks for each in _properties(chunk))),
        seconds=lenient(read_time, asked.text("walltime")),
        queue=asked.queue,
        account=asked.line.value("-A"),
        qos=asked.text("qos"),
    )


def verdict_on(asked: Asked, request: Request, inventory: Inventory) -> Verdict:
    memory = request.memory_mb or 0
    if chunks := asked.chunks("nodes"):
        needs = [
            Need(
                chunk.times,
                cores=_count(chunk, "ppn") or 1,
                memory_mb=memory // (request.nodes or 1),
                gpus=_count(chunk, "gpus"),
                conditions=tuple(map(has_feature, _properties(chunk))),
            )
            for chunk in chunks
        ]
    elif "procs" in asked.last and request.cores:
        needs = [Need(request.cores, memory_mb=memory // request.cores, shared=True)]
    else:
        needs = [Need(cores=request.cores or 1, memory_mb=memory, gpus=request.gpus or 0)]
    groups = inventory.node_groups
    for name in request.features:
        if not any(name in group.features for group in groups):
            groups = tuple(_marked(part, name) for g in groups for part in split_group(g, [name]))
    return match(replace(inventory, node_groups=groups), request, needs)


def _marked(group: NodeGroup, name: str) -> NodeGroup:
    """To Torque, a node's name is one of its properties."""
    return replace(group, features=(*group.features, name)) if group.names == (name,) else group
