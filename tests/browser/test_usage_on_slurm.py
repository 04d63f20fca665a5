"""A known load on a real Slurm, from its card to the form of its next launch."""

import re
import time

import pytest
from playwright.sync_api import expect

from tests.services.browser import assert_accessible, follow
from tests.services.loads import holding
from tests.services.waiting import wait_for

MEGABYTES = 480
# The machine is shared, so the load says how much CPU time it really got.
LOAD = """
while True:
    sum(range(10**6))
    time.sleep(0.01)
    print(time.time(), time.process_time(), file=open('load', 'a'))
"""
APP = {
    "manifest.yml": "name: Solver\n",
    "form.yml": """
cluster: "*"
form: [cores, memory]
attributes:
  cores: {widget: number_field, label: Cores, value: 4, min: 1}
  memory: {widget: number_field, label: Memory in MB, value: 512, min: 1}
""",
    "submit.yml.j2": """
batch_connect: {sample_seconds: 3}
script: {wall_time: 3600, native: ["-c", "{{ cores }}", "--mem={{ memory }}"]}
""",
    "template/script.sh": f"#!/bin/bash\n{holding(MEGABYTES, LOAD)}",
}


@pytest.fixture
def portal(start_portal, slurm):
    portal = start_portal(slurm.clusters)
    portal.import_app("solver", APP)
    yield portal
    slurm.cancel_all()


def cpu_time_at(folder, moment):
    lines = (folder / "load").read_text().splitlines()[:-1]
    times = [tuple(map(float, line.split())) for line in lines]
    return min(times, key=lambda each: abs(each[0] - moment))[1]


def test_a_known_load_is_reported_and_sizes_the_next_launch(portal, page):
    page.on("dialog", lambda dialog: dialog.accept())
    portal.sign_in(page).goto(f"{portal.url}/apps/solver/")
    follow(page.get_by_role("button", name="Launch"))
    card = page.locator("article.session")
    expect(card).to_contain_text("of 4 cores")
    expect(card).to_contain_text("of its 512 MB of memory")
    expect(page).to_have_title(re.compile("nearly out of memory"))
    [session] = portal.api("GET", "sessions").json()["items"]
    [folder] = (path.parent for path in portal.sessions.rglob("load"))

    def after_a_while():
        usage = portal.api("GET", f"sessions/{session['id']}").json()["usage"]
        return usage["core_seconds"] > 2 and usage

    usage = wait_for(after_a_while)
    assert session["requested"]["memory_bytes"] == 512 << 20
    assert usage["memory_bytes"] == pytest.approx(MEGABYTES << 20, rel=0.1)
    assert usage["peak_memory_bytes"] == pytest.approx(MEGABYTES << 20, rel=0.1)
    assert_accessible(page)

    card.get_by_role("button", name="Cancel").click()
    expect(card).to_contain_text("Average CPU")
    wait_for((folder / "job_ended").exists)
    own_time = cpu_time_at(folder, time.time())

    def at_its_end():
        usage = portal.api("GET", f"sessions/{session['id']}").json()["usage"]
        return usage["core_seconds"] == pytest.approx(own_time, rel=0.1) and usage

    wait_for(at_its_end, f"{own_time} core-seconds")

    page.goto(f"{portal.url}/apps/solver/")
    expect(page.locator("#past-runs")).to_contain_text(re.compile(r"last run peaked at 4\d\d MB"))
    button, memory = page.get_by_role("button", name="Ask for 1 GB"), page.get_by_label("Memory")
    expect(button).to_be_enabled()
    expect(memory).to_have_value("512")
    assert_accessible(page)
    button.click()
    expect(memory).to_have_value("1024")
    expect(page.get_by_label("Cores")).to_have_value("4")
    expect(page.locator("#plan-command")).to_contain_text("--mem=1024")
    expect(button).to_have_count(0)
