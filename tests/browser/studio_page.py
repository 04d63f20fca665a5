"""The studio's editor, as an author uses it."""

from playwright.sync_api import expect

from tests.services.browser import follow
from tests.services.waiting import wait_for


def start(page, portal, name, source="Blank app"):
    page.goto(f"{portal.url}/studio/")
    page.locator(".source", has_text=source).first.click()
    page.locator("#start-name").fill(name)
    follow(page.get_by_role("button", name="Start building"))
    expect(page.get_by_role("heading", level=1)).to_have_text(name)


def wait_for_inventory(page, portal):
    """Until then, a list from the cluster is a box to type in."""
    url = f"{portal.url}/clusters/"
    wait_for(lambda: "cores free" in page.request.get(url).text(), "the inventory")


def add_field(page, offer, name):
    page.get_by_role("button", name=f"Add {offer}", exact=True).click()
    inspector = page.locator(f"#inspector-{name}")
    expect(inspector).to_be_visible()
    return inspector


def open_file(page, path):
    page.get_by_role("tab", name="Files").click()
    page.locator(".file-list").get_by_text(path, exact=True).click()
    text = page.get_by_role("textbox", name=path, exact=True)
    expect(text).to_be_visible()
    return text


def saved(page):
    expect(page.locator("#saving")).to_have_text("Saved")


def live_form(page):
    return page.locator("#form-fields")


def command(page):
    return page.locator("#plan-command")


def launch(page, slurm):
    """What scontrol shows of the job."""
    earlier = set(slurm.jobs())
    page.get_by_role("button", name="Launch").click()
    page.wait_for_url("**/sessions/")
    [job_id] = wait_for(lambda: set(slurm.jobs()) - earlier, "the job")
    return dict(word.partition("=")[::2] for word in slurm.show_job(job_id).split())
