"""Asking the stored slots about an expression, once for each kind of slot."""

from collections.abc import Mapping
from functools import lru_cache

from slipway.model.inventory import Inventory, NodeGroup
from slipway.schedulers.htcondor import slots
from slipway.schedulers.htcondor.evaluation import evaluate
from slipway.schedulers.htcondor.expressions import is_a_program, is_plain_value, quoted, references
from slipway.schedulers.matching.nodes import split_group

_IN_THE_NAME = frozenset(slots.from_name(""))


def _names_in(expression: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name.lower() for _, name in references(expression)))


@lru_cache(maxsize=16_384)
def _evaluated(expression: str, ad: tuple[tuple[str, str], ...]) -> str | None:
    """Cached, since each preview evaluates its macros on every kind of slot."""
    attributes = dict(ad)
    if is_plain_value(value := attributes.get(expression.strip().lower(), "")):
        return value  # it needs no library
    return None if is_a_program(expression) else evaluate(expression, attributes)


class SlotPool:
    """Expressions here are as a slot reads them: see `expressions.for_a_slot`."""

    def __init__(self, inventory: Inventory) -> None:
        self.inventory = inventory
        self._texts, self._others, self._unsteady = (
            {name.lower(): name for name in inventory.settings.get(key, "").split()}
            for key in (slots.TEXTS, slots.EXPRESSIONS, slots.UNSTEADY)
        )

    def __hash__(self) -> int:
        return id(self.inventory.node_groups)

    def __eq__(self, other: object) -> bool:
        """Compares the slots by identity, so that a large pool is a cheap cache key."""
        return (
            isinstance(other, SlotPool)
            and other.inventory.node_groups is self.inventory.node_groups
        )

    @property
    def attribute_names(self) -> list[str]:
        kinds = (self._texts, self._others, self._unsteady)
        return ["Name", "Machine", "SlotID", *(name for kind in kinds for name in kind.values())]

    def advertises(self, name: str) -> bool:
        known = (self._texts, self._others, self._unsteady, _IN_THE_NAME)
        return any(name.lower() in each for each in known)

    def unsteady_in(self, expression: str) -> str | None:
        """An attribute that it names and the inventory does not keep."""
        return next((self._unsteady[n] for n in _names_in(expression) if n in self._unsteady), None)

    def value(self, expression: str, group: NodeGroup, slot: str) -> str | None:
        """As HTCondor writes it. None where nothing can tell."""
        ad: dict[str, str] = {}
        wanted = list(_names_in(expression))
        while wanted:
            name = wanted.pop()
            if name in self._unsteady:
                return None
            if name not in ad and (text := self._attribute(name, group.attributes, slot)):
                ad[name] = text
                wanted += _names_in(text) if name in self._others else ()
        if not ad and expression.strip().isidentifier() and _names_in(expression):
            return "undefined"
        return _evaluated(expression, tuple(ad.items()))

    def _attribute(self, name: str, attributes: Mapping[str, str], slot: str) -> str | None:
        if name in _IN_THE_NAME:
            return slots.from_name(slot)[name]
        if name in self._texts:
            text = attributes.get(self._texts[name])
            return None if text is None else quoted(text)
        return attributes.get(self._others.get(name, ""))

    def partition(self, constraint: str) -> tuple[tuple[NodeGroup, bool], ...] | None:
        """Each group, and whether it matches. None where nothing can tell."""
        return _partition(self, constraint)


@lru_cache(maxsize=32)
def _partition(pool: SlotPool, constraint: str) -> tuple[tuple[NodeGroup, bool], ...] | None:
    """Cached, since a constraint on the slots' names is evaluated for each of thousands."""
    one_by_one = not _IN_THE_NAME.isdisjoint(_names_in(constraint))
    parts: list[tuple[NodeGroup, bool]] = []
    for group in pool.inventory.node_groups:
        names = group.names if one_by_one else group.names[:1]
        answers = {name: pool.value(constraint, group, name) for name in names}
        if None in answers.values():
            return None
        chosen = {name for name, answer in answers.items() if _is_true(answer)}
        split = split_group(group, chosen) if one_by_one else [group]
        parts += [(part, part.names[0] in chosen) for part in split]
    return tuple(parts)


def _is_true(value: str | None) -> bool:
    """A number other than 0 counts too."""
    return value == "true" or bool(value and value.lstrip("-").isdecimal() and int(value))
