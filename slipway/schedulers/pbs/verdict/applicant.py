"""Who submits a job, as access lists and limits tell people apart."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from slipway.schedulers.arguments.options import CommandLine

DEFAULT_PROJECT = "_pbs_project_default"


@dataclass(frozen=True, slots=True)
class Applicant:
    user: str
    group: str | None = None  # that the job runs under; None where it is not known
    groups: tuple[str, ...] = ()  # that count for an access list
    project: str = DEFAULT_PROJECT
    is_inside: bool = False  # the job is in a queue already


def applicant_of(user: str, groups: Sequence[str], line: CommandLine | None = None) -> Applicant:
    """Without a command line, for a job that names no group and no project."""
    extras = ",".join(each.text or "" for each in line.every("-W")).split(",") if line else []
    named = [each.partition("=")[2] for each in extras if each.startswith("group_list=")]
    group = named[-1].partition("@")[0] if named else next(iter(groups), None)
    return Applicant(user, group, tuple(groups), (line and line.value("-P")) or DEFAULT_PROJECT)


def is_admitted(acl: str, names: Iterable[str]) -> bool:
    """The first entry that matches decides, and a lone + admits the rest.

    An entry's host is taken to match where it admits, and not to match where it bars.
    """
    entries, own = [each.strip() for each in acl.split(",")], set(names)
    for entry in entries:
        if entry.startswith("-"):
            if entry[1:].removesuffix("@*") in own:
                return False
        elif entry.removeprefix("+").partition("@")[0] in own:
            return True
    return "+" in entries
