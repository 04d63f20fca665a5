"""One user's limits and their use, from `scontrol show assoc_mgr` and sacctmgr."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from slipway.model.inventory import Inventory, Limit, Scope, Standing
from slipway.schedulers.slurm.inventory import pairs_in, version_of
from slipway.schedulers.slurm.usage.tres import read_use

ASSOCIATION_COLUMNS = "Account,QOS,DefaultQOS"
# slurmctld lists a QoS's limits for each user or account only once it has seen a job of theirs.
_FOR_EACH = (
    "MaxJobsPU",
    "MaxSubmitJobsPU",
    "MaxTRESPU",
    "MaxJobsPA",
    "MaxSubmitJobsPA",
    "MaxTRESPA",
)
QOS_COLUMNS = ("Name", "Flags", "UsageFactor", "LimitFactor", *_FOR_EACH)

# By Slurm's name: the scope, and the resource, where {} stands for each one that it lists.
_RULES: Mapping[str, tuple[Scope, str]] = {
    "MaxWallPJ": ("job", "seconds"),
    "MaxTRESPJ": ("job", "{}"),
    "MaxTRESPN": ("node", "{}"),
    "MinTRESPJ": ("least", "{}"),
    "MaxTRESMinsPJ": ("job", "{}*minutes"),
    "MaxJobs": ("user", "jobs"),
    "MaxSubmitJobs": ("user", "submitted"),
    "MaxJobsPU": ("user", "jobs"),
    "MaxSubmitJobsPU": ("user", "submitted"),
    "MaxTRESPU": ("user", "{}"),
    "MaxTRESRunMinsPU": ("user", "{}*minutes"),
    "MaxJobsPA": ("group", "jobs"),
    "MaxSubmitJobsPA": ("group", "submitted"),
    "MaxTRESPA": ("group", "{}"),
    "MaxTRESRunMinsPA": ("group", "{}*minutes"),
    "GrpJobs": ("group", "jobs"),
    "GrpSubmitJobs": ("group", "submitted"),
    "GrpTRES": ("group", "{}"),
    "GrpTRESRunMins": ("group", "{}*minutes"),
    "GrpTRESMins": ("budget", "{}*minutes"),
    "GrpWall": ("budget", "jobs*minutes"),
}
_ASSOCIATION = re.compile(r"^ClusterName=\S* Account=(\S*) UserName=([^\s(]*).*", re.MULTILINE)
_QOS = re.compile(
    r"^QOS=(\S+)\(\d+\) (.*?)(?:Account Limits=(.*?)User Limits=(.*))?$", re.MULTILINE
)
_ENTRY = re.compile(r"(?<!\S)([^\s(=]+)(?:\(\d+\))?=\{([^{}]*)\}")
_COUNT = re.compile(r"(\d{1,20})(?:\((\d{1,20})[.\d]*\))?", re.ASCII)

_Record = Mapping[str, str]


def read_qos(listing: str) -> dict[str, str]:
    """As settings of the inventory, such as `QOS/short/Flags`."""
    rows = (line.split("|") for line in listing.splitlines())
    return {
        f"QOS/{row[0]}/{column}": value
        for row in rows
        for column, value in zip(QOS_COLUMNS, row, strict=False)
        if value
    }


def read_standing(
    user: str, manager: str, associations: str, inventory: Inventory, taken_at: float
) -> Standing:
    """`manager` is slurmctld's listing, with one record on each line."""
    accounts, own = {}, list[_Record]()
    for found in _ASSOCIATION.finditer(manager):
        if not found[2]:
            accounts[found[1]] = found[0]
        elif found[2].lower() == user.lower():
            own.append(pairs_in(found[0]) | {"Account": found[1]})
    lines = {each["Account"]: list(_line_of(each["Account"], accounts)) for each in own}
    levels, default_qos = _levels(associations)
    unseen = []
    if any(not line or line[-1].get("ParentAccount") for line in lines.values()):
        unseen.append("your accounts' limits")  # PrivateData=usage
    limits: list[Limit] = []
    if "limits" in inventory.settings.get("AccountingStorageEnforce", ""):
        levels.update(queue.own_qos for queue in inventory.queues if queue.own_qos)
        limits += _of_qos(manager, levels, user, list(lines), inventory.settings)
        limits += _of_associations(own, lines, inventory)
    parents = {
        each["Account"]: _parents(each, lines[each["Account"]])
        for each in own
        if version_of(inventory.settings) >= (23, 2)
    }
    default = re.search(
        rf"^UserName={re.escape(user)}\(\d+\) DefAccount=(\S+)", manager, re.M | re.I
    )
    attributes = {"User": user} | {
        f"Partitions/{account}": ",".join(
            x.get("Partition", "") for x in own if x["Account"] == account
        )
        for account in lines
    }
    return Standing(
        taken_at,
        tuple(limits),
        default_account=default[1] if default and default[1] in lines else None,
        default_qos=default_qos,
        parents={account: above for account, above in parents.items() if above},
        unseen=tuple(unseen),
        attributes=attributes,
    )


