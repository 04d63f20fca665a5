"""Slurm's trackable resources (TRES), under the names that limits have for every scheduler."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from slipway.model.inventory import Amounts

_NAMES = {"cpu": "cores", "mem": "memory_mb", "node": "nodes"}
_ITEM = re.compile(
    r"([^=,\s]+)=(N|\d{1,20}(?:\.\d{1,9})?)([KMGTP]?)(?:\((\d{1,20})\))?", re.I | re.A
)


def resource_named(tres: str) -> str:
    tres = re.sub(r"^gres/gpu(?=:|$)", "gpus", tres.lower())
    return _NAMES.get(tres) or re.sub("^license/", "licence:", tres)


@lru_cache(maxsize=4096)  # most jobs of a cluster are alike
def read_amounts(text: str) -> Amounts:
    """From `cpu=4,mem=8G,gres/gpu:a100=1`."""
    return {resource: most for resource, most, _ in read_use(text) if most is not None}


def read_use(text: str) -> Iterator[tuple[str, int | None, int]]:
    """Each resource with its limit and its use, from `cpu=N(4),gres/gpu=3(2)`."""
    for name, number, unit, used in _ITEM.findall(text):
        resource = resource_named(name)
        most = None if number.upper() == "N" else int(float(number) * _size(resource, unit))
        yield resource, most, int(used or 0)


def billing(amounts: Amounts, weights: str, settings: Mapping[str, str]) -> int:
    """By a partition's TRESBillingWeights. Without any, a job is billed for its cores."""
    costs = {
        resource: amounts.get(resource, 0) * float(number) / _size(resource, unit)
        for name, number, unit, _ in _ITEM.findall(weights)
        if number.upper() != "N" and (resource := resource_named(name))
    }
    if not costs:
        return amounts["cores"]
    if "MAX_TRES" not in settings.get("PriorityFlags", ""):
        return int(sum(costs.values()))
    licences = sum(costs.pop(name) for name in list(costs) if name.startswith("licence:"))
    return int(max(costs.values(), default=0) + licences)


def _size(resource: str, unit: str) -> float:
    """Memory is counted in megabytes."""
    if not unit:
        return 1
    return float(1024 ** (" KMGTP".index(unit.upper()) - 2 * (resource == "memory_mb")))
