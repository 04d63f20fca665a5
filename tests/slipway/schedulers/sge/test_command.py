import pytest

from slipway.model.cluster import Cluster
from slipway.model.command import CommandError, NoAnswer, Result
from slipway.model.job import Resources
from slipway.schedulers.matching.summary import sentence
from slipway.schedulers.sge.scheduler import GridEngine
from tests.services.jobs import job_with
from tests.services.planning import mistakes

SGE = GridEngine(Cluster("grid"))


def made(*native, settings=None, **keys):
    scheduler = GridEngine(Cluster("grid", {"slipway": settings}))
    return scheduler.submission(job_with(*native, **keys), None)


def hardware(submission):
    return str(submission.command).partition(" -j y ")[2].partition("-terse")[0].strip()


def test_every_key_is_spelt_and_ordered_as_in_open_ondemand():
    submission = made(
        *("-R", "y"),
        submit_as_hold=True,
        rerunnable=True,
        job_environment={"A": "1 2", "B": "x,y"},
        copy_environment=True,
        workdir="/w",
        email=("a@example.org",),
        email_on_started=True,
        email_on_terminated=True,
        job_name="desk",
        error_path="/e",
        output_path="/o",
        reservation_id="7",
        queue_name="all.q",
        priority=-5,
        wall_time=90_000,
        accounting_id="phys42",
        job_array_request="1-4",
        input_path="/i",
        shell_path="/bin/sh",
        args=("one",),
    )
    assert str(submission.command) == (
        "qsub -h -r yes -v 'A=1 2' -v B -V -wd /w -M a@example.org -m bea -N desk -e /e -o /o "
        "-ar 7 -q all.q -p -5 -l h_rt=25:00:00 -P phys42 -t 1-4 -i /i -S /bin/sh -R y "
        "-terse /sessions/abc/job_script_content.sh one"
    )
    assert (submission.command.environment, submission.diagnostics) == ({"B": "x,y"}, ())


def test_the_cluster_file_says_where_grid_engine_is():
    cluster = Cluster("grid", {"job": {"bin": "/opt/sge/bin", "sge_root": "/opt/sge"}})
    command = GridEngine(cluster).submission(job_with(), None).command
    assert (command.argv[0], command.environment) == ("/opt/sge/bin/qsub", {"SGE_ROOT": "/opt/sge"})


def test_built_in_fields_reach_the_command(engine):
    form = {"form.yml": "form: [bc_account, bc_queue, bc_num_hours, bc_num_slots]"}
    values = {"bc_account": "phys42", "bc_queue": "all.q", "bc_num_hours": "2"}
    plan = engine.plan(form, values, cluster="sge")
    assert "-q all.q -l h_rt=02:00:00 -P phys42" in str(plan.command)
    assert mistakes(plan) == []


@pytest.mark.parametrize(
    ("resources", "settings", "arguments", "summary"),
    [
        (Resources(1, 1, 500), {}, "-l h_vmem=500M", "500 MB of memory"),
        (
            Resources(1, 4, 8192, 1, "a100", ("ib", "rack=7")),
            {},
            "-pe smp 4 -l h_vmem=2G -l gpu=1 -l gpu_type=a100 -l ib -l rack=7",
            "1 node, 4 cores, 8 GB of memory, 1 a100 GPU with ib and rack=7",
        ),
        (Resources(2, 28), {"multi_node_environment": "mpi_{cores}"}, "-pe mpi_28 56", "56 cores"),
        (
            Resources(None, 4, 8192, 1),
            {"parallel_environment": "omp", "memory_resource": "ram", "memory_per_core": False}
            | {"gpu_resource": "gpus", "gpus_per_core": True},
            "-pe omp 4 -l ram=8G -l gpus=0.25",
            "1 node, 4 cores, 8 GB of memory, 1 GPU",
        ),
    ],
)
def test_resources_take_the_sites_names(resources, settings, arguments, summary):
    submission = made(resources=resources, settings=settings)
    assert (hardware(submission), sentence(submission.request)) == (arguments, summary)
    assert submission.diagnostics == ()


