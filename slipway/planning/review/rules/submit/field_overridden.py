from collections.abc import Collection, Iterator, Mapping

from slipway.model.diagnostics import Diagnostic
from slipway.model.form import Form
from slipway.model.rule import Rule
from slipway.render.yaml.document import Node

RULE = Rule(
    "field-overridden",
    "The submit file replaces what a built-in field set, so the user's choice is lost. "
    "Lists replace each other whole: any `native` list drops the `-N` of `bc_num_slots`.",
    bad={"form.yml": "form: [bc_num_slots]\n", "submit.yml.erb": "script:\n  native: [--mem=4G]\n"},
    good={"submit.yml.erb": 'script:\n  native: [-N, "<%= bc_num_slots.to_i %>", --mem=4G]\n'},
)


def find(
    form: Form, built_in: Mapping[str, Node], submit: Node, fields_read: Collection[str]
) -> Iterator[Diagnostic]:
    for name, settings in built_in.items():
        field = form.by_name[name]
        if name in fields_read or field.fixed or field.hidden:
            continue
        for key, ours, theirs in _overridden(settings, submit):
            if ours.entries and theirs.value is None:
                message = f"`{key}:` has nothing under it here, which drops what {name} set."
                yield RULE.at(
                    theirs.origin, "warning", message, f"Write `{key}:` only with its keys."
                )
                continue
            was = " ".join(item.text for item in ours.items) if not ours.entries else key
            yield RULE.at(
                theirs.origin,
                "warning",
                f"{key} replaces what {name} set ({was}), so the user's choice is lost.",
                f"Use {name} in {key}, or take it out of the form.",
            )


def _overridden(ours: Node, theirs: Node) -> Iterator[tuple[str, Node, Node]]:
    for key, own in ours.entries.items():
        if (other := theirs.entries.get(key)) is None:
            continue
        if isinstance(own.value, dict) and isinstance(other.value, dict):
            yield from _overridden(own, other)
        else:
            yield key, own, other
