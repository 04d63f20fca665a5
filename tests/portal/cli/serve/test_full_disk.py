"""A real portal, whose data folder is a small tmpfs in a mount namespace of its own."""

import errno
import subprocess
import uuid
from pathlib import Path

import pytest

from tests.services import portal as portals

APP = {
    "manifest.yml": "name: Note\n",
    "form.yml": "cluster: local\nform: [note]\n",
    "template/script.sh": "sleep 600\n",
}
NOTE = "word " * 12_000  # more than the database's files have to spare


@pytest.fixture
def portal(start_portal, monkeypatch):
    portal = start_portal(started=False)
    portal.data.mkdir()
    mount = f"mount -t tmpfs -o size=64m,mode=700 tmpfs {portal.data} && echo && exec cat"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["unshare", "--mount", "sh", "-c", mount], **pipes) as holder:
        assert holder.stdout.readline()
        enter = ("nsenter", f"--target={holder.pid}", "--mount", "--wd=.")
        monkeypatch.setattr(portals, "SLIPWAY", (*enter, *portals.SLIPWAY))
        portal.filler = Path(f"/proc/{holder.pid}/root{portal.data}/filler")
        portal.start().import_app("note", APP)
        yield portal


def test_a_launch_on_a_full_disk_is_refused_clearly_and_works_once_there_is_room(portal):
    browser, form_id = portal.http(), str(uuid.uuid4())

    def by_api(key):
        order = {"app": "note", "values": {"note": NOTE}}
        return portal.api("POST", "sessions", headers={"Idempotency-Key": key}, json=order)

    def by_page():
        body = {"session_id": form_id, "batch_connect_session_context[note]": NOTE}
        return browser.post(f"{portal.url}/apps/note/launch/", body, headers={"HX-Request": "true"})

    def listed():
        return {each["id"]: each["state"] for each in portal.api("GET", "sessions").json()["items"]}

    accepted = [by_api("first").json()["id"]]
    portals.wait_for(lambda: listed() == {accepted[0]: "running"})
    with pytest.raises(OSError, match=rf"Errno {errno.ENOSPC}\b"):
        portal.filler.write_bytes(bytes(64 * 2**20))
    while (refused := by_api(f"key {len(accepted)}")).status_code == 201:
        accepted.append(refused.json()["id"])

    for answer in (refused, by_page()):
        assert (answer.status_code, "disk is full" in answer.text) == (503, True)
    assert listed().keys() == set(accepted)

    portal.filler.unlink()
    accepted += [by_api(f"key {len(accepted)}").json()["id"], form_id]
    assert by_page().ok
    portals.wait_for(lambda: listed() == dict.fromkeys(accepted, "running"), listed)