def test_the_older_keys_for_cores_and_gpus_work_too():
    assert hardware(made(cores=2, gpus_per_node=1)) == "-pe smp 2 -l gpu=1"


def test_native_wins_over_resources_and_each_conflict_is_reported():
    submission = made("-pe", "omp", "8", "-l", "gpu=2", resources=Resources(1, 4, 8192, 1))
    assert hardware(submission) == "-l h_vmem=1G -pe omp 8 -l gpu=2"
    assert [(each.rule, each.line) for each in submission.diagnostics] == [
        ("resources-conflict", 3),
        ("resources-conflict", 5),
    ]


def test_native_that_agrees_with_resources_is_no_conflict():
    submission = made("-pe", "omp", "4", "-l", "h_vmem=2048M", resources=Resources(1, 4, 8192))
    assert submission.diagnostics == ()


def test_soft_wishes_are_no_part_of_the_request():
    request = made("-soft", "-l", "ib", "-q", "a.q", "-hard", "-l", "gpu=1 fast").request
    assert sentence(request) == "1 GPU with fast"


@pytest.mark.parametrize(
    ("native", "rule", "severity", "cure"),
    [
        (["-l", "h_vmem=4GB"], "bad-value", "error", "Write 4G."),
        (["-l", "h_vmem=4"], "bad-value", "warning", "4G"),
        (["-l", "h_rt=1:30"], "bad-value", "error", "1:30:00"),
        (["-l", "gpu="], "bad-value", "error", "after ="),
        (["-l", "slots=4"], "bad-value", "error", '"-pe", "smp", "4"'),
        (["-l", "walltime=1:00:00"], "bad-value", "warning", "h_rt"),
        (["-l", "gpu=1", "-l", "gpu=2"], "given-twice", "warning", "only one"),
        (["-pe", "smp 4"], "bad-value", "error", '"smp", "4"'),
        (["-pe smp 4"], "two-in-one-item", "error", '"-pe", "smp", "4"'),
        (["-pe", "smp"], "bad-value", "error", "such as 4"),
        (["-pe", "smp", ""], "bad-value", "warning", '"4"'),
        (["-N", "3d/view"], "bad-value", "error", "job-3d-view"),
        (["–cwd"], "pasted-punctuation", "error", "Write: -cwd"),
        (["-l", "h_vmem=“4G”"], "pasted-punctuation", "error", "h_vmem=4G"),
        (["-hold_jd", "4"], "unknown-option", "warning", "-hold_jid"),
        (["-w", "v"], "job-not-followed", "error", "Remove"),
        (["-sync", "y"], "job-not-followed", "warning", "Remove"),
    ],
)
def test_a_mistake_is_explained_once_with_its_cure(native, rule, severity, cure):
    [found] = made(*native).diagnostics
    assert (found.rule, found.severity, found.file) == (rule, severity, "submit.yml")
    assert cure in found.fix


def test_what_grid_engine_cannot_express_is_reported():
    assert [each.rule for each in made(qos="high").diagnostics] == ["unsupported-key"]
    [found] = made(resources=Resources(gpus=1, gpu_type="a100 fast")).diagnostics
    assert (found.severity, "has a space" in found.message) == ("error", True)
    assert [each.rule for each in made(native={"a": 1}).diagnostics] == ["native-shape"]


def test_a_wrong_setting_is_named():
    [found] = made(settings={"memory_per_core": "often"}).diagnostics
    assert "v2.slipway.memory_per_core" in found.message
    assert "true or false" in found.fix


@pytest.mark.parametrize(
    "answer", ["12\n", "12.1-4:1\n", 'A site\'s notice\nYour job 12 ("a") has been submitted\n']
)
def test_the_id_is_read_from_any_form_of_answer(answer):
    assert SGE.job_id(Result(0, answer)) == "12"


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        (Result(1, "", "Unable to run job: failed receiving gdi request response"), NoAnswer),
        (Result(0, ""), NoAnswer),
        (Result(1, "", "unable to send message to qmaster using port 6444"), CommandError),
    ],
)
def test_only_a_request_that_may_have_arrived_is_in_doubt(answer, kind):
    with pytest.raises(CommandError) as failure:
        SGE.job_id(answer)
    assert failure.type is kind
