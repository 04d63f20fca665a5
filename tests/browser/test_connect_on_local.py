"""The desktop page, on an Xfce that runs on this machine."""

import subprocess

import pytest
from playwright.sync_api import expect

from tests.browser.connecting import Launched, cluster_file, type_line, wait_for_picture
from tests.services.browser import assert_accessible
from tests.services.job_scripts import processes_of
from tests.services.waiting import wait_for

SET_DESKTOP_SIZE = b"\xfb"
BRIEF_DESKTOP = {
    "manifest.yml": "name: Brief\n",
    "form.yml": "cluster: local\nform: [bc_vnc_idle, bc_account]\n",
    "submit.yml.erb": "batch_connect:\n  template: vnc\nscript:\n  wall_time: <%= 9 * 60 %>\n",
    "template/script.sh.erb": "#!/bin/bash\n"
    "exec xfce4-terminal --disable-server --title Shell -x sh -c 'touch ~/prompt; exec sh'\n",
}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def portal(start_module_portal, home):
    return start_module_portal({"local": cluster_file(home, {"adapter": "local"})})


@pytest.fixture
def expected_errors():
    """noVNC reports every connection that the other end closes."""
    return ["vendor/novnc"]


def launch(portal, page, app):
    portal.sign_in(page).goto(f"{portal.url}/apps/{app}/")
    return Launched(portal, page)


def assert_fits_the_window(session, desktop):
    box = desktop.locator("#screen").bounding_box()
    size = f"{int(box['width'])}x{int(box['height'])}"
    wait_for(lambda: size in session.in_desktop("xdpyinfo"), f"a desktop of {size}")


def test_xfce_fits_the_window_and_shares_its_clipboard(portal, new_page):
    session = launch(portal, new_page(permissions=["clipboard-read", "clipboard-write"]), "desktop")
    desktop = session.connect()
    for window in ("xfce4-panel", "xfdesktop"):
        session.wait_for_window(window)
    wait_for_picture(desktop)
    expect(desktop.locator("#time-left")).to_contain_text("min left")
    assert_fits_the_window(session, desktop)
    desktop.set_viewport_size({"width": 1000, "height": 700})
    assert_fits_the_window(session, desktop)

    desktop.get_by_role("button", name="Clipboard").click()
    desktop.get_by_label("The desktop's clipboard").fill("naïve → there")
    wait_for(lambda: session.in_desktop("xclip", "-o", "-sel", "clip") == "naïve → there")
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    session.in_desktop("xclip", "-sel", "clip", input="and back", **quiet)
    expect(desktop.get_by_label("The desktop's clipboard")).to_have_value("and back")
    wait_for(lambda: desktop.evaluate("navigator.clipboard.readText()") == "and back")
    assert_accessible(desktop)

    desktop.get_by_role("button", name="Quality").click()
    desktop.get_by_label("Image quality").fill("3")
    sent = []
    desktop.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    desktop.reload()
    wait_for_picture(desktop)
    assert sent and not [frame for frame in sent if frame.startswith(SET_DESKTOP_SIZE)]
    expect(desktop.get_by_label("Image quality")).to_have_value("3")
    desktop.get_by_role("button", name="Full screen").click()
    wait_for(lambda: desktop.evaluate("document.fullscreenElement !== null"))

    programs = {process.name() for process in processes_of(session.folder)}
    assert "dbus-daemon" in programs and not any("saver" in name for name in programs)
    assert "conda's" not in session.log
    session.cancel()


def test_a_watcher_sees_the_desktop_until_the_link_is_revoked(
    portal, page, new_page, home, expected_errors
):
    expected_errors.append("status of 404.*/ticket/")
    portal.import_app("brief", BRIEF_DESKTOP)
    session = launch(portal, page, "brief")
    desktop = session.connect()
    expect(desktop.locator("#time-warning")).to_be_visible()
    session.wait_until_shown("Shell")
    wait_for((home / "prompt").exists, "the terminal's shell")
    expect(desktop.locator("#status")).to_be_hidden()
    for word in ("typed", "unheld"):  # with Ctrl still held, a d would close the terminal
        line = f"echo {word} > ~/{word}"
        assert type_line(desktop, line, home / word, at={"x": 200, "y": 200}) == f"{word}\n"
        desktop.keyboard.press("Control+Alt+Home")
        expect(desktop.get_by_role("link", name="Your sessions")).to_be_focused()

    desktop.get_by_role("button", name="Share").click()
    desktop.get_by_role("button", name="Make a link").click()
    link = desktop.get_by_role("textbox", name="View-only link").input_value()
    assert_accessible(desktop)
    watcher = portal.sign_in(new_page(color_scheme="dark"), portal.add_user("watcher"))
    watcher.goto(link)
    wait_for_picture(watcher)
    assert_accessible(watcher)

    desktop.get_by_role("button", name="Revoke the link").click()
    expect(watcher.locator("#status")).to_contain_text("revoked")
    expect(desktop.locator("#status")).to_be_hidden()
    session.cancel()


def test_jupyter_notebook_opens_in_one_click(portal, page, expected_errors):
    expected_errors.append("/node/localhost/")  # Notebook reports errors without a proxy too
    portal.sign_in(page).goto(f"{portal.url}/apps/jupyter/")
    page.get_by_label("Interface").select_option("Notebook")
    session = Launched(portal, page)
    notebook = session.connect()
    expect(notebook.locator(".jp-DirListing-content")).to_contain_text("conda")
    assert "/tree" in notebook.url
    notebook.close()
    session.cancel()
