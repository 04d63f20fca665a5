import os
import shutil
import signal
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from slipway.model import session_files
from tests.services.job_scripts import processes_of
from tests.services.waiting import wait_for

pytestmark = pytest.mark.system

SHOW_SCREEN = "xdpyinfo | grep dimensions > screen; sleep 600"

# No registry has TurboVNC. This takes its vncserver's arguments, and leaves a daemon as it does.
TURBOVNC = """#!/bin/bash
[[ $1 == --help ]] && { echo "TurboVNC Server v2.2.5: [-nohttpd] [-noxstartup]" >&2; exit 255; }
echo "$*" > arguments
Xtigervnc "$1" -rfbport $((5900 + ${1#:})) -rfbauth "$3" -localhost >> "$5" 2>&1 &
until grep -qs "created VNC server" "$5"; do kill -0 $! || exit 255; sleep 0.1; done
"""


@pytest.fixture
def run_job(run_job):
    """Its jobs have two displays that no other test's job takes as soon as one is free.

    Others draw from 1 to 99. An abstract socket claims the pair among all tests on the machine.
    """
    with socket.socket(socket.AF_UNIX) as claim:
        for first in range(200, 999, 2):
            with suppress(OSError):
                claim.bind(f"\0slipway-test-displays-{first}")
                break
        draw = f"[[ $2 == 1-99 ]] && echo {first} {first + 1}"
        shuf = f'shuf() {{ {draw} || command shuf "$@"; }}'
        yield lambda *script, header="", **keys: run_job(
            *script, header=f"{shuf}\n{header}", **keys
        )


def assert_nothing_is_left(job, connection):
    display = connection.values["display"]
    assert processes_of(job.folder) == []
    assert not Path(f"/tmp/.X{display}-lock").exists()
    assert not Path(f"/tmp/.X11-unix/X{display}").exists()
    for port in connection.ports:
        with socket.socket() as probe:
            assert probe.connect_ex(("127.0.0.1", port)) != 0


def test_two_desktops_on_one_node_keep_apart_and_leave_nothing(run_job):
    jobs = [run_job(SHOW_SCREEN, template="vnc", geometry=size) for size in ("640x480", "800x600")]
    first, second = (job.connection for job in jobs)
    assert first.ports.isdisjoint(second.ports)
    assert first.values["password"] != second.values["password"]
    assert "640x480" in jobs[0].text("screen") and "800x600" in jobs[1].text("screen")

    assert jobs[0].cancel() == 143
    assert_nothing_is_left(jobs[0], first)
    with socket.create_connection(("127.0.0.1", second.port)) as viewer:
        assert viewer.recv(4) == b"RFB "


def test_passwords_stay_private_even_under_set_x(run_job):
    job = run_job(template="vnc", header="set -eux", name="mine", idle=600, extra_args="-vgl")
    secrets = [job.connection.values[key] for key in ("password", "spassword")]
    seen = [str(process.info) for process in processes_of(job.folder)]
    seen += [
        path.read_text(errors="replace")
        for path in job.folder.iterdir()
        if path.stat().st_mode & 0o044
    ]
    assert len(set(secrets)) == 2 and "+ start_vnc" in job.log
    assert not any(secret in text for secret in secrets for text in seen)


def test_on_this_machine_the_servers_listen_on_loopback_only(run_job):
    job = run_job(template="vnc")
    ports = job.connection.ports
    listening = {each.laddr for each in psutil.net_connections() if each.status == "LISTEN"}
    assert {each for each in listening if each.port in ports} == {("127.0.0.1", p) for p in ports}


def test_only_the_session_can_open_its_display(run_job):
    display = run_job(template="vnc").connection.values["display"]
    stranger = subprocess.run(["xdpyinfo"], env={"DISPLAY": f":{display}"}, capture_output=True)
    assert b"Authorization required" in stranger.stderr


def test_the_lock_of_a_server_that_was_killed_is_removed(run_job):
    job = run_job(template="vnc")
    connection = job.connection
    psutil.Process(int(Path(f"/tmp/.X{connection.values['display']}-lock").read_text())).kill()
    job.cancel()
    assert_nothing_is_left(job, connection)


@pytest.mark.parametrize(
    ("missing", "package"),
    [("vnc", "tigervnc-standalone-server"), ("websockify", "package websockify")],
)
def test_a_missing_program_says_what_to_install(run_job, tmp_path, missing, package):
    (tmp_path / "bin").mkdir()
    for program in Path("/usr/bin").iterdir():
        if missing not in program.name:
            (tmp_path / "bin" / program.name).symlink_to(program)
    job = run_job(template="vnc", environment={"PATH": str(tmp_path / "bin")})
    assert job.wait() == 127
    assert package in job.log
    assert processes_of(job.folder) == []


def test_a_server_that_does_not_start_shows_its_log(run_job):
    job = run_job(template="vnc", extra_args="-no-such-option")
    assert job.wait() == 1
    assert "Unrecognized option: -no-such-option" in job.log
    assert not (job.folder / session_files.CONNECTION).exists()


def test_turbovnc_is_driven_through_vncserver_and_renews_the_password(run_job, tmp_path):
    (tmp_path / "vncserver").write_text(TURBOVNC)
    (tmp_path / "vncserver").chmod(0o755)
    (tmp_path / "vncpasswd").symlink_to(shutil.which("tigervncpasswd"))
    wrapper = f"export PATH={tmp_path}:{os.defpath}\n%s"
    job = run_job(template="vnc", script_wrapper=wrapper, idle=300, extra_args="-listen tcp")
    before = job.connection
    arguments = job.text("arguments")
    assert "-noxstartup" in arguments and "-nohttpd" in arguments
    assert arguments.endswith("-idletimeout 300 -listen tcp\n")

    def renewed():
        with (job.folder / "vnc.log").open("a") as log:
            log.write("Full-control authentication enabled for 127.0.0.1\n")
        return job.connection.values["password"] != before.values["password"]

    wait_for(renewed)
    assert job.connection.values["spassword"] == before.values["spassword"]
    job.cancel()
    assert_nothing_is_left(job, before)


def test_a_display_is_used_again_after_a_job_that_could_not_clean_up(run_job):
    killed = run_job(template="vnc")
    display = killed.connection.values["display"]
    server = int(Path(f"/tmp/.X{display}-lock").read_text())
    os.kill(server, signal.SIGKILL)
    wait_for(lambda: not psutil.pid_exists(server))  # its job reaps it; init may not
    os.killpg(killed.process.pid, signal.SIGKILL)
    assert run_job(template="vnc").connection.values["display"] == display
