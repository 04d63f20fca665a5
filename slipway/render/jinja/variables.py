"""The names that a Jinja template is given."""

from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import Any, NoReturn

import msgspec
from jinja2 import TemplateRuntimeError

from slipway.model.cluster import Cluster
from slipway.model.inventory import Inventory
from slipway.render.rendered import Role
from slipway.render.workers.protocol import Setup, WorkerRequest

GLOBALS = ("user", "cluster", "inventory", "session", "context", "staged_root", "debug", "fail")
_READS_OTHER_FILES = ("include", "import", "extends")


class MissingInput(Exception):
    """The portal must send more before this template can be rendered."""


class _ChosenCluster(str):
    """Its id, as the form's `cluster` field gives it, with what the cluster's file says."""

    id: str
    label: str
    scheduler: str
    custom: Any


class _Context(Mapping[str, Any]):
    def __init__(self, values: Mapping[str, Any], read: set[str]) -> None:
        self._values = values
        self._read = read

    def __getitem__(self, name: str) -> Any:
        self._read.add(name)
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(dict(self))


class Names:
    """What lasts from one render to the next is read-only, so that no template can change it."""

    def __init__(self, setup: Setup) -> None:
        self._user = _frozen(setup.user)
        self._clusters = {name: _chosen(Cluster(name, v2)) for name, v2 in setup.clusters.items()}
        self._inventory: tuple[Any] | None = None

    def take_inventory(self, inventory: Inventory | None) -> None:
        self._inventory = (_frozen(msgspec.to_builtins(inventory)),)

    def of(self, request: WorkerRequest, role: Role, source: str, read: set[str]) -> dict[str, Any]:
        names: dict[str, Any] = {"user": self._user, "fail": _fail, "inventory": None}
        if "inventory" in source or any(word in source for word in _READS_OTHER_FILES):
            if self._inventory is None:
                raise MissingInput("inventory")
            names["inventory"] = self._inventory[0] if request.cluster else None
        if role != "form":
            names["context"] = _Context(request.values, read)
            names["session"] = request.session
            names["staged_root"] = request.session.get("staged_root")
        if role == "card":
            names |= request.session
        names |= request.connection if role in ("card", "view") else request.values
        if cluster := self._clusters.get(request.cluster or names.get("cluster", "")):
            names["cluster"] = cluster
        names.setdefault("cluster", None)
        return names


def _fail(message: object) -> NoReturn:
    raise TemplateRuntimeError(str(message))


def _chosen(cluster: Cluster) -> _ChosenCluster:
    chosen = _ChosenCluster(cluster.id)
    chosen.id, chosen.label, chosen.scheduler = cluster.id, cluster.title, cluster.adapter
    chosen.custom = _frozen(cluster.section("custom"))
    return chosen


def _frozen(value: Any) -> Any:
    if isinstance(value, Mapping):
        return MappingProxyType({key: _frozen(item) for key, item in value.items()})
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value
