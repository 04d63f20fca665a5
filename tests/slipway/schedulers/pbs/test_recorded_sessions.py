"""What the second server did with Slipway's sessions."""

import subprocess
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slipway.model.cluster import Cluster
from slipway.model.command import CommandError, Result
from slipway.planning.jobscript.build import job_script
from slipway.schedulers.matching.summary import hardware
from slipway.schedulers.pbs.scheduler import Pbs
from tests.services.jobs import job_with
from tests.slipway.schedulers.pbs.recorded import PBS, result
from tests.slipway.schedulers.pbs.second_server import (
    BUSY,
    ENTRIES,
    IDLE,
    listed_job,
    noted,
    server,
    status_of,
)

VARIABLES = [each for each in ENTRIES if "meant" in each]


def seen_by_script(variables, folder):
    """What the job script's own lines give, with nothing from qsub."""
    exports = PBS.exports(job_with(job_environment=variables))
    wrapper = {"script_wrapper": 'printf %%s "$A"; exit\n%s'}
    script = job_script(wrapper, {}, PBS, str(folder), exports=exports).text
    return subprocess.run(["bash", "-c", script], capture_output=True, check=True).stdout.decode()


@pytest.mark.parametrize("recorded", VARIABLES, ids=lambda each: each["meant"]["A"])
def test_a_variable_that_qsub_garbled_is_set_by_the_job_script(recorded, tmp_path):
    meant = recorded["meant"]
    command = PBS.submission(job_with(job_environment=meant), None).command
    if "A" in command.environment:
        assert recorded["job_saw"] == meant
    else:
        assert command.argv[command.argv.index("-v") + 1] == "Z=z"
        assert seen_by_script(meant, tmp_path) == meant["A"]


@given(st.text("'\"\\$`\n @%s!é", max_size=12))
def test_any_text_reaches_the_job_as_it_is(tmp_path_factory, text):
    assert seen_by_script({"A": f"'{text}"}, tmp_path_factory.getbasetemp()) == f"'{text}"


def test_the_job_script_asks_for_a_live_log_and_exports_after_the_apps_directives(engine):
    submit = 'batch_connect: {header: "#PBS -k n"}\nscript: {job_environment: {A: "it\'s"}}'
    plan = engine.plan({"form.yml": "form: []", "submit.yml": submit}, cluster="pbspro")
    assert "\n#PBS -k oed\n#PBS -k n\n" in plan.script
    assert plan.script.index("#PBS -k n") < plan.script.index("\nexport A='it'\\''s'\n")


def test_copy_environment_is_warned_of_on_the_version_that_ignores_it():
    assert noted("-V exports nothing")["job_printed"].startswith("A= ")
    (found,) = PBS.submission(job_with(copy_environment=True), IDLE).diagnostics
    assert (found.rule, "23.06.06" in found.message) == ("unsupported-key", True)


def test_given_is_what_the_vnodes_gave_and_not_the_queues_maxima():
    listing = noted("Asked for 2 cores only")["stdout"].replace("job_state = F", "job_state = R")
    given = PBS.job(lambda command: Result(0, listing), "115.head").given
    assert hardware(given) == "1 node, 2 cores"


@pytest.mark.parametrize(
    ("native", "expected"),
    [
        ("-l nodes=1:ppn=2", "-l select=1:ncpus=2:mpiprocs=2:vntype=c,place=scatter"),
        (
            "-lnodes=2:ib#excl -l mem=4gb",
            "-l select=2:ncpus=1:mem=2gb:ib=True:vntype=c,place=scatter:excl",
        ),
        ("-l ncpus=4,nodes=2,cput=9:00", "-l select=2:ncpus=2:vntype=c,place=scatter,cput=9:00"),
        ("-l nodes=c1:ppn=2", "-l nodes=c1:ppn=2"),
    ],
)
def test_chunk_defaults_reach_the_old_syntax_too(native, expected):
    assert "select = 1:ncpus=2:mpiprocs=2\n" in noted("chunk_defaults was skipped")["stdout"]
    defaults = [{"add": {"vntype": "c"}, "unless": ["host"]}]
    cray = Pbs(Cluster("cray", {"slipway": {"chunk_defaults": defaults}}))
    made = cray.submission(job_with(*native.split()), None)
    assert (" ".join(made.command.argv[5:-1]), made.diagnostics) == (expected, ())


