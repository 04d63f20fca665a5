import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps_catalog.studio.edits.options import options_as_text, read_options
from apps_catalog.studio.palette import OFFERS
from slipway.model.form import WIDGETS
from slipway.planning.form.built_in import BUILT_IN


def rows(editor):
    return list(editor.draft.fields.values_list("name", "row"))


def test_the_palette_has_every_widget_and_built_in_field():
    assert set(BUILT_IN) <= set(OFFERS)
    assert {offer.attributes.get("widget") for offer in OFFERS.values()} >= set(WIDGETS)


@pytest.mark.slow
def test_each_field_of_the_palette_can_be_added_and_opens_for_editing(editor):
    editor.write("form.yml", "form: []\n")
    for name in OFFERS:
        answer = editor.do("add_field", offer=name, agreed=1)
        assert f'id="inspector-{name}"' in answer["parts"]["builder"]


def test_resources_come_connected_but_take_nothing_over(editor, plan_of):
    editor.do("add_field", offer="memory")
    answer = editor.do("add_field", offer="memory")
    assert answer["note"] == "memory_2 is not connected yet, as memory already does that."
    assert "--mem 7G" in str(plan_of(editor.app.files, memory="7").command)


def test_an_attribute_is_written_with_its_type_and_cleared_when_blank(editor):
    for key, value in {"max": "8", "label": "no", "required": "on", "value": ""}.items():
        editor.do("set_attribute", field="cores", key=key, value=value)
    assert editor.text().endswith('number_field\n    max: 8\n    label: "no"\n    required: true\n')
    assert "not a number" in editor.post("set_attribute", field="cores", key="min", value="x").text


def test_fields_step_up_and_down_and_stand_side_by_side(editor):
    editor.write("form.yml", "form:\n  - a\n  - b\n  - c\n")
    editor.do("step_field", field="a", direction="down")
    editor.do("step_field", field="b", direction="up")
    editor.do("set_beside", field="a", value="on")
    assert rows(editor) == [("b", 0), ("a", 0), ("c", 1)]
    editor.do("set_beside", field="a")
    assert rows(editor) == [("b", 0), ("a", 1), ("c", 2)]


def test_a_rule_gathers_values_and_outlives_a_new_label(editor):
    editor.do("add_field", offer="drop_down")
    for value in ("First", "Second"):
        condition = json.dumps(["drop_down", value])
        editor.do("add_rule", field="cores", effect="hide", condition=condition)
    editor.do("set_options", field="drop_down", value="One | First\r\nSecond | Second\r\nThird")
    pane = editor.do("rename_field", field="cores", name="cpus")["parts"]["builder"]
    assert "Hidden when Drop-down is One or Second" in pane
    assert "form.yml:2" in pane
    editor.do("remove_rule", field="cpus", effect="hide", source="drop_down")
    assert "hide" not in editor.text()


def test_a_connection_adds_its_argument_until_it_is_taken_away(editor, plan_of):
    connection = {"field": "cores", "sets": "argument", "text": "--ntasks {value}"}
    editor.do("connect", **connection)
    assert plan_of(editor.app.files).native == ["--ntasks", "2"]
    editor.do("disconnect", **connection)
    assert plan_of(editor.app.files).native == []


def test_the_apps_description_and_clusters_go_into_its_files(editor):
    editor.do("describe_app", key="description", value="A shell")
    answer = editor.do("set_clusters", cluster=["alpha", "elsewhere"])
    assert editor.text("manifest.yml").endswith("category: Tools\ndescription: A shell\n")
    assert 'value="elsewhere" checked' in answer["parts"]["builder"]


def test_a_form_that_does_not_parse_keeps_its_last_fields_and_is_not_built_on(editor):
    pane = editor.write("form.yml", "form: [cores\n")["parts"]["builder"]
    assert "listed-cores" in pane
    assert editor.post("add_field", offer="memory").status_code == 422
    assert editor.text() == "form: [cores\n"


_WORDS = st.text(st.characters(exclude_categories=["Cc", "Zl", "Zp", "Cs"]), max_size=6)


@given(st.lists(st.lists(_WORDS, min_size=2, max_size=2), max_size=4, unique_by=repr))
def test_options_that_were_not_touched_come_back_from_their_lines(options):
    text = options_as_text(options)
    assert options_as_text(read_options(text, options)) == text


def test_a_default_follows_its_option_and_goes_with_it(editor):
    editor.do("add_field", offer="drop_down")
    editor.do("set_options", field="drop_down", value="Small | s\nSecond")
    assert editor.draft.fields.get(name="drop_down").default == "s"
    editor.do("set_options", field="drop_down", value="Second")
    assert editor.draft.fields.get(name="drop_down").default == ""
