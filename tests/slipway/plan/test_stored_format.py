import dataclasses
import json
import typing
from pathlib import Path

import msgspec
import pytest

from slipway.model.diagnostics import Refused
from slipway.plan import Plan
from slipway.plan.stored import FORMAT, StoredPlan

# It has every key of format 1, each with a value that is not its default. Never edit it.
FORMAT_1 = Path(__file__).with_name("format-1.json").read_text()


def attribute_paths(kind):
    if not (dataclasses.is_dataclass(kind) or hasattr(kind, "__struct_fields__")):
        return {path for inner in typing.get_args(kind) for path in attribute_paths(inner)}
    return {
        (name, *path)
        for name, inner in typing.get_type_hints(kind).items()
        for path in {(), *attribute_paths(inner)}
    }


def holds(whole, part):
    """Later versions may add keys."""
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], part[key]) for key in part)
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


def test_each_field_of_a_plan_has_a_place_in_storage():
    assert attribute_paths(Plan) | {("format",)} == attribute_paths(StoredPlan)


def test_a_plan_of_the_first_format_loses_nothing_on_its_way_through_the_engine():
    again = json.loads(Plan.loads(FORMAT_1).dumps())
    assert holds(again, json.loads(FORMAT_1) | {"format": FORMAT})


def test_a_newer_format_is_refused_whatever_its_shape():
    with pytest.raises(Refused, match=f"newer Slipway .* format {FORMAT + 1}"):
        Plan.loads(msgspec.json.encode({"format": FORMAT + 1, "form": "of another shape"}))


def test_a_key_that_a_newer_version_added_to_this_format_is_passed_over():
    assert Plan.loads(json.dumps(json.loads(FORMAT_1) | {"new": 1})) == Plan.loads(FORMAT_1)


@pytest.mark.parametrize("widget", ["text_field", "password_field"])
def test_a_new_field_of_the_plan_is_hidden_from_others(widget):
    later = dataclasses.make_dataclass("Later", [("new", str, "")], bases=(Plan,), frozen=True)
    plan = Plan.loads(FORMAT_1.replace('"select"', f'"{widget}"'))
    assert "secret" not in repr(later(**vars(plan), new="secret").masked())
