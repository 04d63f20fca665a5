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


def test_a_changed_default_is_told_as_the_untouched_form(engine):
    assert lines(engine, form_yml=FORM.replace("max: 8", "max: 8, value: 4")) == [
        "with an untouched form (bc_num_hours now starts as 4, not as 1): "
        "changes -t 01:00:00 to -t 04:00:00",
        "otherwise the same",
    ]


def test_the_untouched_form_leads_even_where_other_values_show_more(engine):
    submit = "script:\n  native: [--mem=4G{% if not gpu %}, --nice{% endif %}]\n"
    assert lines(engine, submit_yml_j2=submit)[:2] == [
        "with an untouched form: adds --nice",
        "with gpu unticked: adds --nice",
    ]


def gpu_app(ticked=0, count=1, more=""):
    form = f"""form: [gpu, gpus, project]
attributes:
  gpu: {{widget: check_box, value: {ticked}}}
  gpus: {{widget: number_field, value: {count}, min: 1, max: 4}}
  project: {{{more}}}
"""
    submit = "script:\n  resources:\n    gpus: {{ gpus if gpu else 0 }}\n"
    return app_of({"form.yml": form, "submit.yml.j2": submit})


def test_a_box_that_now_starts_ticked_is_one_difference(engine):
    found = compare(gpu_app(), gpu_app(ticked=1), engine.surroundings, "slurm").as_json()
    assert found["differences"] == [
        {
            "when": {},
            "condition": "with an untouched form (gpu now starts ticked, not unticked)",
            "changes": ("adds --gres gpu:1",),
        }
    ]


def test_a_default_behind_a_box_is_told_with_that_box(engine):
    assert compare(gpu_app(), gpu_app(count=2), engine.surroundings, "slurm").lines[0] == (
        "with gpu ticked and the rest untouched (gpus now starts as 2, not as 1): "
        "changes --gres gpu:1 to --gres gpu:2"
    )


def test_a_required_field_does_not_hide_a_changed_default(engine):
    old, new = (gpu_app(ticked, more="required: true") for ticked in (0, 1))
    first = compare(old, new, engine.surroundings, "slurm").lines[0]
    assert first.startswith("with an untouched form, but for what is required (gpu now starts")
