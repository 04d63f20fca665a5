"""Reading a scheduler's own keys under `v2.slipway` of a cluster's file."""

from typing import TypeVar

from slipway.model.cluster import Cluster
from slipway.model.diagnostics import Diagnostic

_Settings = TypeVar("_Settings")


def read_settings(cluster: Cluster, kind: type[_Settings]) -> tuple[_Settings, list[Diagnostic]]:
    """`kind` is a dataclass of texts and switches. A key that is wrong keeps its default."""
    said, defaults = cluster.section("slipway"), kind()
    values, mistakes = {}, []
    for key in kind.__annotations__:
        value, default = said.get(key), getattr(defaults, key)
        if value is None or value == "":
            continue
        if isinstance(value, type(default)):
            values[key] = value
        else:
            wanted = "true or false" if isinstance(default, bool) else f"a name such as {default}"
            mistakes.append(wrong_setting(cluster, key, wanted))
    return kind(**values), mistakes


def wrong_setting(cluster: Cluster, key: str, wanted: str) -> Diagnostic:
    message = f"v2.slipway.{key} of cluster {cluster.id} is {cluster.section('slipway')[key]}."
    return Diagnostic("cluster-file", "error", message, f"Have an admin write {wanted}.")
