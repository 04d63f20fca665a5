import pytest

from tests.services.planning import mistakes, only


def form_with(option):
    return (
        f"attributes:\n  node:\n    widget: select\n    options: [std, [G, gpu, {option}]]\n"
        "  kit: {widget: select, options: [none, cuda]}\n"
        "  cores: {widget: number_field, value: 1, min: 1, max: 4}\nform: [node, kit, cores]\n"
    )


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("data-set-kit: cudaa", '"cuda"'),
        ("data-option-for-kit-cudda: false", '"cuda"'),
        ("data-hidden-kit: true", "data-hide-kit"),
        ("data-min-cores: 8", "both limits"),
    ],
)
def test_a_rule_that_cannot_apply_is_found(engine, option, words):
    plan = engine.plan({"form.yml": form_with(option)})
    assert words in only(plan.diagnostics, "rule-cannot-apply").fix


@pytest.mark.parametrize(
    "option",
    [
        "data-min-cores: 8, data-max-cores: 16",
        "data-set-kit: '', data-hide-kit: true",
        "data-option-for-kit-retired: false",
    ],
)
def test_a_rule_that_does_no_harm_draws_nothing(engine, option):
    assert mistakes(engine.plan({"form.yml": form_with(option)})) == []


@pytest.mark.parametrize(
    ("form", "cure"),
    [
        ("atributes: {}\n", "Write: attributes"),
        ("attributes:\n  a: {requried: true}\nform: [a]\n", "Write: required"),
        ("attributes:\n  a: {default: 2, spellcheck: false}\nform: [a]\n", "Write: value"),
        ("attributes:\n  a: {options: [x, y]}\nform: [a]\n", "widget: select"),
        ("a: {value: 2}\nform: [a]\n", "Indent it under `attributes`."),
        ("attributes:\n  a: {widget: select, options: [3.9, 3.10]}\nform: [a]\n", '"3.10"'),
        ("attributes:\n  a: {value: 01:30:00}\nform: [a]\n", '"01:30:00"'),
    ],
)
def test_a_key_that_is_ignored_or_a_value_that_changes_is_found(engine, form, cure):
    [found] = mistakes(engine.plan({"form.yml": form}))
    assert found.fix.endswith(cure)


def test_a_misspelt_built_in_field_suggests_the_near_one(engine):
    [found] = engine.check({"form.yml": "form: [bc_num_hour]\n"}).diagnostics
    assert found.fix == "Did you mean bc_num_hours?"


def test_a_field_that_only_shows_a_notice_need_not_affect_anything(engine):
    form = "attributes:\n  notice: {class: d-none, help: Be kind.}\nform: [notice]\n"
    assert engine.check({"form.yml": form}).diagnostics == []
