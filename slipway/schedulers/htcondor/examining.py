"""Whether slots advertise the attributes that apps ask for."""

import re

from slipway.schedulers.amounts import listed
from slipway.schedulers.base import Finding
from slipway.schedulers.htcondor.pool import Pool


def advertising(name: str, pool: Pool) -> Finding:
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
