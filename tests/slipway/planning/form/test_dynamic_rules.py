from slipway.planning.form.changes import after_change
from tests.services.planning import app_of, mistakes, only

FORM = """\
attributes:
  node_type:
    widget: radio_button
    value: std
    options:
      - [Standard, std, data-max-cores: 28, data-hide-gpus: true, data-set-gpus: 0]
      - [GPU, gpu_big, data-max-cores: 12, data-max-cores-for-toolkit-none: 6,
         data-label-cores: Cores beside the GPUs, data-show-folder: true]
  cores: {widget: number_field, value: 20, min: 1}
  gpus: {widget: number_field, value: 1, min: 1, max: 2, required: true}
  toolkit:
    widget: select
    options:
      - [CUDA, cuda, data-exclusive-option-for-node-type-gpu-big: true, data-set-debug: 1]
      - [None, none]
  debug:
    widget: check_box
    html_options: {data: {hide_booking_when_un_checked: true}}
  booking: {value: test, required: true}
  folder: {widget: path_selector}
form: [node_type, cores, gpus, toolkit, debug, booking, folder]
"""


def plan_of(engine, **values):
    return engine.plan({"form.yml": FORM}, values)


def changed(engine, name, **values):
    app = app_of({"form.yml": FORM})
    return plan_of(engine, **after_change(app, values, name, engine.surroundings, cluster="slurm"))


def test_the_defaults_follow_the_rules(engine):
    plan = plan_of(engine, booking="")
    fields = plan.form.by_name

    assert (fields["gpus"].value, fields["toolkit"].value, fields["cores"].max) == ("0", "none", 28)
    assert {name for name in fields if fields[name].hidden} == {"gpus", "booking", "folder"}
    assert mistakes(plan) == []


def test_one_rule_triggers_the_next(engine):
    fields = plan_of(engine, node_type="gpu_big").form.by_name

    assert (fields["toolkit"].value, fields["debug"].value) == ("cuda", "1")
    assert (fields["cores"].value, fields["cores"].label) == ("12", "Cores beside the GPUs")
    assert not any(field.hidden for field in fields.values())


def test_a_limit_can_depend_on_two_fields(engine):
    plan = plan_of(engine, node_type="gpu_big", toolkit="none", cores="7")
    assert "at most 6" in only(plan.diagnostics, "invalid-value").message


def test_an_option_that_the_rules_took_away_is_refused(engine):
    assert only(plan_of(engine, toolkit="cuda").diagnostics, "invalid-value").field == "toolkit"


def test_hiding_a_field_is_no_way_around_its_limit(engine):
    assert plan_of(engine, gpus="0").launchable
    assert not plan_of(engine, gpus="99").launchable


def test_a_change_sets_clamps_and_replaces_what_depends_on_it(engine):
    plan = changed(engine, "node_type", node_type="std", gpus="2", cores="40", toolkit="cuda")

    assert [plan.form.context[name] for name in ("gpus", "cores", "toolkit")] == ["0", "28", "none"]
    assert plan.launchable


def test_a_change_leaves_the_users_own_mistake_for_them_to_see(engine):
    assert changed(engine, "cores", node_type="std", cores="40").form.context["cores"] == "40"


def test_an_alias_stands_for_a_value_that_no_attribute_name_can_hold(engine):
    form = """\
attributes:
  bc_account: {value: 'π@lab'}
  tier:
    widget: select
    options: [[high, high, data-alias-lab: 'π@lab', data-option-for-bc-account-lab: false], low]
form: [bc_account, tier]
"""
    assert engine.plan({"form.yml": form}).form.context["tier"] == "low"
    assert engine.plan({"form.yml": form}, {"bc_account": "x"}).form.context["tier"] == "high"


def test_rules_that_undo_each_other_come_to_an_end(engine):
    form = """\
attributes:
  a: {widget: select, options: [[x, x, data-set-b: y], [y, y, data-set-b: x]]}
  b: {widget: select, options: [[x, x, data-set-a: x], [y, y, data-set-a: y]]}
form: [a, b]
"""
    assert engine.plan({"form.yml": form}).launchable
