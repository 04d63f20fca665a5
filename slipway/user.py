"""The Unix account that a job is planned for."""

import grp
import os
import pwd
from dataclasses import dataclass, replace


@dataclass(frozen=True, slots=True)
class User:
    name: str
    uid: int
    gid: int
    home: str
    groups: tuple[str, ...]  # the primary group first
    shell: str = "/bin/bash"
    full_name: str = ""

    @classmethod
    def named(cls, name: str) -> "User":
        """Raises KeyError where there is no such account."""
        entry = pwd.getpwnam(name)
        gids = dict.fromkeys([entry.pw_gid, *os.getgrouplist(name, entry.pw_gid)])
        groups = tuple(group_name(gid) for gid in gids)
        return cls(
            name, entry.pw_uid, entry.pw_gid, entry.pw_dir, groups, entry.pw_shell, entry.pw_gecos
        )

    @classmethod
    def current(cls) -> "User":
        """Their home is $HOME, as in their shell, unless `su` has left it at someone else's."""
        user = cls.named(pwd.getpwuid(os.geteuid()).pw_name)
        home = os.environ.get("HOME", "")
        return replace(user, home=home) if os.access(home, os.W_OK) else user


def group_name(gid: int) -> str:
    try:
        return grp.getgrgid(gid).gr_name
    except KeyError:
        return str(gid)
