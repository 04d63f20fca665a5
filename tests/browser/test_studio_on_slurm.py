"""From an empty app to a job on a real Slurm, through three people's hands."""

import pytest
from playwright.sync_api import expect

from tests.browser.studio_page import (
    add_field,
    command,
    launch,
    live_form,
    start,
    wait_for_inventory,
)
from tests.services.browser import assert_accessible, follow
from tests.services.waiting import wait_for


@pytest.fixture
def portal(start_portal, slurm):
    yield start_portal(
        {"slurm": f"v2:\n  job: {{adapter: slurm, conf: {slurm.conf}, bin: {slurm.bin}}}\n"}
    )
    slurm.cancel_all()


def test_an_app_built_without_touching_text_gets_its_gpu_and_memory(portal, new_page, slurm):
    page = portal.sign_in(new_page(), portal.add_user("author", "author"))
    start(page, portal, "GPU job")
    box = add_field(page, "Check box", "check_box")
    box.get_by_label("Label").fill("Use a GPU")
    box.get_by_text("Connect to the job").click()
    box.get_by_label("When ticked, it sets").select_option("GPUs")
    box.get_by_role("button", name="Connect", exact=True).click()
    expect(box).to_contain_text("When ticked, adds 1 GPU")
    add_field(page, "Memory", "memory").get_by_label("Default").fill("3")
    expect(command(page)).to_contain_text("--mem 3G")
    live_form(page).get_by_label("Use a GPU").check()
    expect(command(page)).to_contain_text("--gres gpu:1")
    assert_accessible(page)
    editor = page.url
    assert launch(page, slurm)["MinMemoryNode"] == "3G"  # the draft, as its author
    page.goto(editor)
    follow(page.get_by_role("link", name="Review and publish"))
    page.get_by_label("Message").fill("A job with a GPU")
    expect(page.get_by_text("No findings")).to_be_visible()
    review = page.url
    page.get_by_role("button", name="Send for review").click()
    expect(page.get_by_text("In review")).to_be_visible()
    assert_accessible(page)
    page.close()

    page = portal.sign_in(new_page())
    page.goto(review)
    expect(page.get_by_text("No findings")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Publish").click()
    expect(page.get_by_text("by author, published by")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("link", name="A job with a GPU").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("GPU job, version 1")
    assert_accessible(page)
    page.close()

    page = portal.sign_in(new_page(), portal.add_user("researcher"))
    follow(page.get_by_role("link", name="GPU job"))
    page.get_by_label("Use a GPU").check()
    page.get_by_label("Memory (GB)").fill("5")
    job = launch(page, slurm)
    assert job["MinMemoryNode"] == "5G"
    assert job["TresPerNode"].endswith("gpu:1")


def test_queues_and_gpu_type_from_a_blank_page_launch_with_what_was_chosen(portal, page, slurm):
    portal.sign_in(page)
    wait_for_inventory(page, portal)
    start(page, portal, "Chosen hardware")
    add_field(page, "Queues", "auto_queues")
    add_field(page, "GPU type", "gpu_type")
    follow(page.get_by_role("link", name="Review and publish"))
    page.get_by_label("Message").fill("A queue and a GPU")
    expect(page.get_by_text("Every combination")).to_be_visible()
    page.get_by_role("button", name="Publish").click()
    page.wait_for_url("**/history/")

    page.goto(f"{portal.url}/apps/chosen-hardware/")
    untouched = launch(page, slurm)
    assert untouched["Partition"] == "batch"
    assert "TresPerNode" not in untouched

    page.goto(f"{portal.url}/apps/chosen-hardware/")
    page.get_by_label("Partition").select_option("debug")
    page.get_by_label("GPU type").select_option("a100")
    expect(command(page)).to_contain_text("-p debug")
    expect(command(page)).to_contain_text("--gres gpu:a100:1")
    job = launch(page, slurm)
    assert (job["Partition"], job["TimeLimit"]) == ("debug", "01:00:00")
    assert job["TresPerNode"].endswith("gpu:a100:1")
    wait_for(lambda: "JobState=RUNNING" in slurm.show_job(job["JobId"]), "the job to run")
