import pytest
from playwright.sync_api import expect

from tests.services.browser import assert_accessible
from tests.services.waiting import wait_for


@pytest.fixture(scope="module")
def portal(start_module_portal, slurm):
    clusters = {
        "slurm": (slurm.clusters / "slurm.yml").read_text(),
        "unsupported": "v2: {job: {adapter: kubernetes}}",
    }
    portal = start_module_portal(clusters=clusters)
    http = portal.http()
    wait_for(lambda: "cores free" in http.get(f"{portal.url}/clusters/").text, "the inventory")
    return portal


def test_the_clusters_page_shows_what_a_worker_read_from_slurm(portal, page):
    portal.sign_in(page)
    page.get_by_role("link", name="Clusters").click()
    expect(page.get_by_role("row", name="debug")).to_contain_text(["1 hour", "2 a100"])
    assert_accessible(page)


def test_asking_the_scheduler_shows_slurms_answer_on_the_launch_page(portal, page):
    portal.sign_in(page)
    page.goto(f"{portal.url}/apps/gpu-check/")
    expect(page.get_by_text("fits 1 of 1 node")).to_be_visible()
    page.get_by_role("button", name="Ask the scheduler").click()
    expect(page.get_by_text("Slurm would accept this job")).to_be_visible()
