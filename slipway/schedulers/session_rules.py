"""What a cluster's file says about running sessions: when idle ones end, and how much more time
one may get."""

from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta

from slipway.model.cluster import Cluster
from slipway.schedulers.registry import is_local

_Minutes = Annotated[float, Meta(gt=0, le=10**6)]
_Kind = TypeVar("_Kind")


class IdleRule(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One with no times exempts the sessions that it covers."""

    apps: tuple[str, ...] = ()  # none stands for all
    with_gpu: bool = False
    warn_minutes: _Minutes | None = None
    end_minutes: _Minutes | None = None

    def __post_init__(self) -> None:
        if self.end_minutes and not (self.warn_minutes and self.warn_minutes < self.end_minutes):
            raise ValueError("`end_minutes` needs a smaller `warn_minutes`")

    def covers(self, app: str, *, has_gpu: bool) -> bool:
        is_named = not self.apps or app.lower() in map(str.lower, self.apps)
        return is_named and (has_gpu or not self.with_gpu)


class MoreTime(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    most_hours: Annotated[int, Meta(ge=0, le=10**4)]  # added to one session
    operator: str = ""  # the account that may raise other users' time limits


def idle_rules(cluster: Cluster) -> tuple[IdleRule, ...]:
    """The first that covers a session is its rule. Raises ValueError, as `more_time` does."""
    said = cluster.section("slipway").get("idle") or []
    return _read("idle", said if isinstance(said, list) else [said], tuple[IdleRule, ...])


def more_time(cluster: Cluster) -> MoreTime:
    if (said := cluster.section("slipway").get("more_time")) is None:
        return MoreTime(24 if is_local(cluster) else 0)
    rule = _read("more_time", said, MoreTime)
    if rule.most_hours and not (rule.operator or is_local(cluster)):
        raise ValueError("v2.slipway.more_time needs `operator`, an account that may change jobs.")
    return rule


def _read(key: str, said: Any, kind: type[_Kind]) -> _Kind:
    try:
        return msgspec.convert(said, kind, strict=False)
    except msgspec.ValidationError as error:
        raise ValueError(f"v2.slipway.{key} is wrong: {str(error).replace('$', key)}.") from None
