"""A cluster, as its file in OOD's format describes it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from slipway.user import User


@dataclass(frozen=True, slots=True)
class Readers:
    """Who may read a file or folder, where that is not everyone."""

    uid: int
    group: str | None

    def include(self, user: User) -> bool:
        return user.uid in (0, self.uid) or self.group in user.groups


@dataclass(frozen=True, eq=False)
class Cluster:
    id: str
    config: Mapping[str, Any] = field(default_factory=dict)  # everything under `v2`
    readers: Readers | None = None

    def section(self, *keys: str) -> Mapping[str, Any]:
        """`section("job")` is `v2.job`; a part that is missing is empty."""
        part = self.config
        for key in keys:
            if not (inner := part.get(key)) or not isinstance(inner, Mapping):
                return {}
            part = inner
        return part

    @cached_property
    def title(self) -> str:
        return str(self.section("metadata").get("title") or self.id)

    @cached_property
    def adapter(self) -> str:
        """Empty for a cluster that takes no jobs, such as a login-only one."""
        return str(self.section("job").get("adapter") or "").strip().lower()

    def admits(self, user: User) -> bool:
        if self.readers and not self.readers.include(user):
            return False
        acls = [*(self.config.get("acls") or ()), *(self.section("job").get("acls") or ())]
        return all(_passes(acl, user) for acl in acls)


def _passes(acl: Any, user: User) -> bool:
    if not isinstance(acl, Mapping) or acl.get("adapter") != "group":
        return False  # a rule that we cannot read admits nobody
    groups = acl.get("groups") or []
    listed = {str(group) for group in (groups if isinstance(groups, list) else [groups])}
    is_member = not listed.isdisjoint(user.groups)
    kind = str(acl.get("type") or "allowlist").lower()
    if kind in ("allowlist", "whitelist"):
        return is_member
    return kind in ("blocklist", "blacklist") and not is_member