def _levels(associations: str) -> tuple[set[str], dict[str, str]]:
    """Every QoS that the user's jobs may have, and each account's default."""
    levels, defaults = set[str](), {}
    for line in associations.splitlines():
        if len(cells := line.strip().split("|")) >= 3:
            account, allowed, default = cells[0], cells[1].split(","), cells[2]
            defaults[account] = default or (len(allowed) == 1 and allowed[0]) or "normal"
            levels.update(allowed, [defaults[account]])
    return levels, defaults


def _line_of(account: str, accounts: Mapping[str, str]) -> Iterator[_Record]:
    """The account and those above it, as far as they are listed."""
    seen = set()
    while account in accounts and account not in seen:
        seen.add(account)
        yield (record := pairs_in(accounts[account]) | {"Account": account})
        account = record.get("ParentAccount", "").partition("(")[0]


def _parents(own: _Record, line: Sequence[_Record]) -> tuple[str, ...]:
    """Since 23.11 a user's own record names them, as in `/physics/optics/0-ada/`."""
    if lineage := own.get("Lineage"):
        above = lineage.partition("/0-")[0].split("/")[1:-1]
        return (*reversed(above), "root")
    return tuple(each["Account"] for each in line[1:])


def _of_associations(
    own: Sequence[_Record], lines: Mapping[str, Sequence[_Record]], inventory: Inventory
) -> Iterator[Limit]:
    for record in own:
        account = record["Account"]
        # An association for one partition takes the place of the general one there.
        special = {each.get("Partition") for each in own if each["Account"] == account} - {None}
        queues: list[str | None] = [record.get("Partition")]
        if special and queues == [None]:
            queues = [queue.name for queue in inventory.queues if queue.name not in special]
        for limit in _limits(record, f"account {account}"):
            scope = "user" if limit.scope == "group" else limit.scope
            yield from (replace(limit, scope=scope, account=account, queue=x) for x in queues)
    for account, line in lines.items():
        for record in line:
            # Slurm has already handed an account's other limits down to its users.
            shared = {rule: text for rule, text in record.items() if rule.startswith("Grp")}
            holder = (
                f"account {record['Account']}" if record.get("ParentAccount") else "the cluster"
            )
            yield from (replace(limit, account=account) for limit in _limits(shared, holder))


def _of_qos(
    manager: str, levels: set[str], user: str, accounts: Iterable[str], settings: Mapping[str, str]
) -> Iterator[Limit]:
    for name, whole, by_account, by_user in _QOS.findall(manager):
        if name not in levels:
            continue
        holder = f"QoS {name}"
        limits = [*_limits(pairs_in(whole), holder)]
        limits += _limits(_entry(by_user, user, name, "PU", settings), holder)
        for account in accounts:
            entry = _entry(by_account, account, name, "PA", settings)
            limits += (
                replace(x, account=account) for x in _limits(entry, f"{account} in {holder}")
            )
        yield from (replace(limit, qos=name) for limit in limits)


def _entry(entries: str, whose: str, qos: str, suffix: str, settings: Mapping[str, str]) -> _Record:
    listed = dict(_ENTRY.findall(entries))
    if whose in listed:
        return pairs_in(listed[whose])
    if listed:  # the limits are the same for all, and this one has used nothing
        return pairs_in(re.sub(r"\(\d+\)", "", next(iter(listed.values()))))
    if "Relative" in settings.get(f"QOS/{qos}/Flags", ""):  # sacctmgr's amounts are percentages
        return {}
    return {
        rule: settings.get(f"QOS/{qos}/{rule}", "") for rule in _FOR_EACH if rule.endswith(suffix)
    }


def _limits(record: _Record, holder: str) -> Iterator[Limit]:
    for rule, (scope, resource) in _RULES.items():
        text = record.get(rule, "")
        if "{}" in resource:
            for each, amount, used in read_use(text):
                if amount is not None:
                    yield Limit(holder, scope, resource.format(each), amount, used, rule=rule)
        elif found := _COUNT.fullmatch(text):
            amount = int(found[1]) * (60 if resource == "seconds" else 1)
            yield Limit(holder, scope, resource, amount, int(found[2] or 0), rule=rule)
