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


def test_the_page_shows_what_is_free_what_waits_and_the_users_limits(
    start_portal, start_slurm, page
):
    slurm = start_slurm()
    slurm.add_account("physics", GrpTRES="cpu=20")
    slurm.add_qos("short", MaxWall="7:00:00", MaxTRESPerUser="gres/gpu=1")
    slurm.add_user("root", "physics", QOS="short")
    job = ("-A", "physics", "-q", "short", "-c4", "--mem=1G", "--gres=gpu:1", "-o", "/dev/null")
    for _ in range(3):
        slurm.run("sbatch", *job, "-t60", "--wrap", "sleep 600")
    wait_for(lambda: slurm.jobs(states="running"), "the first job")
    portal = start_portal(clusters=slurm.clusters)
    portal.sign_in(page).goto(f"{portal.url}/clusters/")

    limits = page.get_by_role("region", name="Your limits").get_by_role("row")
    expect(limits.filter(has_text="1 GPU, for you")).to_contain_text("Reached")
    expect(limits.filter(has_text="20 cores, shared")).to_contain_text("4 cores")
    expect(limits.filter(has_text="7 hours for each job")).to_contain_text("QoS short")
    expect(page.get_by_role("listitem").filter(has_text="a100")).to_contain_text("1 of 2 free")
    queues = page.get_by_role("region", name="Partitions")
    expect(queues.get_by_role("row", name="batch").get_by_role("cell").first).to_have_text("2")
    assert_accessible(page)
