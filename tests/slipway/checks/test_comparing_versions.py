from slipway.checks.comparison import compare
from tests.services.planning import app_of

FORM = (
    "attributes:\n  gpu: {widget: check_box}\n  bc_num_hours: {max: 8}\nform: [gpu, bc_num_hours]"
)
OLD = {"form.yml": FORM, "submit.yml.j2": "script:\n  native:\n    - --mem=4G\n"}


def lines(engine, **changed):
    new = OLD | {path.replace("_", "."): text for path, text in changed.items()}
    return compare(app_of(OLD), app_of(new), engine.surroundings, "slurm").lines


def test_a_change_is_told_with_the_values_that_bring_it(engine):
    submit = OLD["submit.yml.j2"] + "{% if gpu %}\n    - --gres\n    - gpu:1\n{% endif %}\n"
    assert lines(engine, submit_yml_j2=submit) == [
        "with gpu ticked: adds --gres gpu:1",
        "otherwise the same",
    ]


def test_changes_that_always_show_are_grouped(engine):
    changed = {"submit_yml_j2": "script: {native: [--mem=8G]}", "template/a_sh": "true"}
    assert lines(engine, **changed) == ["always: changes --mem=4G to --mem=8G; adds the file a.sh"]


def test_values_that_a_new_limit_refuses_are_a_change(engine):
    first, _ = lines(engine, form_yml=FORM.replace("max: 8", "max: 4"))
    assert first.startswith("with bc_num_hours = 8: is now refused")


def test_a_comment_changes_nothing(engine):
    assert lines(engine, form_yml=f"# Tidied.\n{FORM}") == ["nothing changes for jobs"]
