"""Why a job waits, in plain words."""

import re

_REASONS = {
    "Priority": "Jobs with a higher priority are ahead of it.",
    "Resources": "It is next, and waits for the resources to become free.",
    "BeginTime": "Its start time has not come.",
    "Dependency": "It waits for another job.",
    "DependencyNeverSatisfied": "It depends on a job that failed, so it will never start.",
    "JobHeldUser": "It is on hold until you release it.",
    "JobHeldAdmin": "An admin has put it on hold.",
    "JobHoldMaxRequeue": "It is on hold, after too many attempts to start it.",
    "Licenses": "It waits until other jobs give back a licence that it needs.",
    "Reservation": "It waits for its reservation to begin.",
    "ReservationDeleted": "Its reservation was deleted, so it will never start.",
    "ReservationInvalid": "Its reservation cannot be used, so it will never start.",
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
    "QOSUsageThreshold": "Your account has used more of its fair share than its QoS allows.",
    "AccountingPolicy": "It waits because of a limit of your account or QoS.",
    "MaxMemPerLimit": "It asks for more memory than its partition allows, so it cannot start.",
    "JobArrayTaskLimit": "Its array already runs as many tasks as it may.",
    "Constraints": "It waits for nodes with the features that it asks for.",
    "SchedDefer": "Slurm has not looked at it yet.",
    "Prolog": "Its node is being prepared.",
    "Cleaning": "Its node is being cleaned up after an earlier run.",
    "Nodes required for job are DOWN": "The nodes that it needs are down, or reserved for others.",
}
# What follows ReqNodeNotAvail and a comma.
_WHY_NOT_AVAILABLE = {
    "Reserved for maintenance": "It would not end before maintenance begins, so it waits until "
    "that is over. A shorter job may start sooner.",
    "May be reserved for other job": "A node that it needs is reserved for others.",
    "UnavailableNodes": "A node that it needs is down or reserved.",
}
# A limit's name is put together from these, as in QOSMaxGRESPerUser or AssocGrpCPURunMinutesLimit.
_LIMIT = re.compile(
    r"(?P<owner>QOS|Assoc|)(?P<kind>Grp|Max|Min)(?P<what>\w+?)(?P<time>RunMin(?:ute)?s|Minutes)?"
    r"(?:Per(?P<per>Job|Node|User|Account))?(?:Limit|NotSatisfied)?"
)
_RESOURCES = {
    "cpu": "cores",
    "mem": "memory",
    "memory": "memory",
    "node": "nodes",
    "gres": "GPUs or other devices",
    "license": "licences",
    "billing": "billing units",
    "energy": "energy",
    "bb": "burst buffer space",
    "jobs": "running jobs",
    "submitjob": "submitted jobs",
    "submitjobs": "submitted jobs",
    "wall": "time",
    "wallduration": "time",
}


def why_it_waits(reason: str, *, was_requeued: bool = False) -> str:
    """Slurm's own word follows, since that is what a help desk knows."""
    code, _, detail = (part.strip() for part in reason.partition(","))
    if code == "None" or not reason:
        return ""
    sentence = _REASONS.get(code) or _limit(code)
    if code == "BeginTime" and was_requeued:
        sentence = "Slurm lets a requeued job wait about two minutes."
    elif code == "ReqNodeNotAvail":
        sentence = _WHY_NOT_AVAILABLE.get(detail.partition(":")[0], sentence)
    return f"{sentence[:-1]} ({reason})." if sentence else f"Slurm says: {reason}."


def _limit(code: str) -> str:
    """A limit on what several jobs hold together also stops a job that exceeds it alone.

    Slurm gives the same word for both, so no start is promised.
    """
    if not (limit := _LIMIT.fullmatch(code)):
        is_limit = re.fullmatch(r"(QOS|Association)\w+Limit", code)
        return _REASONS["AccountingPolicy"] if is_limit else ""
    owner = "your account" if limit["owner"] == "Assoc" else "its QoS"
    what = _RESOURCES.get(limit["what"].lower(), "resources")
    if limit["kind"] == "Min":
        return f"It asks for less than {owner} requires in {what}, so it cannot start."
    if limit["kind"] == "Grp" and (limit["time"] == "Minutes" or what == "time"):
        return f"Too little is left of {owner}'s budget for {what}. An admin can raise it."
    amount = f"hours of {what}" if limit["time"] else what
    if limit["per"] in ("Job", "Node"):
        where = "for one job" if limit["per"] == "Job" else "on one node"
        return f"It asks for more {amount} than {owner} allows {where}, so it cannot start."
    if limit["kind"] == "Grp":
        whose = f"all jobs of {owner}"
    else:
        whose = "your account's jobs" if limit["per"] == "Account" else "your jobs"
    rule = "the limit" if limit["kind"] == "Grp" else f"{owner}'s limit"
    return f"With it, {whose} would exceed {rule} on {amount}."
