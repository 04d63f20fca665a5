"""A real Torque server's answers, played back."""

import json
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import pytest

from slipway.model.cluster import Cluster
from slipway.model.command import CommandError, Result
from slipway.model.diagnostics import has_errors
from slipway.schedulers.matching.summary import hardware
from slipway.schedulers.torque.scheduler import Torque
from tests.services.jobs import job_with
from tests.slipway.schedulers.pbs.recorded import result

_FOLDER = Path(__file__).parents[3] / "recordings" / "torque"
REQUESTS = json.loads((_FOLDER / "qsub.json").read_text())
QUERIES = json.loads((_FOLDER / "queries.json").read_text())


def torque(**settings):
    return Torque(Cluster("torque", {"slipway": settings}))


TORQUE = torque()


def noted(start, program=""):
    fitting = (each for each in QUERIES if each["argv"][0].startswith(program))
    return next(each for each in fitting if each["note"].startswith(start))


def server(*notes, nodes="node free", is_busy=False):
    """With the jobs of these notes."""
    answers = {" ".join(each["argv"]): result(each) for each in QUERIES[:3]}
    answers["pbsnodes -a"] = result(noted(nodes))
    answers["qstat -f"] = Result(0, "".join(noted(each, "qstat")["stdout"] for each in notes))
    answers["id -Gn -- user"] = Result(0, "user\n")
    if is_busy:
        answers["qstat -B -f"] = Result(0, QUERIES[1]["stdout"].replace("Running:0", "Running:1"))
    return lambda command: answers[" ".join(command.argv)]


def seen(run):
    inventory = TORQUE.inventory(run)
    return replace(inventory, standing=TORQUE.standing(run, "user", inventory))


IDLE = seen(server())


def made(*words, scheduler=TORQUE, inventory=IDLE, groups=("user",), **keys):
    job = replace(job_with(*words, **keys), user="user", groups=groups)
    return scheduler.submission(job, inventory)


def status_of(note):
    entry = noted(note, "qstat")
    return TORQUE.job(lambda command: result(entry), entry["argv"][-1])


def outlook(recorded, scheduler):
    found = made(*recorded["argv"][1:-1], scheduler=scheduler)
    return "never" if has_errors(found.diagnostics) else found.verdict.outlook


def could_run(recorded):
    return recorded["exit"] == 0 and recorded["job"]["job_state"] != "Q"


@pytest.mark.parametrize(
    ("settings", "agreeing", "left_open"), [({"moab": False}, 50, 2), ({}, 48, 4)]
)
def test_it_says_never_of_what_did_not_run_and_of_nothing_else(settings, agreeing, left_open):
    pairs = [(outlook(each, torque(**settings)), could_run(each)) for each in REQUESTS]
    assert len(pairs) == 50
    assert not {("never", True), ("now", False)}.intersection(pairs)
    assert sum((said != "never") == ran for said, ran in pairs) == agreeing
    assert sum(said not in ("now", "never") for said, _ in pairs) == left_open


def test_each_answer_of_qsub_gives_an_id_or_a_certain_refusal():
    for recorded in REQUESTS:
        if recorded["exit"] == 0:
            assert TORQUE.job_id(result(recorded)) == recorded["stdout"].strip()
            continue
        with pytest.raises(CommandError) as refusal:
            TORQUE.job_id(result(recorded))
        assert (refusal.type, "usage" in str(refusal.value)) == (CommandError, False)


@pytest.mark.parametrize("nodes", ["1:ncpus=4", "1:ppn=2:mem=1gb"])
def test_what_qsub_refuses_inside_nodes_is_an_error(nodes):
    assert has_errors(made("-l", f"nodes={nodes}", inventory=None).diagnostics)


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("-l nodes=1:ppn=6+1:ppn=6", "its parts need 12 cores of nodes that have 8 cores"),
        ("-q debug -l walltime=0:30", "debug takes at least 1 minute; you asked for 30 seconds"),
        ("-l waltime=1", "this cluster has no resource waltime; there is walltime"),
        ("-l walltime=1:00:00:00", "batch allows 4 hours; you asked for 24 hours"),
        ("-q debug -l nodes=1:ppn=4,pmem=2gb", "fits 1 of 1 node, 1 free now"),
    ],
)
def test_it_says_why(line, text):
    assert made(*line.split()).verdict.text == text


