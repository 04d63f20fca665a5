import shlex

import pytest

from slipway.model.cluster import Cluster
from slipway.model.job import Resources
from slipway.schedulers.lsf.scheduler import Lsf
from slipway.schedulers.matching.summary import sentence
from tests.services.jobs import job_with
from tests.services.planning import mistakes, only


def made(*native, settings=None, **keys):
    return Lsf(Cluster("lsf", {"slipway": settings})).submission(job_with(*native, **keys), None)


def hardware(submission):
    return " ".join(submission.command.argv[3:-1])


def test_every_key_is_spelt_and_ordered_as_in_open_ondemand():
    submission = made(
        "-x",
        accounting_id="phys42",
        workdir="/w",
        job_name="desk",
        job_array_request="1-4",
        queue_name="normal",
        reservation_id="r1",
        priority=5,
        submit_as_hold=True,
        rerunnable=False,
        wall_time=7200,
        shell_path="/bin/bash",
        cores=4,
        copy_environment=False,
        input_path="/i",
        output_path="/o",
        error_path="/e",
        email_on_started=True,
        email_on_terminated=True,
        email=("a@example.org",),
        gpus_per_node=1,
    )
    assert " ".join(submission.command.argv) == (
        "bsub -P phys42 -cwd /w -J desk[1-4] -q normal -U r1 -sp 5 -H -rn -W 120 -L /bin/bash "
        "-n 4 -env none -i /i -o /o -e /e -B -N -u a@example.org -gpu num=1 -x "
        "/sessions/abc/job_script_content.sh"
    )
    assert submission.diagnostics == ()


def test_the_scripts_arguments_stay_text_in_the_shell_that_lsf_starts():
    args = ("a b", "$(id); x", "it's")
    command = made(args=args, folder="/my sessions/abc").command
    assert shlex.split(command.argv[-1]) == ["/my sessions/abc/job_script_content.sh", *args]


@pytest.mark.parametrize(("copy", "passed"), [(True, "all,A"), (False, "A")])
def test_variables_go_through_the_environment_and_no_login_drops_them(copy, passed):
    keys = {"job_environment": {"A": "x,y"}, "shell_path": "/bin/bash", "copy_environment": copy}
    command = made(**keys).command
    assert (command.argv[1:3], command.environment) == (("-env", passed), {"A": "x,y"})


def test_the_cluster_file_says_where_lsf_is():
    keys = {"bindir": "/b", "libdir": "/l", "envdir": "/e", "serverdir": "/s", "cluster": "east"}
    command = Lsf(Cluster("lsf", {"job": keys})).submission(job_with(), None).command
    assert command.argv[:3] == ("/b/bsub", "-m", "east")
    assert command.environment == {
        "LSF_BINDIR": "/b",
        "LSF_LIBDIR": "/l",
        "LSF_ENVDIR": "/e",
        "LSF_SERVERDIR": "/s",
    }


def test_built_in_fields_reach_the_command(engine):
    form = {"form.yml": "form: [bc_queue, bc_num_hours, bc_num_slots]"}
    values = {"bc_queue": "normal", "bc_num_hours": "2", "bc_num_slots": "4"}
    plan = engine.plan(form, values, cluster="lsf")
    assert (sentence(plan.request), mistakes(plan)) == ("4 cores for 2 hours on normal", [])


def test_what_lsf_cannot_express_is_reported(engine):
    for script in ("qos: high", "shell_path: /bin/sh, job_environment: {A: b}"):
        plan = engine.plan({"submit.yml": f"script: {{{script}}}"}, cluster="lsf")
        assert only(plan.diagnostics, "unsupported-key").line == 1


