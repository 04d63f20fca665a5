import socket
import stat

import psutil
import pytest

from slipway.model import session_files
from tests.services.job_scripts import processes_of
from tests.services.waiting import wait_for

pytestmark = pytest.mark.slow


def test_the_hooks_run_in_order_and_share_their_variables(run_job):
    staged = {
        "before.sh": "echo before >> order; export word=shared",
        "after.sh": "until grep -q script order; do sleep 0.1; done; echo after >> order; touch go",
        "clean.sh": "echo clean $word >> order; exit 9",
    }
    job = run_job("echo script $word >> order; until [ -e go ]; do sleep 0.05; done", staged)
    assert job.wait() == 0
    assert job.text("order").splitlines() == ["before", "script shared", "after", "clean shared"]


def test_the_markers_hold_the_job_id_and_the_scripts_exit_code(run_job):
    job = run_job("exit 7", environment={"SLURM_JOB_ID": "42"})
    assert job.wait() == 7
    assert session_files.job_id((job.folder / session_files.STARTED).read_bytes()) == "42"


@pytest.mark.parametrize(
    ("keys", "status"),
    [
        ({"before_script": "exit 3"}, 3),
        ({"after_script": "clean_up 4"}, 4),
        ({"script_wrapper": "exit 5\n%s"}, 5),
        ({"timeout": 0.2}, 124),
        ({"run_script": "true\nexit 6"}, 6),
    ],
)
def test_however_it_ends_the_marker_says_so(run_job, keys, status):
    assert run_job(**keys).wait() == status


def test_connection_yml_is_private_and_keeps_any_value(run_job):
    before = """port=1234 password=$(create_passwd 20) odd=$'a: "b" \\\\ #c\\nd'"""
    job = run_job(before_script=before, conn_params=["odd", "unset"], set_host="host=n1-ib")
    connection = job.connection
    assert (connection.host, connection.port) == ("n1-ib", 1234)
    assert (connection.values["odd"], connection.values["unset"]) == ('a: "b" \\ #c\nd', "")
    assert len(connection.values["password"]) == 20
    assert stat.S_IMODE((job.folder / session_files.CONNECTION).stat().st_mode) == 0o600


def test_the_apps_script_can_call_the_port_functions(run_job):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        job = run_job(
            f"""#!/bin/bash -e
            port_used {port} && wait_until_port_used 127.0.0.1:{port} 1
            find_port localhost {port} {port} && exit 1
            echo $(find_port) $(random_number 5 5) > found""",
            min_port=20000,
            max_port=20999,
        )
        assert job.wait() == 0
    free, five = map(int, job.text("found").split())
    assert (free // 1000, five) == (20, 5)
    assert f"No port from {port}" in job.log


def test_waiting_for_a_port_ends_when_the_script_fails(run_job):
    job = run_job("exit 1", after_script="wait_until_port_used $(find_port) 600 || clean_up 2")
    assert job.wait() == 2
    assert not (job.folder / session_files.CONNECTION).exists()


def test_a_wrapper_can_hand_the_script_to_another_shell(run_job):
    wrapper = "cat << 'INNER' > inner.sh\n%s\nINNER\nenv -i bash inner.sh"
    assert run_job("exit 8", script_wrapper=wrapper).wait() == 8


def test_term_ends_daemons_and_processes_that_ignore_it(run_job):
    script = """(setsid sleep 600 &)
        env -i bash -c 'trap "" TERM; echo $$ > child; exec sleep 600' & wait"""
    job = run_job(script)
    child = psutil.Process(int(job.text("child")))
    wait_for(lambda: processes_of(job.folder))
    assert job.cancel() == 143
    assert processes_of(job.folder) == []
    assert not child.is_running() or child.status() == psutil.STATUS_ZOMBIE


def test_a_job_that_was_submitted_from_this_one_lives_on(run_job):
    other = "(SLURM_JOB_ID=2 setsid bash -c 'echo $$ > other; exec sleep 600' &); sleep 600"
    job = run_job(other, environment={"SLURM_JOB_ID": "1"})
    pid = int(job.text("other"))
    job.cancel()
    [survivor] = processes_of(job.folder)
    survivor.kill()
    assert survivor.pid == pid


def test_a_missing_script_is_named(run_job):
    job = run_job(before_script="rm script.sh")
    assert job.wait() == 127
    assert "script.sh to run" in job.log
