"""What `slipway doctor` says about a Slurm cluster."""

from collections.abc import Mapping, Sequence

from slipway.model.inventory import Inventory
from slipway.schedulers.arguments.options import BadValue
from slipway.schedulers.base import Finding
from slipway.schedulers.slurm.constraint import read_constraint


def hides_jobs_from(user: str, settings: Mapping[str, str]) -> bool:
    """By slurm.conf alone. The accounting may still make the user an operator."""
    slurm_user = settings.get("SlurmUser", "").partition("(")[0]
    return "jobs" in settings.get("PrivateData", "") and user not in ("root", slurm_user)


def job_visibility(user: str, *, sees_all: bool) -> Finding:
    if sees_all:
        return Finding(True, f"{user} sees every user's jobs.")
    return Finding(
        False,
        f"PrivateData=jobs hides other users' jobs from {user}, so each is asked for separately.",
        f"Make that account an operator: sacctmgr modify user {user} set AdminLevel=Operator",
    )


def offers(inventory: Inventory, wanted: Sequence[str]) -> list[Finding]:
    """`wanted` holds constraints, and GPUs as `gpu` or `gpu:TYPE`."""
    offered: set[str] = set()
    for group in inventory.node_groups:
        offered.update(group.features, *({"gpu", f"gpu:{kind}"} for kind in group.gpus))
    names = dict.fromkeys(name for each in wanted for name in _names_in(each))
    return [
        Finding(True, f"Nodes offer {name}.") if name in offered else _lacking(name)
        for name in names
    ]


def _names_in(constraint: str) -> tuple[str, ...]:
    try:
        return read_constraint(constraint).features
    except BadValue:
        return (constraint,)


def _lacking(name: str) -> Finding:
    if name.partition(":")[0] == "gpu":
        cure = f"Add GresTypes=gpu and the nodes' Gres={name}:N to slurm.conf, and fill gres.conf."
    else:
        cure = f"Add {name} to the nodes' Features= in slurm.conf, then: scontrol reconfigure"
    return Finding(False, f"An app asks for {name}, which no node has.", cure)
