"""Which parts of a command `slipway diff` and examples.yml look at."""

import pytest
import yaml

from slipway.checks.comparison import compare
from slipway.checks.examples import read_examples, with_example
from slipway.checks.plan_arguments import app_arguments
from slipway.model.limits import Limits
from slipway.planning import make_plan
from tests.services.planning import app_of, app_with, only

NAMING = ("slurm", "pbspro", "torque", "htcondor", "sge", "lsf")


def job(keys):
    return {"submit.yml": f"script: {{{keys}}}"}


def changes(engine, old, new, cluster="slurm"):
    return compare(app_of(job(old)), app_of(job(new)), engine.surroundings, cluster).lines


@pytest.mark.parametrize("cluster", NAMING)
@pytest.mark.parametrize("keys", ["", "job_array_request: 1-4"])
def test_the_name_of_the_app_is_in_no_argument(engine, cluster, keys):
    apps = (app_with({"form.yml": ""} | job(keys), name) for name in ("one", "the other"))
    plans = [make_plan(app, {}, engine.surroundings, cluster=cluster) for app in apps]
    assert app_arguments(plans[0]) == app_arguments(plans[1])
    assert not any(each.startswith("#") for each in app_arguments(plans[0]))


@pytest.mark.parametrize("cluster", NAMING)
@pytest.mark.parametrize("key", ["accounting_id", "job_name"])
def test_an_apps_own_text_counts_although_it_looks_like_the_default_name(engine, cluster, key):
    arguments = app_arguments(engine.plan(job(f"{key}: slipway-example"), cluster=cluster))
    assert sum("slipway-example" in each for each in arguments) == 1


def test_a_queue_that_is_named_like_a_job_is_compared(engine):
    assert changes(engine, "queue_name: slipway-test", "queue_name: slipway-big") == [
        "always: changes -p slipway-test to -p slipway-big"
    ]


def test_the_range_of_an_lsf_array_counts_without_the_default_name(engine):
    assert changes(engine, "job_array_request: 1-4", "job_array_request: 1-8", "lsf") == [
        "always: changes -J 'slipway-APP[1-4]' to -J 'slipway-APP[1-8]'"
    ]


@pytest.mark.parametrize("cluster", ["slurm", "torque", "htcondor", "sge", "lsf", "local"])
def test_the_scripts_arguments_are_compared(engine, cluster):
    [line] = changes(engine, "args: [small]", "args: [large]", cluster)
    assert "small" in line
    assert "large" in line


@pytest.mark.parametrize("cluster", [*NAMING, "local"])
def test_the_values_of_variables_are_compared(engine, cluster):
    old, new = (f"job_environment: {{SIZE: '{size}, please'}}" for size in ("small", "large"))
    [line] = changes(engine, old, new, cluster)
    assert "large, please" in line


def test_a_path_in_the_sessions_folder_is_compared(engine):
    old, new = (
        app_of({"submit.yml.erb": f"script:\n  error_path: <%= staged_root %>/{name}\n"})
        for name in "ab"
    )
    assert compare(old, new, engine.surroundings, "slurm").lines == [
        "always: changes -e SESSION_FOLDER/a to -e SESSION_FOLDER/b"
    ]


def test_an_example_keeps_its_grouping_of_options(engine):
    plan = engine.plan(job("native: [-pe, smp, '4'], args: [a]"), cluster="sge")
    assert app_arguments(plan) == ["-S /bin/bash", "-j y", "-pe smp 4"]


def test_the_line_that_keeps_htcondors_log_is_no_argument_unless_the_app_writes_it(engine):
    key = "erase_output_and_error_on_restart"
    plan = engine.plan({}, cluster="htcondor")
    assert f"{key} = false" in plan.command.stdin
    assert key not in str(app_arguments(plan))
    assert changes(engine, "", f"native: {{{key}: 'true'}}", "htcondor") == [
        f"always: adds {key} = true"
    ]


def test_an_example_notices_a_change_to_such_a_queue(engine):
    saved = with_example("", "test", engine.plan(job("queue_name: slipway-test")))
    report = engine.check(job("queue_name: slipway-big") | {"examples.yml": saved})
    assert only(report.diagnostics, "example-differs").severity == "error"


def test_an_example_that_was_saved_without_such_a_queue_fails_the_check(engine):
    saved = yaml.safe_dump({"examples": [{"arguments": ["--export NONE", "--parsable"]}]})
    report = engine.check(job("queue_name: slipway-test") | {"examples.yml": saved})
    assert "adds -p slipway-test" in only(report.diagnostics, "example-differs").message
    assert report.status == "has-errors"


@pytest.mark.parametrize("text", ["\n", "# None yet.\n", "examples: []\n", "examples: [ ] # a\n"])
def test_the_first_example_can_be_added_to_a_file_that_has_none(engine, text):
    app = app_of({"examples.yml": with_example(text, "first", engine.plan({}))})
    assert [each.get("name").text for each in read_examples(app, Limits())] == ["first"]
