"""Why a job waits, in plain words."""

import re

_REASONS = {
    "None": "",
    "Priority": "Jobs with a higher priority are ahead of it.",
    "Resources": "It is next, and waits for the resources to become free.",
    "BeginTime": "Its start time has not come.",
    "Dependency": "It waits for another job.",
    "DependencyNeverSatisfied": "It depends on a job that failed, so it will never start.",
    "JobHeldUser": "It is on hold until you release it.",
    "JobHeldAdmin": "An admin has put it on hold.",
    "JobHoldMaxRequeue": "It is on hold, after too many attempts to start it.",
    "Licenses": "It waits for a licence.",
    "Reservation": "It waits for its reservation to begin.",
    "ReqNodeNotAvail": "A node that it needs is down, or reserved for maintenance.",
    "NodeDown": "A node that it needs is down.",
    "BadConstraints": "No node has the features that it asks for.",
    "PartitionDown": "Its partition is down.",
    "PartitionInactive": "Its partition starts no jobs now.",
    "PartitionConfig": "It asks for more than its partition has, so it will never start.",
    "PartitionNodeLimit": "Its partition does not allow that number of nodes.",
    "PartitionTimeLimit": "It asks for more time than its partition allows, so it cannot start.",
    "InvalidAccount": "Its account is not valid.",
    "InvalidQOS": "Its QoS is not valid.",
    "AccountNotAllowed": "Its partition does not admit its account.",
    "QOSNotAllowed": "Its partition does not admit its QoS.",
    "Prolog": "Its node is being prepared.",
    "Cleaning": "Its node is being cleaned up after an earlier run.",
    "Nodes required for job are DOWN": "The nodes that it needs are down, or reserved for others.",
}
_LIMITS = (
    (r"(QOS|Assoc)Max\w*Per(Job|Node)\w*", "It asks for more than your {} allows for one job"),
    (r"(QOS|Assoc)Min\w+", "It asks for less than your {} requires"),
    (r"(QOS|Assoc)\w+", "It waits until other jobs leave room under a limit of your {}"),
)


def why_it_waits(reason: str, *, was_requeued: bool = False) -> str:
    """Slurm's own word follows, since that is what a help desk knows."""
    code = reason.partition(",")[0].strip()
    if code == "BeginTime" and was_requeued:
        return f"Slurm lets a requeued job wait about two minutes ({reason})."
    if code in _REASONS:
        return _REASONS[code] and f"{_REASONS[code][:-1]} ({reason})."
    for pattern, sentence in _LIMITS:
        if found := re.fullmatch(pattern, code):
            return f"{sentence.format('QoS' if found[1] == 'QOS' else 'account')} ({reason})."
    return reason and f"Slurm says: {reason}."