def test_doctor_looks_for_the_value_and_not_only_the_resource():
    _, there, missing = PBS.examine(server(), "slipway", ["switch=10gBE", "switch=40gBE"])
    assert (there.ok, there.text) == (True, "switch=10gBE is on 2 nodes.")
    assert (missing.ok, missing.text) == (
        False,
        "No node has switch=40gBE; there are 1gBE and 10gBE.",
    )


def test_a_resource_that_the_scheduler_ignored_is_told_to_the_user_and_by_doctor():
    listing = noted("rack=r1")["stdout"].replace("job_state = F", "job_state = R")
    jobs = PBS.jobs(server([listing]), ["user"])
    assert PBS.review(jobs, IDLE)[0].not_given.startswith("PBS ignored rack=r1")
    found = PBS.examine(server([listing]), "slipway")[-1]
    assert (found.ok, 'Add rack to the "resources:" line' in found.cure) == (False, True)


def test_chunks_that_got_what_they_asked_for_draw_no_such_remark():
    select, where = "1:vntype=cray_login+2:ib=True", "(login1:ncpus=1)+(c1:ncpus=1)+(c2:ncpus=1)"
    jobs = PBS.jobs(
        server([listed_job("1.head", "R", "workq", select, exec_vnode=where)]), ["user"]
    )
    assert PBS.review(jobs, IDLE)[0].not_given == ""


def test_a_job_that_can_never_run_says_so_whatever_its_comment():
    listings = [
        noted(each)["stdout"] for each in ("Can never run", "Held back for good", "Backfill")
    ]
    assert [each.reason for each in PBS.review(PBS.jobs(server(listings), ["user"]), BUSY)] == [
        "It can never run: no node has 17 cores; the most is 16 cores.",
        "It can never run: no node with switch=10gBE has 12 cores; the most is 8 cores.",
        "It can never run: this cluster allows 1 GPU; you asked for 2 GPUs.",
        "It waits for cores to become free.",
    ]


@pytest.mark.parametrize(
    ("note", "ending", "words"),
    [
        ("Deleted with qdel", "cancelled", "cancelled"),
        ("Its MoM was lost", "node", "nodes failed"),
        (
            "Aborted by the server",
            "failed",
            "aborted it before it started: it depends on job 99999",
        ),
        ("Asked for 2 cores only", "completed", ""),
        ("Held back by the queue's max_run", None, "queue debug running job limit"),
        ("Held back by the server's max_run", None, "server running job limit"),
        ("Held back by the queue's max_run_res", None, "per-user limit reached on resource ncpus"),
    ],
)
def test_each_job_says_why_it_ended_or_waits(note, ending, words):
    status = status_of(note)
    assert (status.ending, words in status.reason) == (ending, True)


def test_the_expected_start_comes_with_the_poll_and_is_asked_for_in_utc():
    calls = []
    listing = Result(0, noted("Backfill")["stdout"] + noted("Held back for good")["stdout"])
    planned, unplanned = PBS.jobs(lambda command: calls.append(command) or listing, ["user"])
    assert [each.environment["TZ"] for each in calls] == ["UTC"]
    assert planned.expected_start == datetime(2026, 12, 29, 12, 28, 48, tzinfo=UTC).timestamp()
    assert unplanned.expected_start is None
    shown = f"Q {datetime.fromtimestamp(planned.expected_start, UTC):%H:%M}"
    assert shown in noted("Estimated start times as a table")["stdout"]


def test_a_job_that_was_dropped_or_left_no_history_is_unknown():
    assert status_of("Rejected by all destinations") is None
    answers = iter([noted("History off: asking"), noted("History off: a job deleted")])
    assert PBS.job(lambda command: result(next(answers)), "162.head") is None


def test_a_server_that_is_down_is_an_error_for_each_command():
    qstat, qsub, qdel = (result(each) for each in ENTRIES if each["note"] == "Server down")
    for call in (
        lambda: PBS.jobs(lambda command: qstat, ["user"]),
        lambda: PBS.job_id(qsub),
        lambda: PBS.cancel(lambda command: qdel, "1.head"),
    ):
        with pytest.raises(CommandError, match="Connection refused"):
            call()
