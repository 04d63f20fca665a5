import signal

import psutil
import pytest

from tests.services.waiting import wait_for

WAITS = {
    "manifest.yml": "name: Waits\n",
    "form.yml": "cluster: local\nform: []\n",
    "template/script.sh": "#!/bin/bash\nuntil [ -e go ]; do sleep 0.1; done\n",
}


def _is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _reaches(portal, session_id, state):
    def ask():
        return portal.api("GET", f"sessions/{session_id}").json()

    wait_for(lambda: ask()["state"] == state, ask)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "killed"])
def test_no_process_outlives_it_but_its_jobs_do_and_are_found_again(start_portal, how):
    portal = start_portal(environment={"SLIPWAY_POLL_SECONDS": "1"})
    portal.import_app("waits", WAITS)
    processes = psutil.Process(portal.process.pid).children(recursive=True)
    session_id = portal.api("POST", "sessions", json={"app": "waits"}).json()["id"]
    _reaches(portal, session_id, "running")

    assert portal.stop(how) == (0 if how == signal.SIGINT else -how)
    wait_for(lambda: not any(map(_is_alive, processes)), lambda: list(filter(_is_alive, processes)))
    assert "Traceback" not in portal.log

    portal.start()
    (portal.sessions / session_id / "go").touch()
    _reaches(portal, session_id, "completed")


def test_every_process_that_dies_is_started_again(start_portal):
    portal = start_portal()
    portal.api("GET", "apps")
    for child in psutil.Process(portal.process.pid).children():
        child.kill()
    order = {"app": "gpu-check", "cluster": "local"}
    _reaches(portal, portal.api("POST", "sessions", json=order).json()["id"], "completed")
    for name in ("web server", "proxy", "worker", "beat"):
        assert f"The {name} ended" in portal.log
