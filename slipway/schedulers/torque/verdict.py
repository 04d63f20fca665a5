"""What a job asks of Torque, and whether the nodes have it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from slipway.model.diagnostics import nearest
from slipway.model.inventory import Inventory, NodeGroup, Queue
from slipway.model.request import Request, Verdict
from slipway.schedulers.arguments.options import lenient, whole_number
from slipway.schedulers.matching.needs import Need, has_feature
from slipway.schedulers.matching.nodes import split_group
from slipway.schedulers.matching.queues import groups_of
from slipway.schedulers.matching.start import Search
from slipway.schedulers.pbs.asked import Asked
from slipway.schedulers.pbs.chunks import Chunk, read_nodes
from slipway.schedulers.pbs.inventory import SERVER, under
from slipway.schedulers.pbs.values import read_size
from slipway.schedulers.pbs.verdict.amounts import Amounts, read_amounts
from slipway.schedulers.pbs.verdict.applicant import Applicant
from slipway.schedulers.pbs.verdict.packing import Part, clashes, hosts_of
from slipway.schedulers.pbs.verdict.queues import Fit, Routing, match_in
from slipway.schedulers.torque.qsub import BUILT_IN, read_duration

_NOT_BESIDE_TASKS = {
    *("nodes", "size", "mppwidth", "mem", "hostlist", "ncpus", "procs", "pvmem", "pmem", "vmem"),
    *("reqattr", "software", "geometry", "opsys", "tpn", "trl"),
}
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
        seconds=lenient(read_duration, asked.text("walltime")),
        queue=asked.queue,
        account=asked.line.value("-A"),
        qos=asked.text("qos"),
    )


def verdict_on(
    asked: Asked, request: Request, inventory: Inventory, applicant: Applicant, moab: bool | None
) -> Verdict:
    """`moab` is None where the cluster's file does not say what schedules it."""
    known = BUILT_IN.union(inventory.settings.get(f"{SERVER}extra_resc", "").split(","))
    if unknown := sorted(asked.last.keys() - known):
        meant = nearest(unknown[0], known)
        why = f"this cluster has no resource {unknown[0]}{f'; there is {meant}' if meant else ''}"
        return Verdict(False, why, inventory.taken_at)
    job = _TorqueJob(asked, request, inventory, moab)
    return Routing(inventory, applicant, job).verdict(request.queue)


@dataclass(frozen=True, slots=True)
class _TorqueJob:
    asked: Asked
    request: Request
    inventory: Inventory
    moab: bool | None

    @property
    def obeys_scheduling(self) -> bool:
        return self.moab is False

    def groups_in(self, queue: Queue, applicant: Applicant) -> tuple[str, ...]:
        if queue.attributes.get("acl_group_sloppy") == "True" or applicant.group is None:
            return applicant.groups
        return (applicant.group,)

    def amounts_in(self, queue: Queue | None) -> Amounts:
        """A limit holds for the resource of its name alone: that of mem not for pmem."""
        given = {name: each.text for name, each in self.asked.last.items()}
        amounts = read_amounts(_defaults(queue) | given)
        if self.request.nodes:
            amounts["nodect"] = self.request.nodes
        if self.asked.last.keys() & {"nodes", "procs"}:
            amounts["procct"] = self.request.cores or self.request.nodes or 1
        return amounts

    def on_the_nodes(self, queue: Queue | None) -> Fit:
        taken_at = self.inventory.taken_at
        if self.asked.line.every("-L"):
            if clash := sorted(_defaults(queue).keys() & _NOT_BESIDE_TASKS):
                why = f"-L cannot be mixed with the queue's default for {clash[0]}"
                return Fit(Verdict(False, why, taken_at, about=("queue",)))
            return Fit(Verdict(None, "Slipway does not read -L", taken_at, unchecked=("-L",)))
        fit = self._placed(queue, self.request.memory_mb or 0)
        verdict, unseen = fit.verdict, ["Moab's own limits"] if self.moab else []
        if not self.moab and (anyway := self._placed(queue, 0)).verdict.fits:
            # pbs_sched starts a job whatever memory its node has.
            if verdict.fits is False:
                verdict = replace(
                    anyway.verdict, fits=None, text=verdict.text, about=("memory_mb",)
                )
                unseen.append("whether the scheduler minds memory")
            fit = anyway
        if verdict.fits is not False and "procs" in self.asked.last and not self.moab:
            if self.moab is False:
                why = "pbs_sched starts no job with procs"
                return Fit(Verdict(False, why, taken_at, about=("cores",)))
            unseen.append("whether Moab places procs")
        return replace(fit, verdict=replace(verdict, unchecked=(*verdict.unchecked, *unseen)))

    def _placed(self, queue: Queue | None, memory: int) -> Fit:
        request = self.request
        if chunks := self.asked.chunks("nodes"):
            needs = [_need(chunk, memory // (request.nodes or 1)) for chunk in chunks]
        elif "procs" in self.asked.last and request.cores:
            needs = [Need(request.cores, memory_mb=memory // request.cores, shared=True)]
        else:
            needs = [Need(cores=request.cores or 1, memory_mb=memory, gpus=request.gpus or 0)]
        # A node that has been down since the server started has not told its memory.
        groups = tuple(
            group if group.memory_mb else replace(group, memory_mb=memory)
            for group in self.inventory.node_groups
        )
        for name in request.features:
            if not any(name in group.features for group in groups):
                groups = tuple(_marked(p, name) for g in groups for p in split_group(g, [name]))
        inventory = replace(self.inventory, node_groups=groups)
        verdict = match_in(inventory, queue, request, needs)
        groups = tuple(groups_of(inventory, queue))
        search = Search(inventory, queue and replace(queue, paused=False), groups, needs)
        if not verdict.fits or len(needs) < 2:
            return Fit(verdict, search)
        parts, hosts = list(map(Part, needs)), hosts_of(groups, inventory)
        for why, about in clashes(parts, hosts, ""):
            return Fit(Verdict(False, why, inventory.taken_at, about=about))
        if any(clashes(parts, hosts, "scatter")):  # pbs_mom may refuse what the server has taken
            verdict = replace(verdict, unchecked=("two parts on one node",))
        return Fit(verdict, search)


def largest_need(job: Mapping[str, str]) -> Need | None:
    """Of a job that qstat lists."""
    chunks = lenient(read_nodes, job.get("Resource_List.nodes", "1")) or ()
    needs = (_need(chunk, 0) for chunk in chunks)
    return max(needs, key=lambda need: need.count * need.cores, default=None)


def _need(chunk: Chunk, memory_mb: int) -> Need:
    return Need(
        chunk.times,
        cores=_count(chunk, "ppn") or 1,
        memory_mb=memory_mb,
        gpus=_count(chunk, "gpus"),
        conditions=tuple(map(has_feature, _properties(chunk))),
    )


def _defaults(queue: Queue | None) -> dict[str, str]:
    return under(queue.attributes if queue else {}, "resources_default.")


def _marked(group: NodeGroup, name: str) -> NodeGroup:
    """To Torque, a node's name is one of its properties."""
    return replace(group, features=(*group.features, name)) if group.names == (name,) else group
