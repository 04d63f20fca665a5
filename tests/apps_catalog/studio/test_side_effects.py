"""An edit keeps what it was not aimed at, or lists the effect and asks."""

import json

import pytest

from apps_catalog import builder
from apps_catalog.builder import FieldConnection
from apps_catalog.studio.palette import KINDS

pytestmark = pytest.mark.slow
SIZES = "Small | s\nMedium | m\nLarge | l"


def asked(editor, action, **said):
    """The effects that the edit lists. It is saved only with the author's agreement."""
    revision = editor.draft.revision
    effects = editor.do(action, **said)["effects"]
    assert editor.draft.revision == revision
    editor.do(action, agreed=1, **said)
    return effects


def connections(editor):
    return builder.reading(editor.draft).connections()


def show_cores(editor, source, value):
    editor.do("connect", field="cores", sets="cores")
    editor.do("add_rule", field="cores", effect="show", condition=json.dumps([source, value]))


def default(editor):
    return builder.reading(editor.draft).form.field("size").value


@pytest.fixture
def sizes(editor):
    editor.write(
        "form.yml",
        "form: [size, cores]\nattributes:\n  cores: {widget: number_field, value: 2}\n"
        "  size: {widget: select, options: [[Small, s], [Medium, m], [Large, l]]}\n",
    )


def test_removing_a_box_keeps_the_connections_that_it_switched(editor, plan_of):
    editor.do("add_field", offer="check_box")
    editor.do("connect", field="cores", sets="cores", when="check_box")
    assert asked(editor, "remove_field", field="check_box") == [
        "“Cores” changes from “when check_box is ticked, sets cores” to “sets cores”."
    ]
    assert plan_of(editor.app.files).request.cores == 2


@pytest.mark.parametrize(
    "edit",
    [{"action": "remove_field"}, {"action": "set_attribute", "key": "widget", "value": "select"}],
)
def test_a_field_whose_rule_goes_with_its_box_is_shown_and_connected(editor, plan_of, edit):
    editor.do("add_field", offer="check_box")
    show_cores(editor, "check_box", "checked")
    assert asked(editor, field="check_box", **edit) == [
        "“Cores” loses the rule that it is shown when “Check box” is ticked. "
        "It is then always shown, and sets cores."
    ]
    plan = plan_of(editor.app.files)
    assert (plan.form.by_name["cores"].hidden, plan.request.cores) == (False, 2)


def test_removing_a_field_asks_only_if_something_else_uses_it(editor):
    editor.do("add_field", offer="gpu")
    assert "effects" not in editor.do("remove_field", field="gpu")
    editor.write("template/script.sh.j2", "echo {{ cores }}\n")
    assert "script.sh.j2:1 still uses cores" in asked(editor, "remove_field", field="cores")[0]


@pytest.mark.parametrize("submit", ["submit.yml.j2", "submit.yml.erb"])
def test_a_connection_survives_every_change_of_kind(editor, submit):
    editor.write(submit, "script:\n  qos: x\n")
    editor.do("connect", field="cores", sets="gpus")
    for widget in KINDS:
        editor.do("set_attribute", field="cores", key="widget", value=widget, agreed=1)
        text = "1" if widget == "check_box" else "{value}"
        assert connections(editor) == [FieldConnection("cores", "gpus", text)]
        assert editor.text(submit).count("gpus:") == 1


def test_a_connection_that_a_new_kind_cannot_hold_is_named(editor):
    editor.do("connect", field="cores", sets="hours")
    effects = asked(editor, "set_attribute", field="cores", key="widget", value="check_box")
    assert effects == ["“Cores” loses its connection “sets hours”."]
    assert "cores" not in editor.text("submit.yml.j2")


def test_a_field_that_is_no_longer_required_sets_nothing_when_blank(editor, plan_of):
    editor.do("set_attribute", field="cores", key="required", value="on")
    editor.do("connect", field="cores", sets="environment", variable="N")
    editor.do("set_attribute", field="cores", key="required", value="")
    assert "N" not in plan_of(editor.app.files, cores="").command.environment


def test_a_connection_takes_over_only_knowingly(editor):
    editor.write("submit.yml.j2", "script:\n  resources: {memory: 9G}\n")
    assert "memory: 9G" in editor.do("add_field", offer="memory")["note"]
    assert "“Memory (GB)” loses" in asked(editor, "connect", field="cores", sets="memory")[0]
    editor.do("add_field", offer="bc_num_slots")
    [effect] = asked(editor, "connect", field="cores", sets="argument", text="--comment")
    assert effect.startswith("bc_num_slots no longer reaches the job")


def test_a_built_in_field_is_renamed_only_knowingly(editor):
    editor.do("add_field", offer="bc_queue")
    assert "sets nothing" in asked(editor, "rename_field", field="bc_queue", name="queue")[0]


@pytest.mark.parametrize("order", [("gpu", "gpu_type"), ("gpu_type", "gpu")])
def test_the_palettes_gpu_type_goes_with_its_box(editor, plan_of, order):
    for offer in order:
        editor.do("add_field", offer=offer)
    editor.do("set_attribute", field="gpu_type", key="options_from", value="")
    editor.do("set_options", field="gpu_type", value="a100")
    off, on = (plan_of(editor.app.files, gpu=gpu, gpu_type="a100") for gpu in "01")
    assert off.form.by_name["gpu_type"].hidden
    assert "--gres" not in str(off.command)
    assert "--gres gpu:a100:1" in str(on.command)


def test_a_rule_that_was_changed_as_text_is_pointed_out(editor, sizes, plan_of):
    show_cores(editor, "size", "l")
    editor.write("form.yml", editor.text().replace("Large, l", "Large, xl"))
    pane = editor.do("rename_field", field="cores", name="cores")["parts"]["builder"]
    assert "rules have changed since" in pane
    editor.do("set_while_hidden", field="cores", sets="cores", text="{value}")
    assert plan_of(editor.app.files, size="xl").request.cores == 2


@pytest.mark.parametrize("written", ["", "s"])
def test_reordered_options_keep_their_default(editor, sizes, written):
    editor.do("set_attribute", field="size", key="value", value=written)
    editor.do("set_options", field="size", value="Large | l\nSmall | s\nMedium | m")
    assert default(editor) == "s"


def test_a_default_that_is_cut_and_pasted_is_still_the_default(editor, sizes):
    editor.do("set_attribute", field="size", key="value", value="m")
    typing = {"field": "size", "earlier": SIZES, "default": "m"}
    cut = editor.do("set_options", value="Small | s\nLarge | l", **typing)
    assert cut["note"] == "The default is now s, in place of m."
    editor.do("set_options", value="Small | s\nLarge | l\nMedium | m", **typing)
    assert default(editor) == "m"


def test_an_option_with_a_rule_is_removed_only_knowingly(editor, sizes, plan_of):
    show_cores(editor, "size", "l")
    assert "shown when “Size” is l" in asked(editor, "set_options", field="size", value="s")[0]
    assert not plan_of(editor.app.files).form.by_name["cores"].hidden
