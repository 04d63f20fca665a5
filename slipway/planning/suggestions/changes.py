"""Puts into words how a suggestion differs from the form that it started from."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from slipway.model.request import Request
from slipway.model.site import Site
from slipway.model.wording import counted, duration_in_words, listed, size_in_words
from slipway.plan import Plan
from slipway.planning.form.replaced import in_words


@dataclass(frozen=True, slots=True)
class FieldChange:
    name: str
    value: str
    label: str  # empty for a field that the page does not show
    old: str  # as the page shows it
    new: str
    is_direct: bool  # otherwise the form's rules make it follow from those that are


def changes_between(old: Plan, new: Plan, first: Sequence[str]) -> tuple[FieldChange, ...]:
    """Those of the fields named `first` lead, in that order."""
    assert old.form and new.form
    before, found = old.form.by_name, []
    for each in new.form.fields:
        was = before.get(each.name, each)
        if was.value != each.value and not each.fixed:
            is_unseen = each.widget == "hidden_field" or (each.hidden and was.hidden)
            label = "" if is_unseen else each.label or each.name
            words = in_words(was, was.value), in_words(each, each.value)
            found.append(FieldChange(each.name, each.value, label, *words, each.name in first))
    order = {name: position for position, name in enumerate(first)}
    return tuple(sorted(found, key=lambda each: order.get(each.name, len(order))))


def headline(old: Plan, new: Plan, site: Site) -> str:
    """Every part of the request that differs, as in "a100 instead of v100"."""
    parts = list(_differences(old.request or Request(), new.request or Request()))
    if old.cluster and new.cluster and old.cluster != new.cluster:
        here, there = (site.clusters[each].title for each in (old.cluster, new.cluster))
        parts.insert(0, f"{there} instead of {here}")
    return ", ".join(parts)


def _differences(old: Request, new: Request) -> Iterator[str]:
    names = (
        (old.queue, new.queue, "the default queue"),
        (old.gpu_type, new.gpu_type, "any GPU"),
        (old.qos and f"QoS {old.qos}", new.qos and f"QoS {new.qos}", "the default QoS"),
        (listed(list(old.features)), listed(list(new.features)), "any node"),
    )
    for was, now, unset in names:
        if was != now:
            yield f"{now or unset} instead of {was or unset}"
    amounts: list[tuple[int | None, int | None, str, Callable[[int], str]]] = [
        (old.nodes, new.nodes, "nodes", lambda count: counted(count, "node")),
        (old.gpus, new.gpus, "GPUs", lambda count: counted(count, "GPU")),
        (old.cores, new.cores, "cores", lambda count: counted(count, "core")),
        (old.memory_mb, new.memory_mb, "memory", size_in_words),
        (old.seconds, new.seconds, "time", duration_in_words),
    ]
    for before, after, what, spell in amounts:
        if before != after:
            words = (spell(each) if each else f"the default {what}" for each in (after, before))
            yield _instead(*words)


def _instead(now: str, was: str) -> str:
    """A unit that both have is said once: "4 hours instead of 8"."""
    number, _, unit = was.partition(" ")
    is_same_unit = now.partition(" ")[2].rstrip("s") == unit.rstrip("s") and " " not in unit
    return f"{now} instead of {number if is_same_unit else was}"
