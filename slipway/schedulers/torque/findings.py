"""Whether Torque's nodes offer what apps ask for, and let a job clean up."""

from collections.abc import Iterable, Iterator

from slipway.model.inventory import Inventory
from slipway.schedulers.base import Finding, JobStatus

_SHELL_WAS_KILLED = 271  # a job script that gets the signal itself ends with 143


def examine_property(name: str, inventory: Inventory) -> Finding:
    if any(name in group.features for group in inventory.node_groups):
        return Finding(True, f"Some nodes have the property {name}.")
    if any(name in group.names for group in inventory.node_groups):
        return Finding(True, f"There is a node {name}.")
    cure = f'qmgr -c "set node NODE properties += {name}"'
    return Finding(False, f"No node has the property {name}.", cure)


def examine_endings(jobs: Iterable[JobStatus]) -> Iterator[Finding]:
    """Only root can read a node's settings, so they are told from how a session was cancelled."""
    for job in jobs:
        if job.session_id and job.hosts and job.exit_code == _SHELL_WAS_KILLED:
            yield Finding(
                False,
                f"On {job.hosts[0]}, a cancel or the time limit cuts a session's clean-up short.",
                "Add this line to mom_priv/config on each node, and restart pbs_mom:\n"
                "$exec_with_exec true",
            )
            return
