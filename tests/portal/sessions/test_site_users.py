"""Real Unix users launch through a portal that is not root and cannot see their jobs."""

import stat
from pathlib import Path

import pytest

from tests.portal.sessions.sleeper import APP
from tests.services.slurm import PARTITIONS, running_slurm
from tests.services.waiting import wait_for


@pytest.fixture(scope="module")
def private_slurm(unix_users):
    partitions = {**PARTITIONS, "unlisted": "Nodes=ALL Hidden=YES"}
    with running_slurm(partitions=partitions, settings={"PrivateData": "jobs"}) as slurm:
        for user in (unix_users.first, unix_users.second):
            slurm.add_user(user.name)
        yield slurm


@pytest.fixture(params=["sudo", "ssh"])
def site(request, unix_users, sshd, private_slurm, start_portal):
    account = unix_users.portal
    environment = {
        "HOME": account.home,
        "PATH": "/usr/bin:/bin",
        "SLIPWAY_SITE": "1",
        "SLIPWAY_SESSIONS_ROOT": "~/sessions",
        "SLIPWAY_POLL_SECONDS": "1",
        "SLIPWAY_RUNNER": request.param,
        "SLIPWAY_SSH_HOST": sshd.host,
        "SLIPWAY_SSH_CONFIG": sshd.config,
    }
    portal = start_portal(private_slurm.clusters, environment, user=account.name)
    portal.import_app("sleeper", APP)
    yield portal
    private_slurm.cancel_all()


def test_each_job_runs_as_its_own_user_and_never_looks_finished(site, unix_users, private_slurm):
    def reaches(user, state):
        session = site.api("GET", f"sessions/{ids[user]}", user.name).json()
        assert session["state"] not in {"completed", "failed", "cancelled"} - {state}, session
        return session["state"] == state and session

    first, second, ids = unix_users.first, unix_users.second, {}
    for user, partition in ((first, "batch"), (second, "unlisted")):
        launch = {"app": "sleeper", "values": {"partition": partition}}
        ids[user] = site.api("POST", "sessions", site.add_user(user.name), json=launch).json()["id"]

    for user in (first, second):
        session = wait_for(lambda user=user: reaches(user, "running"))
        assert f"{session['job_id']} {user.name}" in private_slurm.jobs("%i %u", "running")
        folder = Path(user.home, "sessions", ids[user]).stat()
        assert (folder.st_uid, stat.S_IMODE(folder.st_mode)) == (user.uid, 0o700)
    assert not private_slurm.run("squeue", "-ah", user=unix_users.portal.name).stdout

    assert site.api("DELETE", f"sessions/{ids[first]}", second.name).status_code == 404
    site.api("DELETE", f"sessions/{ids[first]}", first.name).raise_for_status()
    wait_for(lambda: reaches(first, "cancelled"))
    wait_for(lambda: private_slurm.jobs("%u", "running") == [second.name])
    assert reaches(second, "running")
