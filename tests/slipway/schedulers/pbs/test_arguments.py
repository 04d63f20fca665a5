import pytest

from slipway.model.cluster import Cluster
from slipway.model.diagnostics import Origin
from slipway.model.job import Resources
from slipway.schedulers.arguments.amounts import spell_start
from slipway.schedulers.matching.summary import sentence
from slipway.schedulers.pbs.scheduler import Pbs
from tests.services.jobs import job_with
from tests.slipway.schedulers.pbs.recorded import PBS

CRAY = [{"add": {"vntype": "cray_compute"}, "unless": ["vntype", "host", "vnode"]}]


def made(*native, scheduler=PBS, **keys):
    return scheduler.submission(job_with(*native, **keys), None)


def resources_of(submission):
    argv = submission.command.argv
    return [argv[index + 1] for index, word in enumerate(argv) if word == "-l"]


def with_defaults(defaults):
    return Pbs(Cluster("cray", {"slipway": {"chunk_defaults": defaults}}))


def test_script_keys_keep_open_ondemands_spelling_and_order():
    submission = made(
        *("-l", "select=1"),
        submit_as_hold=True,
        rerunnable=True,
        email=("a@example.org", "b@example.org"),
        email_on_started=True,
        email_on_terminated=True,
        job_name="name",
        shell_path="/bin/sh",
        output_path="/out",
        error_path="/err",
        queue_name="workq",
        priority=-5,
        start_time=1_800_000_000,
        accounting_id="phys42",
        wall_time=100 * 3600,
        job_environment={"A": "1"},
        copy_environment=True,
        job_array_request="1-4",
        workdir="/work",
    )
    assert str(submission.command) == (
        "qsub -h -r y -M a@example.org,b@example.org -m be -N name -S /bin/sh -o /out -e /err "
        f"-q workq -p -5 -a {spell_start(1_800_000_000)} -A phys42 -l walltime=100:00:00 -v A=1 "
        "-V -J 1-4 -l select=1 /sessions/abc/job_script_content.sh"
    )
    assert (submission.command.folder, submission.diagnostics) == ("/work", ())
    assert tuple(word.text for word in submission.words) == submission.command.argv


@pytest.mark.parametrize(
    "keys",
    [{"args": ("a",)}, {"input_path": "/in"}, {"qos": "high"}, {"reservation_id": "R1"}],
)
def test_a_key_that_pbs_cannot_express_is_named(keys):
    (found,) = made(queue_name="workq", **keys).diagnostics
    assert (found.rule, next(iter(keys)) in found.message) == ("unsupported-key", True)


def test_a_comma_in_a_value_starts_no_other_variable():
    command = made(job_environment={"A": "1,B=2", "C": "3"}).command
    assert ("A,C=3" in command.argv, command.environment) == (True, {"A": "1,B=2"})


def test_a_name_that_pbs_refuses_gets_one_that_it_takes():
    (found,) = made(job_name="My MATLAB", origins={"job_name": Origin("submit.yml", 2)}).diagnostics
    assert (found.severity, found.line, found.fix) == ("error", 2, "Write: My-MATLAB")


def test_the_cluster_file_says_where_the_programs_and_the_server_are():
    keys = {"exec": "/opt/pbs", "host": "head", "bin_overrides": {"qdel": "/site/qdel"}}
    scheduler = Pbs(Cluster("pbs", {"job": keys}))
    command = made(scheduler=scheduler).command
    assert command.argv[0] == "/opt/pbs/bin/qsub"
    assert command.environment == {"PBS_DEFAULT": "head", "PBS_EXEC": "/opt/pbs"}
    assert scheduler.command("qdel").argv == ("/site/qdel",)


def test_resources_become_one_chunk_on_each_node():
    resources = Resources(2, 4, 8192, 1, "a100", ("bigmem", "switch=10gBE"))
    submission = made(resources=resources, wall_time=7200, queue_name="workq")
    assert resources_of(submission)[1:] == [
        "select=2:ncpus=4:ngpus=1:mem=8gb:gpu_type=a100:bigmem=True:switch=10gBE",
        "place=scatter",
    ]
    assert sentence(submission.request) == (
        "2 nodes, 8 cores, 16 GB of memory, 2 a100 GPUs with bigmem and switch=10gBE "
        "for 2 hours on workq"
    )


@pytest.mark.parametrize(
    ("native", "keys", "select", "rules"),
    [
        ("select=switch=a", {"resources": Resources(1, 4)}, "select=1:switch=a:ncpus=4", []),
        ("select=3", {"cores": 2, "gpus_per_node": 1}, "select=3:ncpus=2:ngpus=1", []),
        ("select=1:ncpus=2", {"resources": Resources(cores=4)}, None, ["resources-conflict"]),
        ("select=3", {"resources": Resources(nodes=1)}, None, ["resources-conflict"]),
        ("select=1:ncpus=2", {"cores": 4}, None, ["resources-conflict"]),
    ],
)
def test_native_and_resources_share_one_select(native, keys, select, rules):
    submission = made("-l", native, **keys)
    assert resources_of(submission) == [select or native]
    assert [each.rule for each in submission.diagnostics] == rules


def test_a_plus_in_a_feature_starts_no_other_chunk():
    request = made(resources=Resources(features=("cpu=a+100",))).request
    assert (request.nodes, request.features) == (1, ("cpu=a+100",))


@pytest.mark.parametrize(
    ("native", "expected"),
    [
        ("select=1+2:ncpus=2", ["select=1:vntype=cray_compute+2:ncpus=2:vntype=cray_compute"]),
        ("select=1:host=a+1:vntype=b+vnode=c", ["select=1:host=a+1:vntype=b+vnode=c"]),
        ("select=1:myhost=a,place=pack", ["select=1:myhost=a:vntype=cray_compute,place=pack"]),
        ("ncpus=2", ["ncpus=2", "vntype=cray_compute"]),
        ("walltime=1:00:00", ["walltime=1:00:00", "select=1:vntype=cray_compute"]),
    ],
)
def test_chunk_defaults_reach_each_chunk_that_names_no_alternative(native, expected):
    submission = made("-l", native, scheduler=with_defaults(CRAY))
    assert (resources_of(submission), submission.diagnostics) == (expected, ())


def test_what_the_cluster_added_is_marked_and_keeps_its_line():
    origin = made("-l", "select=1", scheduler=with_defaults(CRAY)).words[-2].origin
    assert origin.line == 2
    assert origin.added_because == (
        "This cluster adds vntype=cray_compute to every chunk that names none of "
        "vntype, host and vnode."
    )


def test_chunk_defaults_of_another_shape_are_an_error():
    (found,) = made(scheduler=with_defaults([{"vntype": "x"}])).diagnostics
    assert (found.severity, "chunk_defaults" in found.message) == ("error", True)
