"""The starter apps, and apps as they are written for Open OnDemand, on a real Slurm."""

import socket
from contextlib import suppress
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.connecting import Launched, cluster_file, type_line, wait_for_picture
from tests.services.browser import assert_accessible
from tests.services.folders import write_files
from tests.services.waiting import wait_for

# `hostname -A` needs reverse DNS, which a test machine lacks. Both names resolve to the node.
SECOND_NAME = f"""hostname() {{ echo {socket.gethostname()} localhost; }}
host=$(hostname -A | awk '{{print $2}}')"""

# Octave calls this while it waits for a line.
NOTE_THE_PROMPT = 'add_input_event_hook(@() fclose(fopen("~/prompt", "w")));\n'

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
    own = {"my work/notes.txt": "", ".octaverc": NOTE_THE_PROMPT}
    return write_files(tmp_path_factory.mktemp("home"), module | own)


@pytest.fixture(scope="module")
def portal(start_module_portal, slurm, home):
    cluster = cluster_file(home, slurm.cluster.section("job"), set_host=SECOND_NAME)
    yield start_module_portal({"slurm": cluster})
    slurm.cancel_all()


def run_cell(lab, code, result):
    # A notebook replaces its cells once it has loaded, and only then connects to its kernel.
    expect(lab.get_by_text("Python 3 (ipykernel) | Idle")).to_be_visible()
    lab.locator(".jp-Notebook .cm-content").last.fill(code)
    lab.keyboard.press("Shift+Enter")
    expect(lab.locator(".jp-OutputArea-output").last).to_have_text(result)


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
    wait_for((home / "prompt").exists, lambda: matlab.log)
    focus = ("xprop", "-name", "Octave", "_NET_WM_STATE")
    wait_for(lambda: "FOCUSED" in matlab.in_desktop(*focus), "Octave's window")
    wait_for_picture(octave)
    line = 'system("echo $CUDA_VISIBLE_DEVICES $MATLAB_RELEASE > ~/gpu")'
    assert type_line(octave, line, home / "gpu") == "0 R2025a\n"

    lab = jupyter.connect()
    expect(lab.locator(".jp-DirListing-content")).to_contain_text("notes.txt")
    lab.locator(".jp-LauncherCard[data-category=Notebook]").first.click()
    run_cell(lab, "(answer := 6 * 7)", "42")

    lab.close()
    portal.stop()
    expect(octave.locator("#status")).to_contain_text("Reconnecting")
    portal.start()
    wait_for_picture(octave)
    assert type_line(octave, 'system("echo back > ~/back")', home / "back") == "back\n"
    lab = jupyter.connect()
    lab.locator(".jp-DirListing-content").get_by_text("Untitled.ipynb").dblclick()
    run_cell(lab, "answer + 1", "43")

    lab.close()
    lock = Path(f"/tmp/.X{matlab.connection.values['display']}-lock")
    server = lock.read_text()
    for session in (matlab, jupyter):
        assert session.connection.values["password"] not in session.log + portal.log
        assert "conda's" not in session.log
        session.cancel()
    with suppress(FileNotFoundError):
        assert lock.read_text() != server  # another test's desktop may have the number by now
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