@pytest.mark.parametrize(
    ("resources", "settings", "arguments", "summary"),
    [
        (
            Resources(1, 4, 8192, 1, "TeslaV100", ("ib", "model=Gold")),
            {},
            "-n 4 -R span[hosts=1] -R rusage[mem=8GB] -M 8GB -gpu num=1:gmodel=TeslaV100 "
            "-R select[ib && model==Gold]",
            "1 node, 4 cores, 8 GB of memory, 1 TeslaV100 GPU with ib and model==Gold",
        ),
        (
            Resources(2, 8, 4096, 2),
            {"memory_per_core": True},
            "-n 16 -R span[ptile=8] -R rusage[mem=512MB] -M 512MB -gpu num=2",
            "2 nodes, 16 cores, 8 GB of memory, 4 GPUs",
        ),
    ],
)
def test_resources_become_lsfs_own_arguments(resources, settings, arguments, summary):
    submission = made(resources=resources, settings=settings)
    assert (hardware(submission), sentence(submission.request)) == (arguments, summary)
    assert submission.diagnostics == ()


def test_native_wins_over_resources_and_each_conflict_is_reported():
    native = ("-n", "8", "-R", "span[ptile=2] rusage[mem=1GB]", "-gpu", "num=2")
    submission = made(*native, resources=Resources(1, 4, 8192, 1))
    assert hardware(submission) == " ".join(native)
    assert [(each.rule, each.line) for each in submission.diagnostics] == [
        ("resources-conflict", line) for line in (2, 4, 4, 6)
    ]


@pytest.mark.parametrize(
    ("native", "settings", "summary"),
    [
        (
            ["-n4", "-W1:30", "-M4000", "-qa"],
            {},
            "4 cores, 3.9 GB of memory for 1 hour 30 minutes on a",
        ),
        (["-M", "4"], {"memory_unit": "GB"}, "4 GB of memory"),
        (["-n", "2,8", "-R", "rusage[mem=1G/task]"], {}, "2 cores, 2 GB of memory"),
        (["-n", "2", "-gpu", "num=2/task:mode=shared"], {}, "2 cores, 4 GPUs"),
        (["-gpu", "-", "-Rib && (avx || !old)"], {}, "1 GPU with ib and avx or !old"),
        (["-R", "select[mem>4000] rusage[ngpus_physical=2.00]"], {}, "2 GPUs"),
    ],
)
def test_native_is_read_into_values(native, settings, summary):
    submission = made(*native, settings=settings)
    assert (sentence(submission.request), submission.diagnostics) == (summary, ())


@pytest.mark.parametrize(
    ("native", "rule", "severity", "cure"),
    [
        (["-W", "02:00:00"], "bad-value", "error", "Write 2:00."),
        (["-n", "2.0"], "bad-value", "error", "whole number"),
        (["-n", ""], "empty-argument", "error", "Give it a value"),
        (["-M", "4"], "bad-value", "warning", "4GB"),
        (["-R", "rusage[mem=]"], "bad-value", "error", "4GB"),
        (["-R", "span[hosts=1"], "bad-value", "error", "brackets"),
        (["-R", "span[hosts=2]"], "bad-value", "warning", "ptile"),
        (["-R", "rusge[mem=4GB]"], "bad-value", "warning", "Write rusage."),
        (["-R", "span[hosts=1]", "-Rspan[ptile=2]"], "exclusive-options", "warning", "only one"),
        (["-gpu", "2"], "bad-value", "error", "num=2"),
        (["-gpu", "num=1:model=K80"], "bad-value", "warning", "gmodel"),
        (["-R", "“span[hosts=1]”"], "pasted-punctuation", "error", "Write: span[hosts=1]"),
        (["–n", "4"], "pasted-punctuation", "error", "Write: -n"),
        (["-gpu num=1"], "two-in-one-item", "error", '"-gpu", "num=1"'),
        (["-Is"], "job-not-followed", "warning", "Remove"),
    ],
)
def test_a_mistake_is_explained_once_with_its_cure(native, rule, severity, cure):
    [found] = made(*native).diagnostics
    assert (found.rule, found.severity, found.file) == (rule, severity, "submit.yml")
    assert cure in found.fix


def test_a_wrong_memory_unit_is_named():
    [found] = made(settings={"memory_unit": "pages"}).diagnostics
    assert "v2.slipway.memory_unit" in found.message
