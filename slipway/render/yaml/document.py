"""YAML as Ruby reads it, where every value knows the template line that made it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import yaml
from yaml._yaml import CParser

from slipway.model.diagnostics import NOWHERE, Origin, Refused, found_at
from slipway.model.limits import Limits
from slipway.render.yaml.scalars import as_text, typed
from slipway.render.yaml.source_map import SourceMap

_COLLECTIONS = (list, dict)


@dataclass(eq=False, slots=True)
class Node:
    value: Any  # a scalar, a list of nodes, or nodes by key
    where: SourceMap | Origin = NOWHERE
    start: int = 0
    end: int = 0
    written: str = ""  # a scalar before it was typed
    style: str = ""  # a scalar's quote or block sign; empty if it has none
    key: "Node | None" = None  # where it is the value of a mapping

    @classmethod
    def of(cls, plain: Any, origin: Origin = NOWHERE) -> "Node":
        if isinstance(plain, dict):
            return cls({str(key): cls.of(item, origin) for key, item in plain.items()}, origin)
        if isinstance(plain, list):
            return cls([cls.of(item, origin) for item in plain], origin)
        return cls(plain, origin, written=as_text(plain))

    @property
    def is_scalar(self) -> bool:
        return not isinstance(self.value, _COLLECTIONS)

    @property
    def origin(self) -> Origin:
        """For a list or a mapping, that of its key if it has one."""
        if isinstance(self.where, Origin):
            return self.where
        if self.is_scalar:
            return self.where.origin(self.start, self.end)
        return self.key.origin if self.key else self.where.origin(self.start)

    @property
    def entries(self) -> dict[str, "Node"]:
        return self.value if isinstance(self.value, dict) else {}

    @property
    def items(self) -> list["Node"]:
        """A single value counts as a list of one, and null as an empty list."""
        if isinstance(self.value, list):
            return self.value
        return [] if self.value is None else [self]

    @property
    def text(self) -> str:
        return self.value if isinstance(self.value, str) else as_text(self.plain())

    def get(self, key: str) -> "Node":
        return self.entries.get(key, NULL)

    def plain(self) -> Any:
        if isinstance(self.value, dict):
            return {key: item.plain() for key, item in self.value.items()}
        if isinstance(self.value, list):
            return [item.plain() for item in self.value]
        return self.value

    def merged(self, over: "Node") -> "Node":
        """Mappings merge at every depth. Anything else in `over` replaces, lists too."""
        if not (isinstance(self.value, dict) and isinstance(over.value, dict)):
            return over
        entries = dict(self.value)
        for key, item in over.value.items():
            entries[key] = entries[key].merged(item) if key in entries else item
        return Node(entries, over.where, over.start, over.end, key=over.key)


NULL = Node(None)


@dataclass(eq=False)
class Document:
    source: SourceMap
    root: Node = NULL
    scalars: list[Node] = field(default_factory=list)  # in the order of the text, keys too
    list_items: list[Node] = field(default_factory=list)  # the scalars that are items of a list
    replaced: list[tuple[Node, Node]] = field(default_factory=list)  # by a later, equal key


def parse(source: SourceMap, limits: Limits) -> Document:
    """Raises yaml.YAMLError for bad syntax, and `Refused` at a limit."""
    return _YamlReader(source, limits).read()


def _end(event: Any) -> int:
    return int(event.end_mark.index)


class _YamlReader:
    """Works from libyaml's events, so it can stop at a limit before the harm is done."""

    def __init__(self, source: SourceMap, limits: Limits) -> None:
        self._document = Document(source)
        self._source = source
        self._limits = limits
        self._next: Callable[[], Any] = CParser(source.text).get_event
        self._anchors: dict[str, tuple[Node, int, int]] = {}  # with expanded size and height
        self._expanded = 0
        self._deepest = 0

    def read(self) -> Document:
        self._next()
        if isinstance(self._next(), yaml.DocumentStartEvent):  # like Ruby, only the first one
            self._document.root = self._node(self._next(), 1)
            self._next()
        return self._document

    def _node(self, event: Any, depth: int) -> Node:
        kind = type(event)
        start = event.start_mark.index
        if kind is yaml.AliasEvent:
            return self._alias(event, depth)
        anchored = (self._expanded, self._deepest) if event.anchor else None
        if anchored:
            self._deepest = depth
        if kind is yaml.ScalarEvent:
            written, style = event.value, event.style or ""
            value = written if style or event.tag == "tag:yaml.org,2002:str" else typed(written)
            node = Node(value, self._source, start, event.end_mark.index, written, style)
            self._document.scalars.append(node)
        else:
            self._reach(depth, start)
            node = Node([] if kind is yaml.SequenceStartEvent else {}, self._source, start)
            fill = self._fill_list if kind is yaml.SequenceStartEvent else self._fill_mapping
            node.end = fill(node.value, depth + 1)
        if anchored:
            size = node.end - start + self._expanded - anchored[0]
            self._anchors[event.anchor] = (node, size, self._deepest - depth)
            self._deepest = max(self._deepest, anchored[1])
        return node

    def _reach(self, depth: int, position: int) -> None:
        self._deepest = max(self._deepest, depth)
        if depth > self._limits.yaml_depth:
            origin = self._source.origin(position)
            raise Refused(self._limits.exceeded("yaml_depth", "The nesting of the YAML", origin))

    def _fill_list(self, items: list[Node], depth: int) -> int:
        while type(event := self._next()) is not yaml.SequenceEndEvent:
            items.append(self._node(event, depth))
            if type(event) is yaml.ScalarEvent:
                self._document.list_items.append(items[-1])
        return _end(event)

    def _fill_mapping(self, entries: dict[str, Node], depth: int) -> int:
        own: set[str] = set()
        while type(event := self._next()) is not yaml.MappingEndEvent:
            key = self._node(event, depth)
            value = self._node(self._next(), depth)
            name = key.written if key.is_scalar else key.text
            if name == "<<" and not key.style:
                for shared in reversed(value.items):
                    entries.update(shared.entries)
                continue
            value.key = key
            if name in own:
                self._document.replaced.append((entries[name], value))
            own.add(name)
            entries[name] = value
        return _end(event)

    def _alias(self, event: Any, depth: int) -> Node:
        origin = self._source.origin(event.start_mark.index)
        if event.anchor not in self._anchors:
            message = f"YAML reads *{event.anchor} as an alias, and there is no such anchor."
            raise Refused(found_at(origin, "yaml-syntax", "error", message, "Put it in quotes."))
        node, size, height = self._anchors[event.anchor]
        self._reach(depth + height, event.start_mark.index)
        self._expanded += size
        if self._expanded > self._limits.yaml_alias_bytes:
            what = "What the YAML's aliases expand to"
            raise Refused(self._limits.exceeded("yaml_alias_bytes", what, origin))
        return Node(node.value, node.where, node.start, node.end, node.written, node.style)
