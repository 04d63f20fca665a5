import pytest

from slipway.model.command import CommandError, NoAnswer, Result
from tests.slipway.schedulers.pbs.recorded import PBS, REQUESTS, answer_to, replay, result

LISTING = answer_to("qstat -x -f -w 27.head 28.head 29.head 30.head")


def status_with(*lines):
    listing = "\n    ".join(["Job Id: 1.head", "Job_Owner = alice@head", *lines])
    return PBS.job(lambda command: Result(0, listing), "1.head")


def test_one_call_lists_all_jobs_of_these_users():
    calls = []
    jobs = PBS.jobs(lambda command: calls.append(command) or LISTING, ["alice"])
    assert len(calls) == 1
    assert [(job.id, job.state, job.reason) for job in jobs] == [
        ("27.head", "running", ""),
        ("28.head", "queued", "It can never run: it asks for 8 GPUs, and there are 2."),
        ("29.head", "held", "Its owner put it on hold."),
        ("30.head", "ended", "The job ended with exit code 3."),
    ]
    assert (jobs[0].hosts, jobs[0].given.cores, jobs[3].exit_code) == (("head",), 1, 3)
    assert PBS.jobs(lambda command: LISTING, ["bob"]) == []


def test_a_failed_call_is_no_empty_list():
    with pytest.raises(CommandError, match="cannot connect"):
        PBS.jobs(lambda command: Result(1, "", "qstat: cannot connect to server"), ["alice"])


def test_an_unknown_job_is_none():
    assert PBS.job(lambda command: answer_to("qstat -f -F json 9999"), "9999") is None


def test_a_server_without_history_is_asked_again():
    refusal = Result(1, "", "qstat: PBS is not configured to maintain job history")
    status = PBS.job(lambda command: refusal if "-x" in command.argv else LISTING, "29.head")
    assert status.state == "held"


def test_the_session_is_read_from_the_scripts_path_alone():
    arguments = "-N /x/other/job_script_content.sh /my sessions/abc/job_scr\n\tipt_content.sh"
    assert status_with("job_state = Q", f"Submit_arguments = {arguments}").session_id == "abc"


def test_a_line_break_in_a_variable_forges_no_other_job():
    forged = "Variable_List = A=\nJob Id: 27.head\n    Job_Owner = alice@head\n    job_state = F"
    listing = Result(0, f"{LISTING.stdout}Job Id: 31.head\n    {forged}\n")
    assert "27.head" not in [job.id for job in PBS.jobs(lambda command: listing, ["alice"])]


@pytest.mark.parametrize(
    ("comment", "reason"),
    [
        (
            "Can Never Run: Insufficient amount of resource: switch (40gBE != 1gBE,10gBE)",
            "It can never run: no node has switch=40gBE; there are 1gBE, 10gBE.",
        ),
        (
            "Not Running: Insufficient amount of resource: ncpus (R: 8 A: 2 T: 56)",
            "It waits for cores to become free.",
        ),
        ("Not Running: Queue not started.", "It waits: Queue not started."),
    ],
)
def test_the_reason_for_waiting_is_in_plain_words(comment, reason):
    assert status_with("job_state = Q", f"comment = {comment}").reason == reason


@pytest.mark.parametrize(
    ("code", "ending"),
    [(0, "completed"), (-29, "time"), (-27, "memory"), (-14, "node"), (271, "cancelled")],
)
def test_the_exit_status_tells_why_it_ended(code, ending):
    assert status_with("job_state = F", f"Exit_status = {code}").ending == ending


def test_a_running_job_knows_its_time_left():
    times = ("Resource_List.walltime = 02:00:00", "resources_used.walltime = 00:30:00")
    assert status_with("job_state = R", *times).seconds_left == 5400


@pytest.mark.parametrize("job_id", ["28.head", "30.head", "9999"])
def test_cancelling_an_ended_or_unknown_job_is_no_error(job_id):
    assert PBS.cancel(replay, job_id) is None


def test_a_refused_cancel_is_an_error():
    with pytest.raises(CommandError, match="Unauthorized"):
        PBS.cancel(lambda command: Result(159, "", "qdel: Unauthorized Request 1.head"), "1.head")


def test_each_recorded_answer_gives_an_id_or_a_certain_refusal():
    for recorded in REQUESTS:
        if recorded["exit"] == 0:
            assert PBS.job_id(result(recorded)) == recorded["stdout"].strip()
            continue
        with pytest.raises(CommandError, match=r"^qsub: ") as refusal:
            PBS.job_id(result(recorded))
        assert (refusal.type, "usage" in str(refusal.value)) == (CommandError, False)


@pytest.mark.parametrize("answer", [Result(0), Result(1, "", "qsub: End of File")])
def test_a_broken_answer_leaves_the_submission_in_doubt(answer):
    with pytest.raises(NoAnswer):
        PBS.job_id(answer)


@pytest.mark.parametrize(
    ("line", "session_id"),
    [
        ("Submit_arguments = -N a /s/abc/job_script_content.sh", "abc"),
        ("Submit_arguments = -o /s/abc/job_script_content.sh mine.sh", ""),
        ("Job_Name = STDIN", ""),
        ("Job_Name = slipway-lab", None),
    ],
)
def test_a_job_is_a_sessions_or_nobodys_or_does_not_tell(line, session_id):
    assert status_with("job_state = R", line).session_id == session_id


@pytest.mark.parametrize("attribute", ["run_count", "start_count"])
@pytest.mark.parametrize(
    ("state", "starts", "run", "was_requeued"),
    [("Q", 0, "", False), ("R", 1, "1", False), ("Q", 1, "", True), ("R", 2, "2", True)],
)
def test_a_rerun_is_told_by_the_count_of_starts(attribute, state, starts, run, was_requeued):
    status = status_with(f"job_state = {state}", f"{attribute} = {starts}")
    assert (status.run, status.was_requeued) == (run, was_requeued)
