"""A YAML file that is edited by path, such as ("attributes", "cores", "max")."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Any

from apps_catalog.access.refusals import refusal
from apps_catalog.text.yaml_edit import cuts, dump
from apps_catalog.text.yaml_edit.dump import Verbatim
from apps_catalog.text.yaml_edit.positions import YamlEntry, YamlPart, line_end, outline
from slipway.model.diagnostics import Refused
from slipway.model.limits import Limits
from slipway.render.yaml.source_map import SourceMap
from slipway.render.yaml.yaml_files import read_document

Path = tuple[str | int, ...]
MISSING: Any = object()

_MERGE = Verbatim("<<")
_MOST_SINGLE_EDITS = 100  # each parses the text again, so a list that changes more is rewritten


class YamlText:
    """Raises `Refused` for a text that does not parse, and for an edit that would not hold.

    An edit through an alias or a merged key is written where it was asked for, so the anchor's
    other users keep their values. An edit of the anchored part itself reaches them all.
    """

    def __init__(self, text: str, file: str) -> None:
        self.file = file
        self._limits = Limits.from_environment()
        self._read(text)

    def get(self, path: Path, default: Any = None) -> Any:
        """Do not change what it gives: `put` compares with it."""
        value = self._data
        for step in path:
            steps = range(len(value)) if isinstance(value, list) else value
            if not isinstance(steps, dict | range) or step not in steps:
                return default
            value = value[step]
        return value

    def put(self, path: Path, value: Any) -> None:
        """Makes the parents that are missing, and rewrites only the parts that differ."""
        old = self.get(path, MISSING)
        if repr(old) == repr(value):
            return
        if self._collection(path) and isinstance(old, list) and isinstance(value, list) and value:
            self._update_list(path, old, value)
        elif self._collection(path) and isinstance(old, dict) and isinstance(value, dict) and value:
            for key, item in value.items():
                self.put((*path, key), item)
            for key in old.keys() - value.keys():
                self.delete((*path, key))
        else:
            self._write(path, value)

    def insert(self, path: Path, index: int, value: Any) -> None:
        items = self.get(path) or []
        if found := self._collection(path):
            self._read(cuts.insert(self.text, found, index, None, value, literal=False))
        else:
            self.put(path, [*items[:index], value, *items[index:]])

    def delete(self, path: Path, keep: int | None = None) -> None:
        """With `keep`, parents that are left empty go too, except for that many from the top."""
        while (parent := self._collection(path[:-1])) and (entry := parent.find(path[-1])):
            if len(parent.entries) > 1 or len(path) == 1:
                self._cut_out(parent, entry)
            elif keep is not None and len(path) - 1 > keep and self._is_bare(path[:-1]):
                return self.delete(path[:-1], keep)
            else:
                self.put(path[:-1], [] if parent.kind == "list" else {})
            if isinstance(path[-1], int):
                return None
        if self.get(path) is None:
            return None
        if isinstance(index := path[-1], int):
            items = self.get(path[:-1])
            return self.put(path[:-1], items[:index] + items[index + 1 :])
        return self.put(path, None)  # it comes from an anchor, and can only be overridden

    def ends_with_block_list(self, key: str) -> bool:
        """Whether lines added at the end of the text would be items of the list at this key."""
        if self._root is None:
            return True
        last = self._root.entries[-1] if self._root.entries and not self._root.flow else None
        if last is None or last.name != key:
            return False
        return not self.get((key,)) or (last.value.kind == "list" and not last.value.flow)

    def remove_item(self, path: Path, index: int) -> None:
        """Unlike `delete`, it keeps the comments around a list's only item, and leaves no `[]`."""
        if (part := self._collection(path)) and not part.flow:
            self._cut_out(part, part.entries[index])
        else:
            self.delete((*path, index))

    def move(self, path: Path, index: int, before: int) -> None:
        """Moves an item of a list in front of the one that is now at `before`, or to its end."""
        if before in (index, index + 1):
            return
        part = self._collection(path)
        if part and not part.flow:
            target = part.find(before)
            self._read(cuts.move_lines(self.text, part.entries[index], target, part.entries[-1]))
            return
        item = self.get((*path, index))
        if part:
            item = Verbatim(self.text[part.entries[index].start : part.entries[index].end])
        self.insert(path, before, item)
        self.delete((*path, index + (before < index)))

    def rename(self, path: Path, name: str) -> None:
        parent = self._collection(path[:-1])
        if parent and (entry := parent.find(path[-1])) and (key := entry.key):
            written = dump.inline(name, key.style)
            self._read(self.text[: key.start] + written + self.text[key.end :])
        elif (value := self.get(path, MISSING)) is not MISSING:
            self.put((*path[:-1], name), value)
            self.delete(path)

    def _read(self, text: str) -> None:
        self._data = read_document(SourceMap(self.file, text), self._limits)[0].root.plain()
        self._root = outline(text)
        self.text = text

    def _walk(self, path: Path) -> list[tuple[YamlPart, YamlEntry]]:
        """The steps of the path that are written out, each with the collection that holds it."""
        steps, part = [], self._root
        for step in path:
            if part is None or (entry := part.find(step)) is None:
                break
            steps.append((part, entry))
            part = entry.value
        return steps

    def _collection(self, path: Path) -> YamlPart | None:
        """The collection at this path, if it is written there and has entries."""
        steps = self._walk(path)
        part = steps[-1][1].value if steps else self._root
        return part if part and len(steps) == len(path) and part.entries else None

    def _is_bare(self, path: Path) -> bool:
        """Whether no comment or anchor would go with this entry."""
        entry = self._walk(path)[-1][1]
        written = self.text[entry.start : entry.value.entries[0].start]
        return "#" not in written and not entry.value.anchor

    def _written(self, path: Path, value: Any, literal: bool) -> str:
        steps = self._walk(path)
        depth = len(steps)
        if depth == len(path):
            return cuts.replace(self.text, *steps[-1], value, literal)
        here, key = path[:depth], path[depth]
        whole = _with(self.get(here), path[depth:], value)
        part = steps[-1][1].value if steps else self._root
        if part is None:
            return self._appended(dump.entry(str(key), whole[key], literal))
        if part.kind == "mapping" and part.entries and not self._lacks_braces(part):
            return cuts.insert(self.text, part, len(part.entries), key, whole[key], literal)
        if part.kind == "alias" and isinstance(self.get(here), dict):
            whole = {_MERGE: Verbatim(self.text[part.start : part.end]), key: whole[key]}
        if not steps:
            return self.text[: part.start] + dump.inline(whole) + self.text[part.end :]
        return cuts.replace(self.text, *steps[-1], whole, literal)

    def _lacks_braces(self, part: YamlPart) -> bool:
        """A single pair in a list, as in [label, value, data-hide-x: true]."""
        return part.flow and part.end == part.entries[-1].end

    def _appended(self, lines: Sequence[str]) -> str:
        newline = cuts.newline_of(self.text)
        is_ended = line_end(self.text, len(self.text) - 1) < len(self.text) or not self.text
        return self.text + ("" if is_ended else newline) + newline.join(lines) + newline

    def _write(self, path: Path, value: Any) -> None:
        before = self.text
        for literal in (True, False):  # a block of text reads better, but may swallow what follows
            try:
                self._read(self._written(path, value, literal))
            except Refused as refused:
                if refused.diagnostic.rule == "limit":
                    raise
                continue
            if self.get(path, MISSING) == value:
                return
            self._read(before)
        raise self._cannot(path)

    def _cut_out(self, parent: YamlPart, entry: YamlEntry) -> None:
        try:
            self._read(cuts.remove(self.text, parent, parent.entries.index(entry)))
        except Refused:
            raise refusal(
                f"{entry.name or 'This item'} holds an anchor that other parts of the file use.",
                f"Move the anchor in {self.file} first.",
                self.file,
                self.text.count("\n", 0, entry.start) + 1,
            ) from None

    def _cannot(self, path: Path) -> Refused:
        name = ".".join(map(str, path))
        message = f"The builder cannot change {name} the way that it is written."
        return refusal(message, f"Change it in {self.file}.", self.file)

    def _update_list(self, path: Path, old: list[Any], new: list[Any]) -> None:
        matcher = SequenceMatcher(None, list(map(repr, old)), list(map(repr, new)))
        changes = [change for change in matcher.get_opcodes() if change[0] != "equal"]
        if sum(max(b - a, d - c) for _, a, b, c, d in changes) > _MOST_SINGLE_EDITS:
            return self._write(path, new)
        for _, old_start, old_end, start, end in changes:
            shared = min(old_end - old_start, end - start)
            for index in range(start, end):
                if index < start + shared:
                    self.put((*path, index), new[index])
                else:
                    self.insert(path, index, new[index])
            for _ in range(old_end - old_start - shared):
                self.delete((*path, start + shared))
        return None


def _with(container: Any, path: Path, value: Any) -> Any:
    """`container` with `value` at `path`."""
    if not path:
        return value
    step = path[0]
    if isinstance(step, int):
        return [*container[:step], _with(container[step], path[1:], value), *container[step + 1 :]]
    entries = container if isinstance(container, dict) else {}
    return {**entries, step: _with(entries.get(step), path[1:], value)}
