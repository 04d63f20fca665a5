"""What runs, what waits and what is reserved on PBS and Torque, for the estimate of a start."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from slipway.model.inventory import Inventory, Reservation
from slipway.schedulers.arguments.options import lenient, whole_number
from slipway.schedulers.matching.forecast import RunningJob, WaitingJob, with_forecast
from slipway.schedulers.matching.needs import Need
from slipway.schedulers.matching.nodes import ComputeNode
from slipway.schedulers.pbs.inventory import Entry
from slipway.schedulers.pbs.states import count_ranges, ends_at, read_moment, vnodes_in
from slipway.schedulers.pbs.values import read_size, read_time

RESERVATION_QUEUE = re.compile(r"[RSM]\d+")

_NOT_FOR_NODES = re.compile(r"Can Never Run|limit|Queue not started|PBS Error")  # in a comment


def with_jobs(
    inventory: Inventory,
    nodes: Sequence[ComputeNode],
    jobs: Mapping[str, Entry],
    need_of: Callable[[Entry], Need | None],
) -> Inventory:
    """`jobs` is what qstat shows, which may not be all."""
    running = [
        part
        for job in jobs.values()
        if job.get("job_state") in ("R", "E")
        for part in _on_each_node(job, ends_at(job, inventory.taken_at))
    ]
    known: Counter[str] = Counter()
    for part in running:
        known[part.nodes[0]] += part.cores
    # Jobs that do not show, such as an array's members, have no known end.
    running += [
        RunningJob((node.name,), None, 0) for node in nodes if node.used_cores > known[node.name]
    ]
    queued = {name: job for name, job in jobs.items() if job.get("job_state") == "Q"}
    if len(queued) < sum(queue.waiting or 0 for queue in inventory.queues):
        inventory = replace(inventory, unseen=(*inventory.unseen, "the jobs that wait"))
    return with_forecast(inventory, nodes, running, _waiting(inventory, queued, need_of))


def _on_each_node(job: Entry, end: float | None) -> Iterator[RunningJob]:
    shares: dict[str, Counter[str]] = defaultdict(Counter)
    for name, amounts in (vnode for chunk in vnodes_in(job) for vnode in chunk):
        for resource, read in (
            ("ncpus", whole_number),
            ("ngpus", whole_number),
            ("mem", read_size),
        ):
            shares[name][resource] += lenient(read, amounts.get(resource)) or 0
    for attribute, resource in () if shares else (("exec_host", "ncpus"), ("exec_gpus", "ngpus")):
        for name, numbers in re.findall(r"([^+/]+)/([^+]+)", job.get(attribute, "")):
            node = name.removesuffix("-gpu") if resource == "ngpus" else name
            shares[node][resource] += count_ranges(numbers)
    for name, share in shares.items():
        gpus = {"": share["ngpus"]} if share["ngpus"] else {}
        yield RunningJob((name,), end, share["ncpus"], share["mem"], gpus)


def _waiting(
    inventory: Inventory, jobs: Mapping[str, Entry], need_of: Callable[[Entry], Need | None]
) -> Iterator[WaitingJob]:
    """First those that the scheduler has planned, then the rest in the order of their arrival."""
    starting = {queue.name for queue in inventory.queues if not queue.paused}
    planned = {name: read_moment(job.get("estimated.start_time", "")) for name, job in jobs.items()}
    needs: dict[tuple[str | None, ...], Need | None] = {}
    for name in sorted(jobs, key=lambda name: (not planned[name], planned[name] or 0)):
        job = jobs[name]
        if job.get("queue") not in starting or _NOT_FOR_NODES.search(job.get("comment", "")):
            continue
        key = tuple(job.get(f"Resource_List.{each}") for each in ("select", "place", "nodes"))
        if key not in needs:
            needs[key] = need_of(job)
        if need := needs[key]:
            seconds = lenient(read_time, job.get("Resource_List.walltime"))
            yield WaitingJob(name, (job["queue"],), need, seconds)


def on_whole_nodes(need: Need, inventory: Inventory) -> Need:
    """Pieces that may share a node, as the fewest nodes that could hold them."""
    each = min(
        max((need.pieces_on(group) for group in inventory.node_groups), default=1), need.count
    )
    if each < 2:
        return need
    return replace(
        need,
        count=-(-need.count // each),
        cores=need.cores * each,
        memory_mb=need.memory_mb * each,
        gpus=need.gpus * each,
        shared=False,
    )


def read_reservations(listing: str) -> Iterator[Reservation]:
    """From `pbs_rstat -f`, in UTC. Of a standing one, that shows only the next time."""
    for text in re.split(r"^Resv ID: ", listing, flags=re.MULTILINE)[1:]:
        name = text.split()[0].partition(".")[0] if text.strip() else ""
        entry = dict(re.findall(r"^(\S+) = (.*)$", text, re.MULTILINE))
        start, end = (read_moment(entry.get(f"reserve_{each}", "")) for each in ("start", "end"))
        chunks = vnodes_in({"exec_vnode": entry.get("resv_nodes", "")})
        if start and end and (nodes := {vnode: None for chunk in chunks for vnode, _ in chunk}):
            yield Reservation(name, start, end, tuple(nodes), maintenance=name.startswith("M"))
