"""Reads connection.yml. The user's job writes it, so nothing in it is trusted."""

import ipaddress
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import yaml

from slipway.model.app import decode
from slipway.model.diagnostics import Diagnostic, Refused
from slipway.model.limits import KB
from slipway.model.session_files import CONNECTION

MAX_BYTES = 64 * KB
_MAX_DEPTH = 10
_HOST_NAME = re.compile(r"\w[\w.-]{0,252}", re.ASCII)
PORT_KEY = re.compile(r"port|websocket", re.IGNORECASE)
_CURE = "Look at the session's log, and at the app's set_host and conn_params."


@dataclass(frozen=True)
class Connection:
    host: str
    values: Mapping[str, str] = field(repr=False)  # each as written; some are passwords

    def port_at(self, key: str) -> int | None:
        text = self.values.get(key, "")
        return int(text) if re.fullmatch(r"[0-9]{1,5}", text) and 0 < int(text) < 2**16 else None

    @property
    def port(self) -> int | None:
        """The web app's, or the VNC server's."""
        return self.port_at("port")

    @property
    def websocket(self) -> int | None:
        """Where websockify listens; only a desktop has it."""
        return self.port_at("websocket")

    @property
    def ports(self) -> frozenset[int]:
        """Every port that the file names, an app's own (such as `tensorboard_port`) included."""
        named = (self.port_at(key) for key in self.values if PORT_KEY.search(key))
        return frozenset(filter(None, named))


def read_connection(content: bytes) -> Connection:
    """Raises `Refused`. Its message quotes no value but the host, since others are secret."""
    if len(content) > MAX_BYTES:
        raise _refused(f"is over the limit of {MAX_BYTES // KB} kB")
    try:
        values = _top_level_scalars(decode(content, CONNECTION))
    except yaml.YAMLError:
        raise _refused("is not valid YAML") from None
    host = values.get("host", "").strip()
    if not host:
        raise _refused("names no host")
    if not _is_host(host):
        raise _refused(f"gives {host[:80]!r} as its host, which is not one name or address")
    return Connection(host, values | {"host": host})  # `hostname -A` ends with a space


def _top_level_scalars(text: str) -> dict[str, str]:
    """Reads events and builds no objects, so aliases and tags cost nothing and do nothing."""
    items: list[str | None] = []
    depth = 0
    for event in yaml.parse(text, Loader=yaml.CBaseLoader):
        if depth == 1 and isinstance(event, yaml.NodeEvent):
            items.append(event.value if isinstance(event, yaml.ScalarEvent) else None)
        elif depth == 0 and isinstance(event, yaml.SequenceStartEvent):
            raise _refused("is a list, not lines of `name: value`")
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > _MAX_DEPTH:
            raise _refused(f"is nested past the limit of {_MAX_DEPTH} levels")
    pairs = zip(items[::2], items[1::2], strict=True)
    return {key: value for key, value in pairs if key and value is not None}


def _is_host(text: str) -> bool:
    try:
        ipaddress.ip_address(text)
    except ValueError:
        return _HOST_NAME.fullmatch(text) is not None
    return "%" not in text


def _refused(what: str) -> Refused:
    message = f"The job's {CONNECTION} {what}."
    return Refused(Diagnostic("bad-connection-file", "error", message, _CURE))
