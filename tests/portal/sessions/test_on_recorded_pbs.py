"""Sessions on a PBS whose programs play a real server's answers back."""

from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest
from django.utils import timezone

from portal.clusters.inventories import inventory_for
from portal.clusters.refresh import refresh_inventory
from portal.core.site import current_site
from portal.sessions.models import Session
from slipway.model.command import Command
from tests.portal.sessions.conftest import Launches
from tests.slipway.schedulers.pbs.second_server import noted, server

QSTAT = """\
case "$*" in
  -B*) cat server ;;
  -Q*) cat queues ;;
  "-f -w") cat jobs ;;
  *) echo "qstat: Unknown Job Id 1.head" >&2; exit 153 ;;
esac"""
LISTINGS = {
    "server": "qstat -B -f -F json",
    "queues": "qstat -Q -f -F json",
    "nodes": "pbsnodes -a -v -F json",
    "resources": "qmgr -c list resource",
}


@pytest.fixture
def launches(researcher, tmp_path, monkeypatch):
    programs = {"qstat": QSTAT, "pbsnodes": "cat nodes", "qmgr": "cat resources"}
    for name, script in {**programs, "qsub": "echo 1.head"}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\ncd {tmp_path}\n{script}\n")
        (tmp_path / name).chmod(0o755)
    for name, line in LISTINGS.items():
        (tmp_path / name).write_text(server(is_idle=True)(Command(tuple(line.split()))).stdout)
    (tmp_path / "jobs").touch()
    (clusters := tmp_path / "clusters").mkdir()
    (clusters / "pbs.yml").write_text(f"v2: {{job: {{adapter: pbspro, bin: {tmp_path}}}}}")
    monkeypatch.setenv("SLIPWAY_CLUSTERS", str(clusters))
    current_site.cache_clear()
    refresh_inventory(current_site().clusters["pbs"])
    return Launches(researcher, clusters, None)


def submit(launches, *native):
    files = {
        "form.yml": "cluster: pbs\nform: [ending]",
        "submit.yml.j2": f"script: {{native: {list(native)}}}",
    }
    return launches.submit(files=files)


def list_as(note, session, folder, state="Q"):
    """The recorded job, under the session's own id, owner and folder."""
    lines = noted(note)["stdout"].split("\n\n")[0].split("\n")[1:]
    own = [
        "Job Id: 1.head",
        f"    Job_Owner = {session.unix_name}@head",
        f"    job_state = {state}",
        f"    Submit_arguments = {session.folder}/job_script_content.sh",
    ]
    (folder / "jobs").write_text("\n".join([*own, *lines]))


def test_the_card_of_a_job_that_can_never_run_says_so(launches, tmp_path):
    session = submit(launches, "-l", "select=1:ncpus=17")
    list_as("Can never run", session, tmp_path)
    launches.follow(session, until=lambda: "never run: no node has 17 cores" in session.reason)
    assert session.state == "queued"


def test_the_card_says_what_the_job_was_not_given(launches, tmp_path):
    session = submit(launches)
    list_as("rack=r1", session, tmp_path, "R")
    resources = launches.follow(session, "starting").resources
    assert resources.startswith("1 node, 1 core for 1 hour on workq. PBS ignored rack=r1")


def test_a_job_that_its_routing_queue_dropped_gets_the_previews_reason(launches):
    session = submit(launches, "-q", "route", "-l", "select=1:ncpus=6,walltime=02:00:00")
    assert "no destination of route takes it" in launches.follow(session, "failed").reason


@pytest.mark.parametrize(
    ("code", "seconds_left", "state", "words"),
    [
        (3, 20, "failed", "exit code 3"),
        (143, 20, "completed", "time limit"),
        (143, 3000, "cancelled", "outside Slipway"),
    ],
)
def test_without_history_the_end_marker_tells_why(launches, code, seconds_left, state, words):
    session = submit(launches)
    now = timezone.now()
    ends = now + timedelta(seconds=seconds_left)
    Session.objects.update(state="running", started_at=now, expires_at=ends)
    Path(session.folder, "job_ended").write_text(f"{code}\n")
    assert words in launches.follow(session, state).reason


def test_a_user_is_offered_no_queue_whose_access_list_leaves_them_out(launches, monkeypatch):
    account = replace(launches.user.unix_user, uid=1000)  # root is offered every queue
    monkeypatch.setattr(type(launches.user), "unix_user", property(lambda user: account))
    offered = [queue.name for queue in inventory_for(launches.user, "pbs").queues]
    assert offered == ["workq", "debug", "big", "stopped", "route"]
