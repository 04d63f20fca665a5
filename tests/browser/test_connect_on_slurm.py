"""The starter apps, and apps as they are written for Open OnDemand, on a real Slurm."""

import socket
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.connecting import Launched, cluster_file, type_until_written, wait_for_picture
from tests.services.browser import assert_accessible
from tests.services.folders import write_files
from tests.services.waiting import wait_for

# `hostname -A` needs reverse DNS, which a test machine lacks. Both names resolve to the node.
SECOND_NAME = f"""hostname() {{ echo {socket.gethostname()} localhost; }}
host=$(hostname -A | awk '{{print $2}}')"""

OOD_WEB_APP = {
    "manifest.yml": "name: Files\n",
    "form.yml": "cluster: slurm\nform: [bc_num_hours]\n",
    "submit.yml.erb": "batch_connect:\n  template: basic\n  conn_params: [greeting]\n",
    "template/before.sh.erb": "port=$(find_port ${host})\ngreeting=hello\n",
    "template/script.sh.erb": "#!/bin/bash\r\n"
    "exec /usr/bin/python3 -m http.server --bind 127.0.0.1 ${port}\r\n",
    "template/after.sh": 'wait_until_port_used "${host}:${port}" 60 || clean_up 1\n',
    "template/site/index.html": "<link rel=icon href=data:,><h1>From the job</h1>",
    "view.html.erb": """<script>document.cookie = "greeting=<%= greeting %>; path=/rnode"</script>
<a href="/rnode/<%= host %>/<%= port %>/site" target="_blank">Open</a>""",
}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    module = {"modules/matlab/R2025a.lua": 'setenv("MATLAB_RELEASE", "R2025a")\n'}
    return write_files(tmp_path_factory.mktemp("home"), module | {"my work/notes.txt": ""})


@pytest.fixture(scope="module")
def portal(start_module_portal, slurm, home):
    cluster = cluster_file(home, slurm.cluster.section("job"), set_host=SECOND_NAME)
    yield start_module_portal({"slurm": cluster})
    slurm.cancel_all()


def run_cell(lab, code, result):
    """Again if need be: a notebook replaces its first, empty cell once it has loaded."""

    def answered():
        status = lab.locator(".jp-Notebook-ExecutionIndicator")
        expect(status).to_have_attribute("data-status", "idle")
        lab.locator(".jp-Notebook .cm-content").last.fill(code)
        lab.keyboard.press("Shift+Enter")
        lab.wait_for_timeout(700)
        return result in "".join(lab.locator(".jp-OutputArea-output").all_inner_texts())

    wait_for(answered, f"the result of {code}")


def test_matlab_and_jupyter_work_outlive_a_restart_and_leave_nothing(
    portal, page, home, expected_errors
):
    # The portal is away for a while, and what Jupyter's own pages report is not ours.
    expected_errors += ["ERR_CONNECTION", "ERR_EMPTY", "htmx:", "vendor/novnc", "/node/localhost/"]
    portal.sign_in(page).goto(f"{portal.url}/apps/matlab/")
    page.get_by_label("Version").select_option("R2025a")
    page.get_by_label("Use a GPU").check()
    matlab = Launched(portal, page)
    page.goto(f"{portal.url}/apps/jupyter/")
    page.get_by_role("textbox", name="Working folder").fill("~/my work")
    jupyter = Launched(portal, page)

    octave = matlab.connect()
    assert matlab.connection.host == "localhost"
    matlab.wait_for_window('"Octave"')
    wait_for_picture(octave)
    line = 'system("echo $CUDA_VISIBLE_DEVICES $MATLAB_RELEASE > ~/gpu")'
    assert type_until_written(octave, line, home / "gpu") == "0 R2025a\n"

    lab = jupyter.connect()
    expect(lab.locator(".jp-DirListing-content")).to_contain_text("notes.txt")
    lab.locator(".jp-LauncherCard[data-category=Notebook]").first.click()
    run_cell(lab, "(answer := 6 * 7)", "42")

    lab.close()
    portal.stop()
    expect(octave.locator("#status")).to_contain_text("Reconnecting")
    portal.start()
    wait_for_picture(octave)
    assert type_until_written(octave, 'system("echo back > ~/back")', home / "back") == "back\n"
    lab = jupyter.connect()
    lab.locator(".jp-DirListing-content").get_by_text("Untitled.ipynb").dblclick()
    run_cell(lab, "answer + 1", "43")

    lab.close()
    display = matlab.connection.values["display"]
    for session in (matlab, jupyter):
        assert session.connection.values["password"] not in session.log + portal.log
        assert "conda's" not in session.log
        session.cancel()
    assert not Path(f"/tmp/.X{display}-lock").exists()
    expect(octave.locator("#status")).to_contain_text("This session has ended")


def test_an_erb_web_app_opens_in_one_click_and_for_its_owner_alone(
    portal, page, new_page, expected_errors
):
    expected_errors.append("status of 40[34]")
    portal.import_app("files", OOD_WEB_APP)
    portal.sign_in(page).goto(f"{portal.url}/apps/files/")
    session = Launched(portal, page)
    app = session.connect()
    expect(app.get_by_role("heading")).to_have_text("From the job")
    assert app.url == f"{portal.proxy_url}/rnode/localhost/{session.connection.port}/site/"
    assert "greeting=hello" in app.evaluate("document.cookie")

    stranger = new_page()
    assert stranger.goto(app.url).status == 403
    assert_accessible(stranger)
    portal.sign_in(stranger, portal.add_user("stranger"))
    assert stranger.goto(f"{portal.url}/connect/{session.id}/").status == 404
    assert stranger.goto(app.url).status == 403

    def refusal_of(host, port, named):
        (session.folder / "connection.yml").write_text(f"host: {host}\nport: {named}\n")
        assert app.goto(f"{portal.proxy_url}/rnode/{host}/{port}/").status == 403
        return app.locator("main").inner_text()

    with socket.create_server(("127.0.0.2", 0)) as outside:
        port = outside.getsockname()[1]
        assert f"names port {port}" in refusal_of("localhost", port, session.connection.port)
        assert "own services" in refusal_of("localhost", portal.port, portal.port)
        assert "not one of its nodes" in refusal_of("127.0.0.2", port, port)
    expect(session.card).to_contain_text("the host 127.0.0.2")
    session.cancel()