def test_only_the_jobs_own_group_counts_for_a_queue():
    groups = ("user", "staffq")
    assert made("-q", "staff", groups=groups).verdict.outlook == "never"
    assert made("-q", "staff", "-W", "group_list=staffq", groups=groups).verdict.outlook == "now"


def test_a_down_node_that_never_told_its_memory_is_a_wait():
    inventory, line = seen(server(nodes="one node offline")), "nodes=1:bigmem,mem=40gb"
    found = made("-l", line, inventory=inventory, scheduler=torque(moab=True)).verdict
    assert (found.outlook, found.wait) == ("waits", "the nodes that suit it are out of service")


def test_max_user_run_is_a_wait():
    running = noted("running, with a GPU")["stdout"].replace("queue = batch", "queue = debug")
    run = server()
    inventory = seen(
        lambda command: Result(0, running) if command.argv[1:] == ("-f",) else run(command)
    )
    found = made("-q", "debug", inventory=inventory).verdict
    assert found.wait == "in queue debug you may run 1 job, and job 120.head is running"


def test_a_start_is_estimated_from_the_end_of_a_job_that_runs():
    inventory = seen(server("running, with a GPU", nodes="node with two jobs", is_busy=True))
    starts = [made("-l", f"nodes=1:ppn={n}", inventory=inventory).verdict for n in (5, 7, 8)]
    assert [each.outlook for each in starts] == ["now", "waits", "waits"]
    assert [each.starts_at for each in starts] == [None, inventory.taken_at + 3562, None]


def test_cores_and_gpus_go_into_nodes_unless_moab_schedules():
    keys = {"cores": 4, "gpus_per_node": 1}
    assert made(**keys).command.argv[-3:-1] == ("-l", "nodes=1:ppn=4:gpus=1")
    with_moab = made(scheduler=torque(moab=True), **keys)
    assert ("-l gpus=1 -l procs=4" in str(with_moab.command), with_moab.diagnostics) == (True, ())
    assert [each.rule for each in made("-l", "gpus=1,procs=4").diagnostics] == ["needs-moab"] * 2
    assert [each.rule for each in made(scheduler=torque(moab="y")).diagnostics] == ["cluster-file"]


@pytest.mark.parametrize(("value", "is_held"), [("n", False), (False, False), ("u", True)])
def test_a_hold_of_no_type_holds_nothing(value, is_held):
    assert ("-h" in made(native={"headers": {"Hold_Types": value}}).command.argv) is is_held


@pytest.mark.parametrize(
    ("note", "state", "reason"),
    [
        ("completed", "completed", ""),
        ("completed; -F", "completed", ""),
        ("completed; -v", "completed", ""),
        ("-o is in no folder", "completed", ""),
        ("failed with exit code 3", "failed", "The job ended with exit code 3."),
        ("mem=100mb", "failed", "The job ended with exit code 1."),
        ("-S names no shell", "failed", "The job ended with exit code 254."),
        ("time limit", "time", "It reached its time limit."),
        ("over cput", "time", "It reached its limit of processor time."),
        ("over vmem", "memory", "It used more memory than it asked for."),
        ("cancelled while it ran", "cancelled", "It was cancelled."),
        ("qdel while it ran", "cancelled", "It was cancelled."),
        ("qdel while it was queued", "cancelled", "It was cancelled."),
        ("running, with a GPU", "running", ""),
        ("held by -h", "held", "Its owner put it on hold."),
        ("held by an operator", "held", "An operator put it on hold."),
        ("waits for another job", "held", "It waits for job 97.head."),
        ("suspended by qsig", "held", "It is suspended, to make room for another job."),
        ("waits for its start time", "queued", "It waits for its start time."),
        ("queued: max_user_run", "queued", "It waits: User has reached queue running job limit."),
        (
            "queued: the node is busy",
            "queued",
            "It waits: Not enough of the right type of nodes are available.",
        ),
        (
            "the job that it waited for",
            "failed",
            "The server aborted it before it started: it depends on job 97.head, which did not "
            "end as it needs.",
        ),
        (
            "members of the array",
            "failed",
            "Member 1 of the array: The job ended with exit code 3. Each member has a log of its "
            "own: output.log-1.",
        ),
    ],
)
def test_each_job_has_its_state_reason_and_session(note, state, reason):
    status = status_of(note)
    assert (status.ending or status.state, status.reason) == (state, reason)
    assert (status.id, len(status.session_id)) == (noted(note, "qstat")["argv"][-1], 36)


