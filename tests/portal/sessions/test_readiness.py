"""A session is running once its port answers."""

from datetime import timedelta
from pathlib import Path

import pytest
from django.urls import reverse
from django.utils import timezone

from portal.clusters.refresh import refresh_inventory
from portal.core.site import current_site
from portal.sessions import tasks
from portal.sessions.models import Session
from tests.services.waiting import wait_for

# It serves only while the file `serve` exists.
SERVER = {
    "submit.yml.j2": "batch_connect: {template: basic, set_host: host=localhost}",
    "template/before.sh": "port=$(find_port)\n",
    "template/script.sh.j2": """#!/bin/bash
echo loading the model
while :; do
  until [ -e serve ]; do sleep 0.1; done
  /usr/bin/python3 -m http.server --bind 127.0.0.1 "$port" &
  while [ -e serve ]; do sleep 0.1; done
  kill $!
done
""",
}


@pytest.fixture(autouse=True)
def _the_nodes_addresses_are_known(launches):
    refresh_inventory(current_site().clusters["slurm"])


def a_minute_after_its_start(session):
    Session.objects.filter(pk=session.pk).update(started_at=timezone.now() - timedelta(minutes=1))
    tasks.watch("slurm")
    session.refresh_from_db()


def card(client, session):
    client.force_login(session.user)
    return client.get(session.get_absolute_url()).text


def test_it_starts_until_its_port_answers_and_says_when_it_stops(launches, client):
    session = launches.follow(launches.submit(files=SERVER), "starting")
    wait_for(Path(session.folder, "connection.yml").exists)
    a_minute_after_its_start(session)
    assert session.state == "starting"
    assert "to answer on port" in session.reason and "Connection refused" in session.reason
    last_lines = reverse("sessions:last_lines", args=[session.pk])
    assert last_lines in card(client, session) and "/connect/" not in card(client, session)
    wait_for(lambda: "loading the model" in client.get(last_lines).text)

    (serve := Path(session.folder, "serve")).touch()
    launches.follow(session, "running")
    assert (session.reason, session.can_connect) == ("", True)

    def says(words):
        tasks.recheck("slurm")
        return launches.follow(session, "running").reason.startswith(words) and session.reason

    serve.unlink()
    assert f"port {session.port} " in wait_for(lambda: says("The app has stopped answering"))
    assert "stopped answering" in card(client, session)
    serve.touch()
    wait_for(lambda: not says("The app"))


def test_a_port_that_listens_and_hangs_up_is_not_ready(launches):
    hangs_up = (
        "import os, socket\n"
        "server = socket.create_server(('127.0.0.1', int(os.environ['port'])))\n"
        "while True: server.accept()[0].close()\n"
    )
    script = {"template/script.sh.j2": f"#!/usr/bin/python3\n{hangs_up}"}
    script["template/after.sh"] = 'wait_until_port_used "127.0.0.1:$port" 60\n'
    session = launches.follow(launches.submit(files=SERVER | script), "starting")
    wait_for(Path(session.folder, "connection.yml").exists)
    a_minute_after_its_start(session)
    assert session.state == "starting" and "to answer on port" in session.reason


def test_a_slow_start_without_connection_yml_says_so(launches):
    session = launches.submit(files={"template/before.sh": "sleep 600\n"})
    assert launches.follow(session, "starting").reason == ""
    a_minute_after_its_start(session)
    assert "before.sh" in session.reason


def test_a_host_that_the_proxy_would_refuse_is_never_tried(launches, monkeypatch):
    monkeypatch.delattr("portal.sessions.worker.ready.knock")
    elsewhere = {"submit.yml.j2": "batch_connect: {template: basic, set_host: host=127.0.0.99}"}
    session = launches.submit(files=SERVER | elsewhere)
    launches.follow(session, until=lambda: "not one of its nodes" in session.reason)
    assert session.state == "starting"


def test_an_app_that_names_no_port_runs_as_a_batch_job(launches, client):
    session = launches.follow(launches.submit(), "running")
    assert session.is_batch_job and not session.can_connect
    assert "batch job" in card(client, session) and "/connect/" not in card(client, session)
    assert client.get(reverse("connect:open", args=[session.pk])).url == session.get_absolute_url()


def test_one_with_no_port_keeps_its_own_page(launches):
    session = launches.submit(files={"view.html.erb": "<p>ssh <%= host %></p>"})
    assert launches.follow(session, "running").can_connect
