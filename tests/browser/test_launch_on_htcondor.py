"""From a form to jobs on a real HTCondor pool with two slots."""

import json

import pytest
from playwright.sync_api import expect

APP = {
    "manifest.yml": "name: Slot\n",
    "form.yml": "cluster: pool\nform: [requirements]\nattributes:\n"
    "  requirements: {label: Requirements, value: TARGET.GPU_DEVICE >= 0}\n",
    "submit.yml.j2": "script:\n  native:\n"
    "    +GPU_DEVICE: 999\n"
    "    environment: DEVICE=$$([TARGET.GPU_DEVICE])\n"
    "    requirements: {{ requirements }}\n",
    # Each job keeps its slot, so the second gets the other.
    "template/script.sh": 'echo "$_CONDOR_SLOT has device $DEVICE"\nexec sleep 600\n',
}


@pytest.fixture(scope="module")
def portal(start_module_portal, htcondor):
    environment = {
        "HOME": str(htcondor.home),
        "PATH": "/usr/bin:/bin",
        "SLIPWAY_SESSIONS_ROOT": str(htcondor.home),
        "SLIPWAY_INVENTORY_SECONDS": "2",
    }
    clusters = {"pool": json.dumps({"v2": htcondor.config})}
    started = start_module_portal(clusters, environment, user=htcondor.user)
    started.import_app("slot", APP)
    yield started
    htcondor.call("condor_rm -all")


def open_form(portal, page, htcondor):
    """Once the portal has an inventory of the pool."""
    htcondor.wait_until(
        lambda: page.goto(f"{portal.url}/apps/slot/") and page.locator(".matches li").count()
    )


@pytest.mark.parametrize(
    ("requirements", "slots"),
    [('GPU_NAME == "Tesla S2050"', ["slot1@localhost"]), ("GPU_NAME == 'Tesla S2050'", [])],
)
def test_the_preview_lists_the_slots_of_condor_status(portal, page, htcondor, requirements, slots):
    open_form(portal, portal.sign_in(page), htcondor)
    page.get_by_label("Requirements").fill(requirements)
    query = page.locator(".matches pre")
    expect(query).to_contain_text("Tesla")
    assert page.locator(".matches li code").all_text_contents() == slots
    assert htcondor.call(f"{query.text_content()} -af Name").split() == slots


def test_each_job_reads_its_slots_device_as_the_preview_said(portal, page, htcondor):
    portal.sign_in(page)
    logs = []
    for _ in range(2):
        open_form(portal, page, htcondor)
        shown = [line.split() for line in page.locator(".matches li").all_text_contents()]
        logs.append(htcondor.home / page.locator("#session-id").input_value() / "output.log")
        page.get_by_role("button", name="Launch").click()
        page.wait_for_url("**/sessions/")

    def reports():
        lines = [line for log in logs if log.exists() for line in log.read_text().splitlines()]
        found = sorted(line for line in lines if "has device" in line)
        return len(found) == 2 and found

    promised = sorted(f"{words[0].partition('@')[0]} has device {words[-1]}" for words in shown)
    assert htcondor.wait_until(reports) == promised == ["slot1 has device 0", "slot2 has device 1"]

    def sessions_in(state):
        sessions = portal.api("GET", "sessions").json()["items"]
        return all(each["state"] == state for each in sessions) and sessions

    for session in htcondor.wait_until(lambda: sessions_in("running")):
        portal.api("DELETE", f"sessions/{session['id']}")
    assert htcondor.wait_until(lambda: sessions_in("cancelled"))
    htcondor.wait_until(lambda: not htcondor.call("condor_q -af ClusterId"))