def test_a_job_tells_what_it_was_given_and_when_it_starts():
    assert hardware(status_of("running, with").given) == "1 node, 2 cores, 8 GB of memory, 1 GPU"
    start = datetime(2026, 12, 29, 13, 29, 48, tzinfo=UTC).timestamp()
    assert status_of("waits for its start time").expected_start == start


def test_a_finished_array_is_left_to_a_question_about_its_members():
    assert [job.id for job in TORQUE.jobs(server("an array whose members"), ["user"])] == [
        "150.head"
    ]
    calls, members = [], noted("members of the array")
    TORQUE.job(lambda command: calls.append(list(command.argv)) or result(members), "110[].head")
    assert calls == [members["argv"]]


def test_the_poll_lists_jobs_in_every_state_or_none():
    states = [job.state for job in TORQUE.jobs(server("all of the user's jobs"), ["user"])]
    assert states == ["queued", "running", "held", "ended", "queued", "running"]
    assert TORQUE.jobs(server("no jobs"), ["user"]) == []


@pytest.mark.parametrize(
    "note", ["a job that never", "purged", "an array that is", "an array whose"]
)
def test_a_job_of_which_nothing_is_left_is_none(note):
    assert status_of(note) is None


@pytest.mark.parametrize(
    "note", ["a job that never", "purged", "a completed job", "a running job", "a queued job"]
)
def test_cancelling_is_no_error_even_for_a_job_that_is_gone(note):
    assert TORQUE.cancel(lambda command: result(noted(note, "qdel")), "1.head") is None


def test_a_refusal_is_an_error():
    with pytest.raises(CommandError, match="could not connect to MOM"):
        TORQUE.cancel(lambda command: result(noted("its node's pbs_mom")), "133.head")
    with pytest.raises(CommandError, match="Unauthorized"):
        status_of("another user's job")


@pytest.mark.parametrize("recorded", [each for each in QUERIES if each["note"] == "server down"])
def test_a_server_that_is_down_is_said_once(recorded):
    answer = result(recorded)
    call = {
        "qsub": lambda: TORQUE.job_id(answer),
        "qdel": lambda: TORQUE.cancel(lambda command: answer, "133.head"),
    }.get(recorded["argv"][0], lambda: TORQUE.inventory(lambda command: answer))
    with pytest.raises(CommandError) as error:
        call()
    assert str(error.value).count("Unable to communicate") == 1


def test_doctor_takes_a_hosts_name_for_what_it_is():
    assert TORQUE.examine(server(), "slipway", ["head"])[1].text == "There is a node head."


def test_doctor_tells_from_a_cancelled_session_that_clean_up_is_cut_short():
    _, found = TORQUE.examine(server("cancelled while it ran"), "slipway")
    assert (found.ok, found.cure.endswith("$exec_with_exec true")) == (False, True)
    assert len(TORQUE.examine(server("qdel while it ran"), "slipway")) == 1
