"""Slipway as pip installs it, outside the checkout and in an environment of its own."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.deploy.shipped import CHECKOUT
from tests.services import portal as portals
from tests.services.waiting import wait_for

pytestmark = pytest.mark.slow

PACKAGES = ("slipway/", "apps_catalog/", "portal/")
PAGES = ("templates/", "static/")


def _run(*argv, **options):
    done = subprocess.run(list(map(str, argv)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def _build(source, output, **options):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", output, source]
    return subprocess.run(build, capture_output=True, text=True, **options)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The checkout's files as they are now, committed or not, with nothing built."""
    folder = tmp_path_factory.mktemp("repository")
    for name in _run("git", "ls-files", "-coz", "--exclude-standard", cwd=CHECKOUT).split("\0"):
        if (CHECKOUT / name).is_file() and not name.startswith("tests/"):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, folder / name)
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.org")
    for words in (["init"], ["add", "."], [*identity, "commit", "-m", "All"]):
        _run("git", *words, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    source = shutil.copytree(repository, tmp_path_factory.mktemp("built") / "source")
    shutil.copytree(CHECKOUT / "static/vendor", source / "static/vendor")
    built = _build(source, source.parent)
    assert built.returncode == 0, built.stdout + built.stderr
    return next(source.parent.glob("*.whl"))


@pytest.fixture(scope="module")
def without_node(tmp_path_factory):
    """An environment whose PATH has the system's programs, but for Node's."""
    folder = tmp_path_factory.mktemp("bin")
    for program in Path("/usr/bin").iterdir():
        if program.name not in ("node", "nodejs", "npm", "npx"):
            (folder / program.name).symlink_to(program)
    return os.environ | {"PATH": str(folder), "PYTHONPATH": ""}


def _install(source, folder, environment):
    """uv only saves time: it installs what pyproject.toml asks for, and pip installs Slipway."""
    uv, python = (sys.executable, "-m", "uv"), folder / "bin/python"
    _run(*uv, "venv", "--python", sys.executable, folder)
    _run(*uv, "pip", "install", "--python", python, "-r", CHECKOUT / "pyproject.toml")
    _run(sys.executable, "-m", "pip", "--python", python, "install", source, env=environment)
    return folder / "bin/slipway"


def test_the_wheel_holds_every_file_with_its_run_bit(wheel, repository):
    packed = {each.filename: each.external_attr >> 16 for each in zipfile.ZipFile(wheel).infolist()}
    names = _run("git", "ls-files", *PACKAGES, *PAGES, cwd=repository).splitlines()
    assert {".rb", ".sh", ".j2", ".erb", ".html", ".js"} <= {Path(name).suffix for name in names}
    for name in names:
        mode = packed[f"portal/{name}" if name.startswith(PAGES) else name]
        assert mode & 0o100 == (repository / name).stat().st_mode & 0o100, name


def test_the_wheel_holds_the_licence_of_each_bundled_library(wheel):
    text = zipfile.ZipFile(wheel).read("portal/static/vendor/LICENSES.txt").decode()
    notices = dict(re.findall(r"(?ms)^==== (\S+) [^\n]*(.*?)(?=^==== |\Z)", text))
    assert {"bootstrap", "jquery", "@novnc/novnc", "@fontsource-variable/inter"} <= notices.keys()
    assert [name for name, notice in notices.items() if not notice.strip()] == []


def test_a_build_without_npm_says_so(repository, without_node, tmp_path):
    built = _build(repository, tmp_path, env=without_node)
    assert built.returncode and "needs npm" in built.stdout + built.stderr


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_it_previews_and_launches_with_its_styles_and_scripts(
    way, wheel, repository, without_node, tmp_path, monkeypatch, start_portal, page
):
    source = (wheel, without_node) if way == "wheel" else (f"git+file://{repository}", None)
    program = _install(source[0], tmp_path / "environment", source[1])
    monkeypatch.setattr(portals, "SLIPWAY", [str(program)])
    portal = start_portal(environment={key: without_node[key] for key in ("PATH", "PYTHONPATH")})

    for app in ("gpu-check", "matlab"):  # ERB and Jinja
        preview = portal.api("POST", f"apps/{app}/preview", json={"cluster": "local"}).json()
        assert preview["argv"], preview["diagnostics"]
    # The page fixture fails on any style, script or font that does not load.
    portal.sign_in(page).goto(f"{portal.url}/apps/gpu-check/")
    assert "Inter" in page.evaluate("getComputedStyle(document.body).fontFamily")
    page.get_by_label("Cluster", exact=True).select_option("local")
    page.get_by_role("button", name="Launch").click()
    page.wait_for_url("**/sessions/**")
    [session] = wait_for(lambda: portal.api("GET", "sessions?state=completed").json()["items"])
    assert session["cluster"] == "local"
    launched = portal.api("POST", "sessions", json={"app": "matlab", "cluster": "local"}).json()
    wait_for(lambda: portal.api("GET", f"sessions/{launched['id']}").json()["job_id"])
