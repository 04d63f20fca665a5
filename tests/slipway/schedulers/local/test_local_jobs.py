import json
import os
from pathlib import Path

import psutil
import pytest

from slipway.model.cluster import Cluster
from slipway.model.command import CommandError
from slipway.model.inventory import Inventory
from slipway.model.job import Resources, one_option_to_a_line
from slipway.schedulers.matching.nodes import ComputeNode, group_nodes
from slipway.schedulers.registry import scheduler_for
from tests.services.jobs import job_with, run, staged, status_once, submit
from tests.services.waiting import wait_for

pytestmark = pytest.mark.slow
DAEMON = "(setsid env -i sleep 600 & echo $! > daemon.new; mv daemon.new daemon)"


@pytest.fixture
def records(tmp_path):
    return tmp_path / "records"


@pytest.fixture
def local(records):
    scheduler = scheduler_for(Cluster("local", {"job": {"adapter": "local", "records": records}}))
    yield scheduler
    for job in scheduler.jobs(run, []):
        scheduler.cancel(run, job.id)


def process_noted_in(job, name):
    path = Path(job.folder, name)
    return psutil.Process(int(wait_for(lambda: path.exists() and path.read_text())))


def is_gone(process):
    return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE


def test_a_job_runs_in_its_folder_with_its_variables_and_arguments(local, tmp_path):
    keys = {"job_environment": {"A": "x,y", "PYTHONHOME": "/nowhere"}, "args": ("--time", "b c")}
    job = staged(tmp_path, 'echo "$PWD $A $1 $2"; echo oops >&2', **keys)
    ended = status_once(local, submit(local, job), "ended")
    assert (ended.ending, ended.exit_code, ended.session_id) == ("completed", 0, job.session_id)
    assert Path(job.folder, "output.log").read_text() == f"{job.folder} x,y --time b c\noops\n"


@pytest.mark.parametrize(
    ("script", "reason"), [("exit 7", "exit code 7"), ("kill -9 $$", "signal 9")]
)
def test_a_failed_job_says_how(local, tmp_path, script, reason):
    ended = status_once(local, submit(local, staged(tmp_path, script)), "ended")
    assert ended.ending == "failed"
    assert reason in ended.reason


def test_cancel_ends_even_a_daemon_with_its_own_session(local, tmp_path):
    job = staged(tmp_path, f"{DAEMON}; sleep 600", wall_time=600)
    job_id = submit(local, job)
    daemon = process_noted_in(job, "daemon")
    assert 0 < status_once(local, job_id, "running").seconds_left <= 600
    local.cancel(run, job_id)
    assert status_once(local, job_id, "ended").ending == "cancelled"
    assert is_gone(daemon)


def test_a_job_that_ends_leaves_no_daemon(local, tmp_path):
    job = staged(tmp_path, DAEMON)
    status_once(local, submit(local, job), "ended")
    assert not psutil.pid_exists(int(Path(job.folder, "daemon").read_text()))


def test_the_time_limit_ends_a_job(local, tmp_path):
    job_id = submit(local, staged(tmp_path, "sleep 600", wall_time=1))
    assert status_once(local, job_id, "ended").ending == "time"


def test_a_job_whose_supervisor_was_killed_is_ended(local, tmp_path):
    job = staged(tmp_path, "echo $$ > script; sleep 600")
    job_id = submit(local, job)
    script = process_noted_in(job, "script")
    script.parent().kill()
    assert status_once(local, job_id, "ended").ending == "node"
    assert is_gone(script)


def test_a_job_of_another_machine_with_the_same_home_is_unknown(local, records):
    records.mkdir()
    os.mkfifo(records / "1.pipe")
    record = {"id": "1", "script": "s", "seconds": 9, "started_at": 0, "host": "far", "token": "t"}
    (records / "1.json").write_text(json.dumps(record))
    assert local.job(run, "1").state == "unknown"
    with pytest.raises(CommandError, match="runs on far"):
        local.cancel(run, "1")
    (records / "1.json").unlink()


def test_old_records_are_forgotten_and_their_ids_not_reused(local, records, tmp_path):
    for _ in range(2):
        job_id = submit(local, staged(tmp_path, "true"))
        status_once(local, job_id, "ended")
        os.utime(records / f"{job_id}.json", (0, 0))
    assert submit(local, staged(tmp_path, "true")) == "3"
    assert local.job(run, "1") is None


def test_a_folder_that_is_missing_is_named(local, tmp_path):
    with pytest.raises(CommandError, match="/no/such: No such file"):
        submit(local, staged(tmp_path, "true", workdir="/no/such"))


def test_another_schedulers_native_is_ignored_with_a_note(local):
    submission = local.submission(job_with("--gres=gpu:1"), local.inventory(run))
    assert "--gres=gpu:1" not in submission.command.argv
    assert [(each.rule, each.severity) for each in submission.diagnostics] == [
        ("ignored-locally", "note")
    ]
    assert submission.verdict.fits is None
    assert "ignoring native" in submission.verdict.text


@pytest.mark.parametrize(
    ("keys", "fits", "text"),
    [
        ({"resources": Resources(1, 4, 8192)}, True, "starts at once"),
        ({"resources": Resources(cores=64)}, False, "has 4 cores; you asked for 64"),
        ({"cores": 5}, False, "has 4 cores; you asked for 5"),
        ({"resources": Resources(memory_mb=16384)}, False, "has 8 GB of memory; you asked for 16"),
        ({"resources": Resources(gpus=1)}, False, "has no GPU; you asked for 1"),
        ({"gpus_per_node": 2}, False, "has no GPU; you asked for 2"),
        ({"resources": Resources(nodes=2)}, False, "is one node; you asked for 2"),
        ({"resources": Resources(features=("ib",))}, None, "ignoring resources.features"),
        ({"queue_name": "gpu"}, None, "ignoring queue_name"),
    ],
)
def test_only_what_the_machine_has_is_approved(local, keys, fits, text):
    machine = Inventory(0, node_groups=group_nodes([ComputeNode("here", 4, 8192)]))
    submission = local.submission(job_with(**keys), machine)
    assert submission.verdict.fits is fits
    assert text in submission.verdict.text
    assert any(each.severity == "warning" for each in submission.diagnostics) == (fits is False)


def test_each_line_of_the_command_has_a_reason_of_its_own(local):
    lines = one_option_to_a_line(local.submission(job_with(), None).words)
    reasons = [line[0].origin.added_because for line in lines[:4]]
    assert lines[3][0].text == "submit"
    assert len(set(filter(None, reasons))) == 4


def test_a_job_with_a_home_of_its_own_is_still_followed(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    local = scheduler_for(Cluster("local", {"job": {"adapter": "local"}}))
    job_id = submit(local, staged(tmp_path, "true", job_environment={"HOME": f"{tmp_path}/own"}))
    assert [job.id for job in local.jobs(run, [])] == [job_id]
