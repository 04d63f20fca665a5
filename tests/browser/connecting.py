"""Steps that the tests of Connect share."""

import os
import subprocess
import sys
from pathlib import Path

import yaml
from playwright.sync_api import expect

from slipway.planning.jobscript.connection import read_connection
from tests.services.folders import write_files
from tests.services.job_scripts import processes_of
from tests.services.waiting import wait_for

_BROKEN = '#!/bin/sh\necho "conda\'s $0 was used" >&2\nexit 1\n'
_BASHRC = "export PATH=$HOME/conda/bin:$PATH\n"
_OFFLINE_JUPYTER = """c.LabApp.news_url = None
c.LabApp.check_for_updates_class = "jupyterlab.NeverCheckForUpdate"
c.LabApp.extension_manager = "readonly"
"""


def cluster_file(home, job, **keys):
    """Its jobs get a home folder whose .bashrc puts programs first on the PATH, as conda does."""
    shadowed = ("python", "python3", "dbus-launch", "dbus-daemon", "dbus-run-session")
    write_files(home / "conda/bin", dict.fromkeys(shadowed, _BROKEN))
    write_files(home, {".bashrc": _BASHRC, ".bash_profile": ". ~/.bashrc\n"})
    write_files(home, {".jupyter/jupyter_server_config.py": _OFFLINE_JUPYTER})
    for program in (home / "conda/bin").iterdir():
        program.chmod(0o755)
    wrapper = (
        f"export HOME={home} MODULEPATH={home}/modules PATH=$PATH:{Path(sys.executable).parent}\n"
        "source ~/.bashrc\n%s"
    )
    defaults = {"script_wrapper": wrapper, "listen_address": "127.0.0.1", **keys}
    batch_connect = {"basic": dict(defaults), "vnc": dict(defaults)}
    return yaml.safe_dump({"v2": {"job": dict(job), "batch_connect": batch_connect}})


class Launched:
    """A session, from the click on Launch on the form that `page` shows."""

    def __init__(self, portal, page):
        self.portal, self.page = portal, page
        self.id = page.locator("#session-id").input_value()
        self.folder = portal.sessions / self.id
        self.card = page.locator(f"#session-{self.id}")
        page.get_by_role("button", name="Launch").click()
        page.wait_for_url("**/sessions/")

    @property
    def log(self):
        return (self.folder / "output.log").read_text()

    @property
    def connection(self):
        return read_connection((self.folder / "connection.yml").read_bytes())

    def connect(self):
        """One click on the card. Gives the tab that opens."""
        self.page.bring_to_front()
        settled = ("running", "completed", "failed")
        wait_for(lambda: self.card.get_attribute("data-state") in settled, lambda: self.log)
        assert self.card.get_attribute("data-state") == "running", self.log
        with self.page.context.expect_page() as opened:
            self.card.get_by_role("link", name="Connect").click()
        return opened.value

    def in_desktop(self, *argv, **options):
        display = f":{self.connection.values['display']}"
        environment = {"DISPLAY": display, "XAUTHORITY": self.folder / ".Xauthority"}
        environment |= {"PATH": os.defpath, "LANG": "C.UTF-8"}
        options = options or {"capture_output": True}
        return subprocess.run(argv, env=environment, text=True, timeout=60, **options).stdout

    def wait_for_window(self, name):
        wait_for(lambda: name in self.in_desktop("xwininfo", "-root", "-tree"), lambda: self.log)

    def wait_until_shown(self, title):
        """A window exists some time before it is on the screen, where keys can reach it."""
        wait_for(lambda: "IsViewable" in self.in_desktop("xwininfo", "-name", title), title)

    def cancel(self):
        self.page.bring_to_front()
        self.page.once("dialog", lambda question: question.accept())
        self.card.get_by_role("button", name="Cancel").click()
        expect(self.card).to_have_attribute("data-state", "cancelled")
        wait_for((self.folder / "job_ended").exists, lambda: self.log)
        # The command that writes the mark is itself one of the job's processes.
        wait_for(lambda: not processes_of(self.folder), lambda: processes_of(self.folder))


def count_colours(page, area=None):
    """On the desktop, or in this [x, y, width, height] of it."""
    count = """(canvas, area) => {
        if (!canvas.width) return 0; // TigerVNC drops who connects during a resize
        area ??= [0, 0, canvas.width, canvas.height];
        const image = canvas.getContext("2d").getImageData(...area);
        return new Set(new Uint32Array(image.data.buffer)).size;
    }"""
    return page.locator("#screen canvas").evaluate(count, area)


def wait_for_picture(page):
    """Until the page is connected and its canvas holds more than a few colours."""
    expect(page.locator("#status")).to_have_attribute("hidden", "")
    wait_for(lambda: count_colours(page) > 100, "a picture")


def type_line(page, line, path, at=None):
    """Clicks `at` this point, or in the middle, and types. Gives what the line writes to `path`."""
    page.bring_to_front()
    page.locator("#screen canvas").click(position=at)
    page.keyboard.type(f"{line}\n")
    return wait_for(lambda: path.exists() and path.read_text(), f"the keys to write {path.name}")
