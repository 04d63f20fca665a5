import re
from pathlib import Path

import pytest
from django.urls import reverse

from portal.sessions import actions, states, tasks
from portal.sessions.models import Session
from portal.sessions.worker import remove
from tests.services.waiting import wait_for

FILES = {
    "template/login.conf.erb": "key=<%= [context.secret].pack('m0') %>\n",
    "template/input.txt.erb": "steps=<%= context.partition %>\n",
}


@pytest.fixture
def session(launches, client, researcher):
    """One with a folder and no job."""
    client.force_login(researcher)
    return launches.submit(files=FILES, partition="nowhere", secret="open-sesame")


def address(name, session):
    return reverse(f"sessions:{name}", args=[session.pk])


def names_in(session):
    return {each.name for each in Path(session.folder).iterdir()}


def write(session, *names):
    for name in names:
        with Path(session.folder, name).open("a") as file:
            file.write("42\n")


def test_a_live_session_is_not_removed(client, session):
    Session.objects.update(state="unknown")
    answer = client.post(address("remove", session), headers={"HX-Request": "true"})
    assert answer.status_code == 409
    assert "script.sh" in names_in(session)


def test_a_folder_with_nothing_of_the_jobs_goes_with_its_card(client, session):
    assert "left no files" in client.post(address("remove", session), follow=True).text
    assert not Path(session.folder).exists()
    for name in ("detail", "files"):
        assert client.get(address(name, session)).status_code == 404


def test_the_jobs_work_stays_and_files_with_passwords_go_even_if_changed(client, session):
    work = {"result.csv", "output.log", "data.txt", "input.txt"}
    write(session, *work, "login.conf", "job_script_options.json", "connection.yml", "vnc.passwd")

    page = client.post(address("remove", session), follow=True).text

    assert names_in(session) == work
    assert "4 files (" in page and session.folder in page
    assert address("files", session) in client.get("/sessions/").text
    result = client.get(address("download", session), {"path": "result.csv"})
    assert b"".join(result.streaming_content) == b"42\n"


def test_a_vnc_password_file_that_the_app_named_goes_too(launches):
    submit = "batch_connect: {template: vnc, vnc_passwd: mine.pw}\nscript: {queue_name: nowhere}"
    session = launches.submit(files={"submit.yml.j2": submit})
    write(session, "mine.pw", ".Xauthority")
    assert remove.remove_session(session) is None


def test_the_rest_is_deleted_only_by_a_second_choice_for_the_amount_that_was_shown(client, session):
    def shown():
        page = client.get(address("files", session)).text
        return {"rest": re.search(r'name="rest" value="([^"]+)"', page)[1]}

    write(session, "result.csv")
    for _ in range(2):
        client.post(address("remove", session))
    assert "Delete 1 file (3\xa0bytes)" in client.get(address("files", session)).text

    before = shown()
    write(session, "late.csv")
    client.post(address("remove", session), before)
    assert names_in(session) == {"result.csv", "late.csv"}

    client.post(address("remove", session), shown())
    assert not Path(session.folder).exists()


def test_remove_right_after_cancel_lets_the_job_finish_saving(launches):
    saving = {"template/clean.sh": "for n in 1 2 3; do sleep 0.3; cp data.txt saved-$n; done\n"}
    session = launches.follow(launches.submit(files=saving), "running")
    actions.cancel(session)
    wait_for(lambda: tasks.stop("slurm") or not Session.objects.get().is_live)

    remove.remove_session(Session.objects.get())

    assert names_in(session) == {"output.log", "saved-1", "saved-2", "saved-3"}


def test_a_launch_that_is_cancelled_while_it_is_staged_leaves_no_files(launches, monkeypatch):
    record_attempt = states.record_attempt
    monkeypatch.setattr(
        states, "record_attempt", lambda session: record_attempt(actions.cancel(session))
    )
    session = launches.submit(files=FILES, secret="open-sesame")
    assert session.state == "cancelled"
    assert not Path(session.folder).exists()
