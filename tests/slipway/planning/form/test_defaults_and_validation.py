import pytest

from slipway.model.limits import Limits
from tests.services.planning import mistakes, only


def plan_of(engine, field, *value):
    form = f"attributes:\n  Field: {field}\nform: [Field]\n"
    return engine.plan({"form.yml": form}, {"field": value[0]} if value else {})


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("{widget: select, options: [[A, a], [B, b]]}", "a"),
        ("{widget: select, options: [[A, a], [B, b]], value: b}", "b"),
        ("{widget: select, options: [a, b], exclude_options: [a]}", "b"),
        ("{widget: select, options: [a], include_blank: Any}", ""),
        ("{widget: radio_button, options: [[A, 1], [B, 2]], checked: 2}", "2"),
        ("{widget: check_box}", "0"),
        ("{widget: check_box, value: 1}", "1"),
        ("{widget: check_box, checked_value: 'y', unchecked_value: 'n'}", "n"),
        ("{widget: range_field, min: 0, max: 10}", "5"),
        ("3.10", "3.1"),
        ("[a, 1]", '["a", 1]'),
    ],
)
def test_an_untouched_field_has_the_value_that_a_browser_would_post(engine, field, value):
    plan = plan_of(engine, field)

    assert plan.form.context["field"] == value
    assert plan.launchable


@pytest.mark.parametrize(
    ("field", "value", "words"),
    [
        ("{widget: number_field, max: 28}", "29", "at most 28"),
        ("{widget: number_field, min: 1}", "0", "at least 1"),
        ("{widget: number_field}", "many", "must be a number"),
        ("{widget: number_field, max: 28}", "100e-1", "must be a number"),
        ("{widget: number_field}", "٣", "must be a number"),
        ("{widget: number_field}", "2.5", "whole number"),
        ("{widget: number_field, min: 2, step: 2}", "5", "steps of 2"),
        ("{required: true}", "  ", "is required"),
        ("{widget: select, options: [[Urgent, high]]}", "Urgent", 'Did you mean "high"?'),
        ("{widget: select, options: [a]}", "", "has no option"),
        ("{widget: radio_button, options: [a]}", "b", "has no option"),
        ("{widget: check_box}", "maybe", '"1" for ticked'),
        ("{widget: date_field}", "2030-02-30", "must be a date"),
        ("{widget: email_field}", "nobody", "email address"),
        ("{widget: resolution_field}", "big", "1920x1080"),
        ("{pattern: '[a-z]+'}", "abc1", "[a-z]+"),
        ("{pattern: '(a|aa)+b'}", "a" * 200, "not in the form"),
        ("{maxlength: 3}", "abcd", "at most 3"),
        ("{}", "a\0b", "NUL"),
    ],
)
def test_an_invalid_value_is_refused_and_the_job_is_still_shown(engine, field, value, words):
    plan = plan_of(engine, field, value)

    found = only(plan.diagnostics, "invalid-value")
    assert (found.severity, found.field) == ("error", "field")
    assert words in f"{found.message} {found.fix}"
    assert plan.command


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("{widget: number_field, min: 0.1, step: 0.1}", "0.3"),
        ("{widget: number_field, step: any}", "2.57"),
        ("{widget: number_field, min: 1}", ""),
        ("{widget: check_box}", True),
        ("{widget: select, options: [a, b], html_options: {multiple: true}}", ["a", "b"]),
    ],
)
def test_a_valid_value_draws_no_complaint(engine, field, value):
    assert mistakes(plan_of(engine, field, value)) == []


def test_a_fixed_value_is_never_taken_from_the_user(engine):
    plan = plan_of(engine, "matlab", "other")

    assert plan.form.context["field"] == "matlab"
    assert "fixed" in only(plan.diagnostics, "unused-value").message


def test_a_misspelt_name_suggests_the_field(engine):
    plan = engine.plan({"form.yml": "form: [bc_queue]"}, {"bc_que": "debug"})
    assert only(plan.diagnostics, "unused-value").fix == "Did you mean bc_queue?"


@pytest.mark.parametrize(
    ("limit", "form", "values"),
    [
        ("value_bytes", "form: [a]", {"a": "é" * 3}),
        ("form_fields", "form: [a, b, c, [d, e, f]]", {}),
        (
            "field_options",
            "attributes: {a: {widget: select, options: [1,2,3,4,5,6]}}\nform: [a]",
            {},
        ),
        ("template_bytes", "form: [a]", {}),
    ],
)
def test_input_past_a_limit_names_the_setting(engine, limit, form, values):
    plan = engine.at(limits=Limits(**{limit: 5})).plan({"form.yml": form}, values)
    assert f"SLIPWAY_LIMIT_{limit.upper()}" in only(plan.diagnostics, "limit").fix


def test_templates_get_text_in_erb_and_typed_values_in_jinja(engine):
    form = "attributes:\n  gpu: {widget: check_box}\nform: [gpu, bc_num_hours]"

    def given(file):
        return [
            (each.shown, each.type) for each in engine.plan({"form.yml": form, file: ""}).given[1:]
        ]

    assert given("submit.yml.erb") == [('"0"', "String"), ('"1"', "String")]
    assert given("submit.yml.j2") == [("false", "true or false"), ("1", "number")]
