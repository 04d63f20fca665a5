"""Whether slots advertise the attributes that apps ask for."""

import re
from collections.abc import Mapping
from itertools import chain

from slipway.model.wording import listed
from slipway.schedulers.base import Finding
from slipway.schedulers.htcondor.description import name_of
from slipway.schedulers.htcondor.expressions import references
from slipway.schedulers.htcondor.macros import slot_macros
from slipway.schedulers.htcondor.slot_pool import SlotPool


def attributes_read_by(description: str) -> tuple[str, ...]:
    """The slot attributes in a submit description's `requirements` and `$$()`."""
    pairs = (line.partition(" = ") for line in description.splitlines())
    values = {name_of(key): value for key, _, value in pairs}
    macros = [macro for macro in slot_macros(description) if macro.default is None]
    expressions = [values.get("requirements", ""), *(macro.expression or "" for macro in macros)]
    names = [
        name
        for scope, name in chain.from_iterable(map(references, expressions))
        if name.isidentifier()
        and (scope == "target" or not (scope or _is_the_jobs(name.lower(), values)))
    ]
    return tuple(dict.fromkeys([*names, *(macro.attribute for macro in macros if macro.attribute)]))


def _is_the_jobs(name: str, values: Mapping[str, str]) -> bool:
    return f"+{name}" in values or name.startswith("request") or name in ("owner", "acctgroup")


def advertising(name: str, pool: SlotPool) -> Finding:
    if pool.advertises(name):
        return Finding(True, f"Slots advertise {name}.")
    prefixed = re.compile(rf"slot\d+_{re.escape(name)}", re.IGNORECASE)
    cure = (
        f"In each machine's configuration, set SLOT1_{name}, SLOT2_{name} and so on, add "
        f"STARTD_ATTRS = $(STARTD_ATTRS) {name}, and run condor_reconfig."
    )
    if found := list(filter(prefixed.fullmatch, pool.attribute_names)):
        text = (
            f"{name} appears only as {listed(found, most=4)}, as when a cron script publishes it: "
            "the prefix picks a slot only in the configuration."
        )
        return Finding(False, text, cure)
    return Finding(False, f"No slot advertises {name}.", cure)
