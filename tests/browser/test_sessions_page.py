import re

import pytest
from playwright.sync_api import expect

from tests.portal.sessions.sleeper import APP
from tests.services.browser import assert_accessible, follow
from tests.services.waiting import wait_for

CHATTY = APP | {
    "submit.yml.j2": "script: {submit_as_hold: true, wall_time: 3600}",
    "template/script.sh.j2": '#!/bin/bash\nwhile sleep 0.3; do seq -f "line %g" 40; done',
    "view.html.erb": "<p>It has no port, so this page is what Connect opens.</p>",
    "info.md.erb": "Job **<%= job_id %>** is yours.",
}
SHOWS_ITS_END = """(box) => {
  const text = document.createRange();
  text.selectNodeContents(box);
  const [all, seen] = [text, box].map((each) => each.getBoundingClientRect());
  return all.top < seen.top && all.bottom <= seen.bottom;
}"""
RECORD_NOTIFICATIONS = """
window.Notification = class extends EventTarget {
  static permission = "granted";
  constructor(text) { super(); (window.notified ??= []).push(text); }
};
"""


@pytest.fixture
def portal(start_portal, slurm):
    portal = start_portal(slurm.clusters)
    portal.import_app("sleeper", CHATTY)
    yield portal
    slurm.cancel_all()


def test_a_card_follows_its_job_from_the_queue_to_its_removal(portal, page, slurm):
    page.add_init_script(RECORD_NOTIFICATIONS)
    page.on("dialog", lambda dialog: dialog.accept())
    portal.sign_in(page).goto(f"{portal.url}/apps/sleeper/")
    page.get_by_label("Partition").fill("debug")
    follow(page.get_by_role("button", name="Launch"))
    card = page.locator("article.session")
    connect = card.get_by_role("link", name="Connect")

    expect(card).to_have_attribute("data-state", "held")
    expect(connect).to_have_count(0)
    job_id = card.locator(".job-id").inner_text()
    expect(card).to_contain_text(f"Job {job_id} is yours.")
    card.get_by_text("Log", exact=True).click()

    slurm.run("scontrol", "release", job_id)
    expect(connect).to_be_visible()
    expect(page).to_have_title(re.compile("Sleeper is ready"))
    assert page.evaluate("notified") == ["Sleeper is ready"]

    log = card.locator(".log")
    expect(log).to_contain_text("line 40")
    log.focus()
    log.evaluate("log => log.scrollTop = 30")
    length = log.evaluate("log => log.textContent.length")
    slurm.run("scontrol", "update", f"JobId={job_id}", "TimeLimit=9")
    expect(card).to_contain_text("Save your work")
    wait_for(lambda: log.evaluate("log => log.textContent.length") > length)
    expect(log).to_be_focused()
    assert log.evaluate("log => log.scrollTop") == 30

    card.get_by_text("Command", exact=True).click()
    expect(card.locator(".command")).to_contain_text("sbatch")
    assert_accessible(page)

    card.get_by_role("button", name="Cancel").click()
    expect(card).to_have_attribute("data-state", "cancelled")
    expect(connect).to_have_count(0)
    card.get_by_role("link", name="Relaunch").click()
    expect(page.get_by_label("Partition")).to_have_value("debug")

    for address in ("sessions/all/", "sessions/"):
        page.goto(f"{portal.url}/{address}")
        assert_accessible(page)
    card.get_by_role("button", name="Remove").click()
    expect(page.get_by_text("You have no sessions.")).to_be_visible()
    follow(page.get_by_role("link", name="See or delete these files"))
    expect(page.get_by_role("link", name="output.log")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Delete 1 file").click()
    expect(page.get_by_text("is deleted.")).to_be_visible()
    assert not list(portal.sessions.iterdir())


def test_a_running_session_that_fails_says_so_and_shows_the_end_of_its_log(portal, page):
    script = "#!/bin/bash\nuntil [ -e go ]; do sleep 0.1; done\nseq -f '%0240g' 20\nexit 3\n"
    portal.import_app("brittle", APP | {"template/script.sh.j2": script})
    page.add_init_script(RECORD_NOTIFICATIONS)
    portal.sign_in(page)
    launched = portal.api("POST", "sessions", json={"app": "brittle"}).json()
    page.goto(f"{portal.url}/sessions/")
    expect(page.locator("article.session")).to_have_attribute("data-state", "running")

    (portal.sessions / launched["id"] / "go").touch()
    expect(page).to_have_title(re.compile("Sleeper failed"))
    assert page.evaluate("notified")[-1] == "Sleeper failed"
    assert page.locator(".end-of-log").evaluate(SHOWS_ITS_END)


def test_a_running_session_that_is_requeued_says_so(portal, page, slurm):
    portal.import_app("plain", APP)
    page.add_init_script(RECORD_NOTIFICATIONS)
    portal.sign_in(page)
    portal.api("POST", "sessions", json={"app": "plain"}).raise_for_status()
    page.goto(f"{portal.url}/sessions/")
    card = page.locator("article.session")
    expect(card).to_have_attribute("data-state", "running")

    slurm.run("scontrol", "requeue", card.locator(".job-id").inner_text())
    expect(page).to_have_title(re.compile("Sleeper was requeued"))
    expect(card).to_contain_text("was cut short")
    expect(card.get_by_role("link", name="Connect")).to_have_count(0)
    assert "requeued" in portal.api("GET", "sessions").json()["items"][0]["notice"]
