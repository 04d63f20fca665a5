"""What `slipway doctor` says about an LSF cluster."""

import re

from slipway.model.inventory import Inventory
from slipway.schedulers.base import Finding
from slipway.schedulers.lsf.settings import LsfSettings
from slipway.schedulers.lsf.verdict import has_model

GPU = "gpu:"  # marks a GPU, with any model after it, among the resources that apps want


def _parameters(listing: str) -> dict[str, str]:
    return dict(re.findall(r"(?m)^[ \t]*(\w+) = (\S*)", listing))


def secrecy_level(listing: str) -> str:
    """From the answer of `bparams -a`. At "0" everyone sees all jobs."""
    return _parameters(listing).get("SECURE_JOB_INFO_LEVEL") or "0"


def about_parameters(listing: str, user: str, settings: LsfSettings) -> list[Finding]:
    """`listing` is the answer of `bparams -a`."""
    values, level = _parameters(listing), secrecy_level(listing)
    if level == "0":
        findings = [Finding(True, f"{user} sees every user's jobs.")]
    else:
        text = f"SECURE_JOB_INFO_LEVEL is {level}, so {user} sees others' jobs only as an admin."
        findings = [Finding(True, f"{text} Jobs that it cannot see are asked for separately.")]
    reserving = (values.get(f"RESOURCE_RESERVE_PER_{each}", "") for each in ("TASK", "SLOT"))
    if any(each.upper() == "Y" for each in reserving) and not settings.memory_per_core:
        text = "LSF reserves memory for each task, and Slipway asks for each node."
        findings.append(Finding(False, text, "Set v2.slipway.memory_per_core to true."))
    return findings


def offer(wanted: str, inventory: Inventory) -> Finding:
    groups = inventory.node_groups
    if wanted.startswith(GPU):
        model = wanted.removeprefix(GPU)
        gpus = f"{model} GPUs".strip()
        if any(has_model(group, model) for group in groups):
            return Finding(True, f"Nodes offer {gpus}.")
        cure = "Name a model that `lshosts -gpu` lists, or set LSF_GPU_AUTOCONFIG=Y in lsf.conf."
        return Finding(False, f"An app asks for {gpus}, which no node has.", cure)
    kind = inventory.settings.get(wanted)
    if kind not in (None, "Boolean") or any(wanted in group.features for group in groups):
        return Finding(True, f"Nodes offer {wanted}.")
    cure = f"Add {wanted} to the hosts' RESOURCES in lsf.cluster.NAME, then: lsadmin reconfig"
    if kind is None:
        cure = f"Define {wanted} as a Boolean resource in lsf.shared.\n{cure}"
    return Finding(False, f"An app asks for {wanted}, which no node has.", cure)
