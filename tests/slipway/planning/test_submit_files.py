import pytest

from slipway.model.cluster import Cluster
from tests.services.planning import mistakes, only

GPU_FORM = "attributes:\n  gpu: {widget: check_box}\nform: [bc_num_hours, gpu]\n"
GPU_SUBMIT = """\
<%-
  # This leaves nothing in the rendered file.
-%>
script:
  native:
    - "--nodes=1"
<%- if gpu == "1" -%>
    - "--gres=gpu:1"
<%- end -%>
"""


def test_each_argument_names_the_line_and_field_that_made_it(engine):
    plan = engine.plan({"form.yml": GPU_FORM, "submit.yml.erb": GPU_SUBMIT}, {"gpu": "1"})

    origins = {word.text: word.origin for word in plan.words}
    assert (origins["--gres=gpu:1"].line, origins["--gres=gpu:1"].fields) == (8, ("gpu",))
    assert origins["--nodes=1"].fields == ()
    assert origins["01:00:00"].fields == ("bc_num_hours",)


@pytest.mark.parametrize("first", ['"--nodes=1"', "--nodes=1"])
def test_one_space_too_many_is_an_error_on_the_templates_own_line(engine, first):
    submit = GPU_SUBMIT.replace('- "--gres', ' - "--gres').replace('"--nodes=1"', first)
    plan = engine.plan({"form.yml": GPU_FORM, "submit.yml.erb": submit}, {"gpu": "1"})

    found = only(plan.diagnostics, "list-indentation")
    assert (found.severity, found.line, found.fix) == ("error", 8, "Indent it by 4 spaces.")


def test_files_saved_on_windows_give_the_same_command(engine):
    files = {"form.yml": GPU_FORM, "submit.yml.erb": GPU_SUBMIT}
    saved = {
        path.replace("yml", "YAML"): text.replace("\n", "\r\n").rstrip().encode("utf-8-sig")
        for path, text in files.items()
    }
    assert engine.plan(saved, {"gpu": "1"}).native == ["--nodes=1", "--gres=gpu:1"]


def test_a_file_that_is_not_utf_8_is_named_with_its_line(engine):
    plan = engine.plan({"form.yml": "form: []\ntitle: Cœurs\n".encode("cp1252")})
    assert only(plan.diagnostics, "not-utf-8").line == 2


def test_built_in_fields_keep_oods_spelling_and_order(engine):
    form = "form: [bc_account, bc_queue, bc_num_hours, bc_num_slots, bc_email_on_started]"
    values = {"bc_account": " phys ", "bc_num_hours": "30", "bc_num_slots": "3"}
    argv = " ".join(engine.plan({"form.yml": form}, values).command.argv)

    assert "-A phys -t 30:00:00" in argv
    assert "--export NONE -N 3" in argv
    assert " -p " not in argv


def test_a_built_in_field_set_to_null_is_hidden_and_still_submits_its_default(engine):
    plan = engine.plan({"form.yml": "attributes:\n  bc_num_slots: null\nform: [bc_num_slots]"})

    assert plan.native == ["-N", "1"]
    assert plan.form.is_one_click


@pytest.mark.parametrize(("file", "word"), [("submit.yml", "5400"), ("submit.yml.j2", "01:30:00")])
def test_an_unquoted_time_is_retyped_except_in_jinja(engine, file, word):
    plan = engine.plan({file: "script:\n  native: [-t, 01:30:00]\n"})

    assert plan.native == ["-t", word]
    assert bool(mistakes(plan)) == (word == "5400")


def test_resources_become_arguments_and_blanks_ask_for_nothing(engine):
    submit = "script:\n  resources: {memory: 1.5G, gpus: 0, gpu_type: a100, features: ''}\n"
    request = engine.plan({"submit.yml": submit}).request
    assert (request.memory_mb, request.gpus, request.features) == (1536, None, ())


def test_a_feature_cannot_start_another_request(engine):
    submit = "script:\n  resources: {features: 'fast:ncpus=99'}\n"
    assert only(engine.plan({"submit.yml": submit}).diagnostics, "resources").severity == "error"


def test_the_submit_file_chooses_the_cluster_unless_the_caller_does(engine):
    files = {"form.yml": "cluster: slurm\nform: [bc_num_slots]", "submit.yml": "cluster: pbspro"}

    assert engine.plan(files, cluster=None).native == ["-l", "select=1:ncpus=1"]
    assert engine.plan(files, cluster="slurm").native == ["-N", "1"]


def test_a_cluster_that_the_user_may_not_use_is_refused(engine):
    acls = [{"adapter": "group", "groups": ["not-ours"], "type": "allowlist"}]
    clusters = {
        "open": Cluster("open", {"job": {"adapter": "slurm"}}),
        "shut": Cluster("shut", {"job": {"adapter": "slurm"}, "acls": acls}),
    }
    plan = engine.at(clusters=clusters).plan(
        {"form.yml": "cluster: '*'"}, {"cluster": "shut"}, None
    )

    assert plan.form.clusters == ("open",)
    assert only(plan.diagnostics, "no-cluster").fix == "The clusters here are: open."


def test_a_sub_app_merges_over_the_form_and_the_submit_file(engine):
    files = {
        "form.yml": "attributes:\n  bc_num_hours: {value: 1, max: 8}\nform: [bc_num_hours]",
        "submit.yml": "script: {qos: normal, job_name: base}",
        "local/long.yml": "title: Long\nsubmit: more/a.yml\nattributes: {bc_num_hours: {value: 6}}",
        "local/more/a.yml": "script: {qos: long}",
    }
    plan = engine.plan(files, sub_app="long")

    assert (plan.form.title, plan.form.by_name["bc_num_hours"].max) == ("Long", 8)
    assert (plan.request.seconds, plan.request.qos) == (6 * 3600, "long")
    assert "base" in plan.command.argv


@pytest.mark.parametrize(
    "lines",
    [
        "  walltime: 1  # slipway: ignore ignored-key",
        "  # slipway: ignore ignored-key\n  walltime: 1",
    ],
)
def test_a_comment_switches_a_rule_off_for_one_line(engine, lines):
    plan = engine.plan({"submit.yml": f"script:\n{lines}\n  partition: a\n"})
    assert only(plan.diagnostics, "ignored-key").fix == "Write: queue_name"


def test_a_comment_cannot_switch_off_a_refusal(engine):
    form = "form: [bc_num_hours]  # slipway: ignore invalid-value"
    assert not engine.plan({"form.yml": form}, {"bc_num_hours": "0"}).launchable
