import pytest

from slipway.model.cluster import Cluster
from slipway.model.command import CommandError, NoAnswer, Result
from slipway.schedulers.lsf.scheduler import Lsf
from tests.slipway.schedulers.lsf.samples import bjobs

LSF = Lsf(Cluster("lsf"))


def status(**record):
    return LSF.job(lambda command: bjobs(record), "7")


def test_one_call_lists_the_jobs_of_these_users_with_their_sessions():
    calls = []
    answer = bjobs(
        {"STAT": "DONE"},
        {"STAT": "RUN", "EXEC_HOST": "4*c2:c1:c1", "TIME_LEFT": "1:30 L"},
        {"JOBID": "8", "STAT": "PEND", "COMMAND": "'/my s/def/job_script_content.sh' a"},
        {"JOBID": "9", "STAT": "RUN", "USER": "admin"},
    )
    array, waiting = LSF.jobs(lambda c: calls.append(c) or answer, ["researcher", "author"])
    assert array.owner == "researcher"
    assert (array.state, array.hosts, array.given.cores) == ("running", ("c2", "c1"), 6)
    assert (array.seconds_left, array.session_id, waiting.session_id) == (5400, "abc", "def")
    assert [call.argv[-2:] for call in calls] == [("-u", "all")]


@pytest.mark.parametrize(("command", "session_id"), [("sleep 9", ""), ("", None), ("-", None)])
def test_a_job_may_be_no_sessions_or_not_tell(command, session_id):
    assert status(STAT="RUN", COMMAND=command).session_id == session_id


@pytest.mark.parametrize(
    ("said", "reason"),
    [
        ("Job dependency condition not satisfied;", "waits for another job"),
        ("Job requirements for reserving resource (mem) not satisfied: 3 hosts;", "enough mem"),
        ("The user has reached his/her job slot limit;", "quota"),
        ("Not enough job slot(s): 2 hosts;", "free cores"),
        ("Something new;", "LSF says: Something new"),
    ],
)
def test_why_a_job_waits_is_told_in_plain_words(said, reason):
    assert reason in status(STAT="PEND", PEND_REASON=said).reason


@pytest.mark.parametrize(
    ("record", "state", "ending"),
    [
        ({"STAT": "PSUSP"}, "held", None),
        ({"STAT": "UNKWN"}, "unknown", None),
        ({"STAT": "DONE"}, "ended", "completed"),
        ({"STAT": "EXIT", "EXIT_CODE": "3"}, "ended", "failed"),
        ({"STAT": "EXIT", "EXIT_REASON": "TERM_MEMLIMIT"}, "ended", "memory"),
        ({"STAT": "EXIT", "EXIT_REASON": "job killed by owner"}, "ended", "cancelled"),
        ({"STAT": "EXIT", "EXIT_REASON": "after reaching LSF run time limit"}, "ended", "time"),
    ],
)
def test_each_state_has_its_meaning(record, state, ending):
    assert (status(**record).state, status(**record).ending) == (state, ending)


def test_no_job_is_an_answer():
    assert status(ERROR="Job <7> is not found") is None
    assert LSF.jobs(lambda command: Result(255, "", "No job found"), ["researcher"]) == []


@pytest.mark.parametrize(
    "answer",
    [Result(255, "", "LSF is down"), Result(0, '{"RECORDS":['), bjobs({"ERROR": "Timeout"})],
)
def test_a_failed_listing_is_never_an_empty_one(answer):
    with pytest.raises(CommandError):
        LSF.jobs(lambda command: answer, ["researcher"])


def test_a_submission_gives_an_id_a_refusal_or_doubt():
    assert LSF.job_id(Result(0, "Job <12> is submitted to default queue <normal>.\n")) == "12"
    with pytest.raises(CommandError, match="No such queue") as refusal:
        LSF.job_id(Result(255, "", "x: No such queue. Job not submitted."))
    assert refusal.type is CommandError
    with pytest.raises(NoAnswer):
        LSF.job_id(Result(255, "", "Failed in an LSF library call: Communication time out"))


def test_cancelling_forgives_only_a_job_that_has_ended():
    LSF.cancel(lambda command: Result(255, "", "Job <7>: Job has already finished"), "7")
    with pytest.raises(CommandError, match="permission"):
        LSF.cancel(lambda command: Result(255, "", "Job <7>: User permission denied"), "7")


def test_job_0_is_never_cancelled_since_it_means_every_job():
    with pytest.raises(CommandError, match="not the id"):
        LSF.cancel(lambda command: Result(0), "0")
