"""Which clusters a form offers, and the field that chooses among them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase

from slipway.model.cluster import Cluster
from slipway.render.yaml.document import Node
from slipway.schedulers.registry import ADAPTERS, is_local

_BRACES = re.compile(r"\{([^{}]*)\}")
_MOST_BRACES = 3


def named_clusters(root: Node) -> list[str]:
    return [name for item in root.get("cluster").items if (name := item.text.strip())]


def offered_clusters(root: Node, usable: Mapping[str, Cluster]) -> list[str]:
    """In the form's order. A form that names none offers all that can take a job.

    A cluster that is named exactly is offered even if Slipway lacks its adapter, so that the user
    sees an error about it.
    """
    patterns = [each for name in named_clusters(root) or ["*"] for each in _expanded(name)]
    matches = (
        name
        for pattern in patterns
        for name, cluster in usable.items()
        if name == pattern or (fnmatchcase(name, pattern) and cluster.adapter in ADAPTERS)
    )
    return [each.id for each in local_last(usable[name] for name in dict.fromkeys(matches))]


def local_last(clusters: Iterable[Cluster]) -> list[Cluster]:
    """A list's first entry is its default, which should be a real cluster if there is one."""
    return sorted(clusters, key=is_local)


def _expanded(pattern: str, depth: int = _MOST_BRACES) -> Iterator[str]:
    if not depth or not (braces := _BRACES.search(pattern)):
        yield pattern
        return
    for choice in braces[1].split(","):
        yield from _expanded(
            pattern[: braces.start()] + choice + pattern[braces.end() :], depth - 1
        )


def cluster_attributes(own: Node, offered: list[Cluster]) -> Node:
    """The built-in `cluster` field. The app's own attributes win."""
    if len(offered) > 1:
        options = [[cluster.title, cluster.id] for cluster in offered]
        ours = Node.of({"widget": "select", "label": "Cluster", "options": options})
    else:
        ours = Node.of({"widget": "hidden_field", "value": offered[0].id if offered else ""})
    return ours if own.value is None else ours.merged(own)


def cluster_list_attributes(own: Node, offered: list[Cluster], default: str | None) -> Node:
    """`auto_batch_clusters`, which is a list even where there is only one."""
    options = [[cluster.title, cluster.id] for cluster in offered]
    widget = "radio_button" if own.get("widget").text == "radio_button" else "select"
    first = Node.of({"value": default or ""}, own.origin)
    return first.merged(own).merged(Node.of({"widget": widget, "options": options}, own.origin))
