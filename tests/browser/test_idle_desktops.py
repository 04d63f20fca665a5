"""Four real desktops on a real Slurm, under a rule that warns after 15 s and ends after 36."""

import getpass
import socket

import yaml
from playwright.sync_api import expect

from tests.browser.connecting import Launched
from tests.services.browser import assert_accessible
from tests.services.waiting import wait_for

APP = {
    "manifest.yml": "name: Plain\n",
    "form.yml": "cluster: slurm\nform: [work]\nattributes: {work: {label: Work, value: sleep 900}}",
    "submit.yml.j2": "batch_connect: {template: vnc, sample_seconds: 2}\nscript: {wall_time: 540}",
    "template/script.sh.j2": "#!/bin/bash\neval {{ work }}\n",
}
COMPUTES = "while :; do timeout 0.2 sh -c 'while :; do :; done'; sleep 0.3; done"


def test_only_the_idle_desktop_is_warned_and_ended(start_portal, slurm, smtp, page):
    rules = {
        "idle": {"warn_minutes": 0.25, "end_minutes": 0.6},
        "more_time": {"most_hours": 1, "operator": getpass.getuser()},
    }
    local = {"vnc": {"listen_address": "127.0.0.1", "set_host": "host=localhost"}}
    cluster = {"job": dict(slurm.cluster.section("job")), "slipway": rules, "batch_connect": local}
    mail = {"EMAIL_URL": smtp.url, "SLIPWAY_MAIL_DOMAIN": "example.org"}
    portal = start_portal({"slurm": yaml.safe_dump({"v2": cluster})}, mail)
    portal.import_app("plain", APP)
    portal.sign_in(page)

    def launch(work="sleep 900"):
        page.goto(f"{portal.url}/apps/plain/")
        page.get_by_label("Work").fill(work)
        return Launched(portal, page)

    def of(session):
        return portal.api("GET", f"sessions/{session.id}").json()

    computing, native, typed_in, idle = launch(COMPUTES), launch(), launch(), launch()
    wait_for((native.folder / "connection.yml").exists)
    with socket.create_connection(("127.0.0.1", native.connection.port)):
        keyboard, tab = typed_in.connect(), idle.connect()

        def while_typing(condition):
            def check():
                keyboard.locator("#screen canvas").press("a")
                keyboard.wait_for_timeout(500)
                return condition()

            wait_for(check, lambda: of(idle), 120)

        while_typing(tab.get_by_role("button", name="Keep it").is_visible)
        while_typing(lambda: of(idle)["state"] == "cancelled")
        assert "rule for idle sessions" in of(idle)["reason"]
        assert [of(each)["state"] for each in (computing, native, typed_in)] == ["running"] * 3

    expect(tab.locator("#status")).to_contain_text("idle")
    wait_for(lambda: any("was ended" in subject for _, subject in smtp.subjects))
    assert any(subject.startswith("Plain ends in") for _, subject in smtp.subjects)

    keyboard.bring_to_front()
    expect(keyboard.locator("#time-warning")).to_be_visible()
    assert_accessible(keyboard)
    keyboard.get_by_role("button", name="Add an hour").click()
    expect(keyboard.locator("#time-left")).to_contain_text("1 h")
    expect(keyboard.locator("#time-warning")).to_be_hidden()

    for path in (
        "sessions/",
        "manage/usage/?by=app&by=month",
        "accounts/mail/",
        "sessions/all/?order=idle",
    ):
        page.goto(f"{portal.url}/{path}")
        assert_accessible(page)
    page.get_by_label("Tick all").check()
    page.once("dialog", lambda question: question.accept())
    page.get_by_role("button", name="Cancel the ticked sessions").click()
    wait_for(lambda: not slurm.jobs(states="running"))
