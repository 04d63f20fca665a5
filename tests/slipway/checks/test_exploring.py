import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slipway.checks.examples import with_example
from slipway.checks.exploring.pairs import covering_pairs
from slipway.model.limits import Limits
from tests.services.planning import only


def boxes(count):
    names = [f"box{n}" for n in range(count)]
    fields = "".join(f"  {name}: {{widget: check_box, display: true}}\n" for name in names)
    return f"attributes:\n{fields}form: [{', '.join(names)}]\n"


def broken_if(condition):
    branch = f'<%- if {condition} -%>\n    - "--gres gpu:1"\n<%- end -%>\n'
    return f"script:\n  native:\n    - --nice\n{branch}"


@given(st.lists(st.integers(1, 5), min_size=2, max_size=8))
def test_every_pair_of_values_is_covered(sizes):
    choices = {f"f{n}": range(size) for n, size in enumerate(sizes)}
    rows = list(covering_pairs(choices, dict))

    for a, b in itertools.combinations(choices, 2):
        assert {(row[a], row[b]) for row in rows} == set(itertools.product(choices[a], choices[b]))


def test_a_small_form_is_explored_fully_and_a_finding_comes_with_its_fewest_values(engine):
    submit = broken_if('box0 == "1" && box2 == "1" && box3 == "1"')
    report = engine.check({"form.yml": boxes(5), "submit.yml.erb": submit})

    [found] = report.found
    assert (report.explored, report.coverage) == (32, "all")
    assert found.values == {"box0": "1", "box2": "1", "box3": "1"}


def test_a_large_form_gets_every_pair(engine):
    submit = broken_if('box7 == "1" && box59 == "1"')
    report = engine.check({"form.yml": boxes(60), "submit.yml.erb": submit})

    assert report.coverage == "pairs"
    assert report.explored < 40
    assert [found.values for found in report.found] == [{"box7": "1", "box59": "1"}]


def test_combinations_that_the_rules_forbid_are_skipped(engine):
    form = """\
attributes:
  kind: {widget: select, options: [[cpu, cpu, data-max-bc-num-hours: 4], gpu]}
  toolkit: {widget: select, options: [none, [cuda, cuda, data-option-for-kind-cpu: false]]}
  bc_num_hours: {max: 48}
form: [kind, toolkit, bc_num_hours]
"""
    submit = broken_if('kind == "cpu" && (toolkit == "cuda" || bc_num_hours.to_i > 4)')
    report = engine.check({"form.yml": form, "submit.yml.erb": submit})
    assert [found.rule for found in report.diagnostics] == ["unreached-branch"]


def test_an_optional_field_is_tried_blank(engine):
    form = "attributes:\n  ram: {widget: number_field, value: 4, min: 1}\nform: [ram]"
    submit = 'script:\n  native: ["--mem=<%= ram %>G"]\n'

    [found] = engine.check({"form.yml": form, "submit.yml.erb": submit}).found
    assert found.values == {"ram": ""}
    assert "Make ram required" in found.diagnostic.fix


def test_made_up_text_finds_the_apps_mistakes_and_none_of_its_own(engine):
    files = {"form.yml": "attributes:\n  ram: {required: true}\nform: [ram]"}
    sound = 'script:\n  native: ["--mem=<%= ram %>"]\n'
    optional = {"form.yml": "form: [ram]", "submit.yml.erb": broken_if("ram.present?")}

    assert engine.check(files | {"submit.yml.erb": sound}).found == ()
    assert engine.check(optional).status == "has-errors"


def test_each_cluster_of_the_app_is_tried(engine):
    files = {
        "form.yml": "cluster: [torque, slurm]",
        "submit.yml": "script: {native: {resources: {nodes: 1}}}",
    }
    assert [found.values for found in engine.check(files, None).found] == [{"cluster": "slurm"}]


def test_it_says_so_when_it_stops_at_its_time_limit(engine):
    report = engine.at(limits=Limits(check_seconds=0)).check({"form.yml": boxes(5)})
    assert (report.coverage, report.as_json()["complete"]) == ("some", False)


def test_a_saved_example_holds_until_the_arguments_change(engine):
    files = {"form.yml": "form: [bc_num_hours]", "submit.yml": "script: {qos: long}"}
    saved = with_example("", "short", engine.plan(files))
    files["examples.yml"] = with_example(saved, "long", engine.plan(files, {"bc_num_hours": "9"}))
    assert engine.check(files).found == ()

    files["examples.yml"] = files["examples.yml"].replace("09:00", "08:00")
    message = only(engine.check(files).diagnostics, "example-differs").message
    assert message == 'The example "long" lacks -t 08:00:00 and adds -t 09:00:00.'


def test_fields_that_meet_in_one_condition_get_every_combination_in_a_large_form(engine):
    wanted = {f"box{n}": "1" for n in (3, 11, 19, 27, 35, 43)}
    submit = broken_if(" && ".join(f'{name} == "1"' for name in wanted))
    report = engine.check({"form.yml": boxes(60), "submit.yml.erb": submit})
    assert [found.values for found in report.found] == [wanted]


@pytest.mark.parametrize("field", ['{required: true, pattern: "p[0-9]{4}"}', "{widget: select}"])
def test_a_field_that_no_made_up_text_fits_is_not_taken_for_blank(engine, field):
    form = f"attributes:\n  size: {field}\nform: [size]\n"
    submit = 'script:\n  native: ["--mem=<%= size %>"]\n'
    assert engine.check({"form.yml": form, "submit.yml.erb": submit}).diagnostics == []


def test_a_refusal_counts_unless_it_is_about_made_up_text(engine):
    def rules(condition):
        submit = f'<% raise "No licence." if {condition} %>script: {{qos: "<%= name %>"}}'
        form = "attributes:\n  name: {required: true}\nform: [name]\n"
        report = engine.check({"form.yml": form, "submit.yml.erb": submit})
        return [found.rule for found in report.diagnostics]

    assert rules('CurrentUser.group_names.exclude?("licensed")') == ["template-raised"]
    assert rules('!name.start_with?("lab-")') == []


def test_a_number_with_a_fractional_step_is_tried_at_its_max(engine):
    form = "attributes:\n  share: {widget: number_field, min: 0, max: 1, step: 0.1}\nform: [share]"
    report = engine.check({"form.yml": form, "submit.yml.erb": broken_if("share.to_f > 0.95")})
    assert [float(found.values["share"]) for found in report.found] == [1]


def test_findings_on_one_line_come_in_the_same_order_in_every_run(engine):
    names = ["one", "two", "three", "four", "five", "six"]
    report = engine.check({"form.yml": f"form: [{', '.join(names)}]"})
    assert [found.message.split()[2].rstrip(",") for found in report.diagnostics] == names
