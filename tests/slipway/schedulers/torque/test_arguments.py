import pytest

from slipway.model.cluster import Cluster
from slipway.model.job import Resources
from slipway.schedulers.matching.summary import sentence
from slipway.schedulers.torque.scheduler import Torque
from tests.services.jobs import job_with

PLACES = {"host": "head", "bin": "/t/bin", "lib": "/t/lib"}
TORQUE = Torque(Cluster("torque", {"job": PLACES}))
KEYS = {
    "args": ("a", "b c"),
    "submit_as_hold": True,
    "rerunnable": False,
    "email": ("a@example.org",),
    "email_on_started": True,
    "job_name": "name",
    "output_path": "/out",
    "reservation_id": "r1",
    "queue_name": "batch",
    "priority": 0,
    "accounting_id": "phys42",
    "wall_time": 3600,
    "job_array_request": "1-2",
    "qos": "high",
    "job_environment": {"A": "1", "B": "x,y"},
}
HEAD = """-F 'a "b c"' -h -r n"""
SCRIPT = "/sessions/abc/job_script_content.sh"


def made(*native, **keys):
    return TORQUE.submission(job_with(*native, **keys), None)


def test_a_list_keeps_open_ondemands_order():
    with_moab = Torque(Cluster("torque", {"job": PLACES, "slipway": {"moab": True}}))
    job = job_with("-l", "nodes=2", **KEYS, gpus_per_node=1, cores=4)
    command = with_moab.submission(job, None).command
    assert str(command) == (
        f"/t/bin/qsub {HEAD} -M a@example.org -m b -N name -o /out -W x=advres:r1 -q batch -p 0 "
        "-A phys42 -l walltime=01:00:00 -t 1-2 -l qos=high -l gpus=1 -l procs=4 -v A,B -j oe "
        f"-l nodes=2 {SCRIPT}"
    )
    own = {"PBS_DEFAULT": "head", "LD_LIBRARY_PATH": "/t/lib"}
    assert command.environment == KEYS["job_environment"] | own


def test_a_mapping_merges_over_the_script_keys():
    native = {
        "headers": {"Job_Name": "other", "group_list": "lab"},
        "resources": {"nodes": "2:ppn=28", "walltime": "02:00:00"},
        "envvars": {"A": 2},
    }
    submission = made(native=native, **KEYS)
    assert str(submission.command) == (
        f"/t/bin/qsub -q batch {HEAD} -d /sessions/abc -M a@example.org -m b -N other -o /out "
        "-j oe -W x=advres:r1 -p 0 -A phys42 -t 1-2 -W group_list=lab -l walltime=02:00:00 "
        f"-l qos=high -l nodes=2:ppn=28 -v A=2,B {SCRIPT}"
    )
    assert sentence(submission.request) == "2 nodes, 56 cores for 2 hours on batch"
    assert submission.diagnostics == ()


def test_resources_become_nodes_and_the_memory_of_all():
    argv = made(resources=Resources(2, 4, 8192, 1, "k40", ("ib",))).command.argv
    assert argv[-5:-1] == ("-l", "nodes=2:ppn=4:gpus=1:k40:ib", "-l", "mem=16gb")


def test_resources_complete_what_the_built_in_field_set():
    submission = made(native=TORQUE.native_for_slots(3), resources=Resources(cores=8))
    assert ("nodes=3:ppn=8" in submission.command.argv, submission.diagnostics) == (True, ())


@pytest.mark.parametrize(
    ("keys", "rule", "severity"),
    [
        ({"native": {"resources": {"nodes": "1:ppn="}}}, "bad-nodes", "error"),
        ({"native": {"resources": {"nodes": "1:ppn=2.0"}}}, "bad-nodes", "error"),
        ({"native": {"resources": {"nodes": 1, "ncpus": 2}}}, "bad-nodes", "error"),
        ({"native": {"resources": {"nodes": "1:mem=4gb"}}}, "bad-nodes", "error"),
        ({"native": {"resources": {"nodes": "1:“ib”"}}}, "pasted-punctuation", "error"),
        ({"native": {"resources": {"mem": 4}}}, "bad-value", "warning"),
        ({"native": {"resources": {"select": "1:ncpus=2"}}}, "select-on-torque", "warning"),
        ({"native": {"resource": {"nodes": 1}}}, "unknown-native-part", "warning"),
        ({"native": {"resources": "nodes=1"}}, "unknown-native-part", "error"),
        ({"input_path": "/in"}, "unsupported-key", "warning"),
        ({"job_name": "My MATLAB"}, "bad-value", "error"),
        (
            {"native": {"resources": {"nodes": "1:ppn=2"}}, "resources": Resources(cores=4)},
            "resources-conflict",
            "warning",
        ),
    ],
)
def test_each_mistake_is_named_once(keys, rule, severity):
    assert [(each.rule, each.severity) for each in made(**keys).diagnostics] == [(rule, severity)]


def test_another_schedulers_arguments_still_give_a_command():
    submission = made("-n", "1")
    assert submission.command.argv[-3:-1] == ("-n", "1")
    assert [each.rule for each in submission.diagnostics] == ["stray-word"]
