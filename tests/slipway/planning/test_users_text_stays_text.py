import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st

from tests.services.planning import only

FORM = "attributes:\n  note: {value: run}\nform: [note]\n"
AWKWARD = st.text(
    st.sampled_from([*" \n\t\"'\\#:,-[]{}&*!|>%@`~a1ë", "\x85", "\u2028", "\ue000", "😀"]),
    min_size=1,
    max_size=12,
).filter(str.strip)


def plan_with(engine, file, item, note):
    submit = f"script:\n  native:\n    - first\n    - {item}\n    - last\n"
    return engine.plan({"form.yml": FORM, file: submit}, {"note": note})


@pytest.mark.parametrize(
    "item",
    ["{{ note }}", '"{{ note }}"', "'{{ note }}'", "{{ note | tojson }}", "|-\n      {{ note }}"],
)
@given(note=AWKWARD)
@example(note="no")
@example(note="01:30:00")
def test_jinja_keeps_any_text_in_its_scalar_and_shows_yaml_that_says_so(engine, item, note):
    plan = plan_with(engine, "submit.yml.j2", item, note)

    assert plan.native == ["first", note, "last"]
    assert yaml.safe_load(plan.submit_yaml)["script"]["native"] == plan.native


def test_jinja_keeps_text_inside_a_comment(engine):
    submit = "script:\n  native: [--nice]  # {{ note }}\n"
    plan = engine.plan({"form.yml": FORM, "submit.yml.j2": submit}, {"note": "a\n  qos: high"})

    assert "--qos" not in plan.command.argv
    assert yaml.safe_load(plan.submit_yaml) == {"script": {"native": ["--nice"]}}


@pytest.mark.parametrize(
    "item", ["<%= note %>", '"<%= note %>"', "'<%= note %>'", '"<%= note.downcase %>"']
)
@given(note=AWKWARD)
@example(note='a"\n    - "--exclusive')
@example(note="01:30:00")
@example(note="null")
def test_erb_passes_text_on_unchanged_or_refuses_it_by_name(engine, item, note):
    plan = plan_with(engine, "submit.yml.erb", item, note)

    if not any(found.field == "note" and found.severity == "error" for found in plan.diagnostics):
        assert [word.strip() for word in plan.native] == ["first", note.strip(), "last"]


@given(note=AWKWARD.filter(lambda text: "\x85" not in text))
def test_erb_that_quotes_with_to_json_takes_any_text(engine, note):
    plan = plan_with(engine, "submit.yml.erb", "<%= note.to_json %>", note)
    assert plan.native == ["first", note, "last"]


def test_erb_may_split_text_into_arguments(engine):
    submit = 'script:\n  native: [<%= note.split(",").map(&:to_json).join(", ") %>]\n'
    plan = engine.plan(
        {"form.yml": FORM, "submit.yml.erb": submit}, {"note": "--nice,--gres=gpu:1"}
    )

    assert plan.native == ["--nice", "--gres=gpu:1"]
    assert plan.launchable


def test_a_refusal_shows_the_line_and_never_the_password(engine):
    form = "attributes:\n  key: {widget: password_field}\nform: [key]\n"
    submit = 'script:\n  job_name: "<%= key %>"\n'
    plan = engine.plan({"form.yml": form, "submit.yml.erb": submit}, {"key": 'se"cret'})

    found = only(plan.diagnostics, "text-changed")
    assert (found.line, found.field) == (2, "key")
    assert '"' not in found.message
    assert not plan.launchable


NESTED = {
    "form.yml": "form: [note]\n",
    "part.erb": 'script:\n  native:\n    - --comment\n    - "<%= note %>"\n',
    "submit.yml.erb": '<%= ERB.new(File.read("#{__dir__}/part.erb")).result(binding) %>',
}


@pytest.mark.parametrize("text", ['a"\n    - "--exclusive', 'a"\n  qos: "high', 'a", "b', r"a\tb"])
def test_text_cannot_leave_its_scalar_through_a_nested_template(engine, text):
    plan = engine.plan(NESTED, {"note": text})

    assert not plan.launchable
    assert [(found.rule, found.field) for found in plan.diagnostics] == [("text-changed", "note")]


def test_harmless_text_passes_through_a_nested_template(engine):
    assert engine.plan(NESTED, {"note": "it's: #1"}).native == ["--comment", "it's: #1"]


def test_a_default_is_the_authors_own_yaml_until_the_user_changes_it(engine):
    files = {
        "form.yml": "attributes:\n  extra: {value: '-N, 1'}\nform: [extra]\n",
        "submit.yml.erb": "script:\n  native: [<%= extra %>]\n",
    }
    assert engine.plan(files, {"extra": "-N, 1"}).native == ["-N", "1"]
    assert only(engine.plan(files, {"extra": "-N, 2"}).diagnostics, "text-changed")
