"""Each site names its own parallel environments and resources, under `v2.slipway`."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class SgeSettings:
    parallel_environment: str = "smp"  # for several cores of one node
    multi_node_environment: str = "mpi"  # {cores} stands for the cores on each node
    memory_resource: str = "h_vmem"
    memory_per_core: bool = True  # whether Grid Engine multiplies it by the job's slots
    gpu_resource: str = "gpu"
    gpus_per_core: bool = False
    gpu_type_resource: str = "gpu_type"
