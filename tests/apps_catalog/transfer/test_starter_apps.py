"""Authors copy the starter apps, so they draw no warning. Their scripts run here with bash."""

import subprocess

import pytest

from apps_catalog.transfer import starters
from slipway.app_folder import read_app
from slipway.model.cluster import Cluster
from slipway.model.inventory import Inventory, NodeGroup, Queue
from slipway.model.site import Site
from slipway.planning import make_plan
from slipway.render.renderer import Renderer
from slipway.runners.this_user import ThisUser
from slipway.schedulers.registry import ADAPTERS
from slipway.surroundings import Surroundings
from slipway.user import User
from tests.services.folders import write_files

STARTERS = starters.FOLDER
SITE = Site({name: Cluster(name, {"job": {"adapter": name}}) for name in ("local", "slurm")})
QUEUES = (Queue("batch", default=True), Queue("owned", accounts=("physics",)))
NODES = (NodeGroup(("n1",), 64, 256_000),)
ACCOUNTS = {"physics": ("normal",), "chemistry": ("normal",)}


@pytest.fixture(scope="module")
def plan_of():
    renderer = Renderer(SITE)
    around = Surroundings(SITE, User.current(), renderer, ThisUser())
    yield lambda name, cluster="slurm", **values: make_plan(
        read_app(STARTERS / name, SITE.limits), values, around, cluster=cluster
    )
    renderer.close()


@pytest.fixture
def run_script(plan_of, tmp_path):
    """Each of `programs` prints how it was called. They come last on the PATH."""

    def run(name, *programs, **values):
        [script] = (each for each in plan_of(name, **values).files if each.path == "script.sh")
        stand_ins = dict.fromkeys(programs, '#!/bin/sh\necho "${0##*/} $* in $PWD"\n')
        for program in write_files(tmp_path / "bin", {"none": "", **stand_ins}).iterdir():
            program.chmod(0o755)
        # There is no display here, and so no use for a D-Bus.
        text = "dbus-launch() { :; }\n"
        text += "wmctrl() { echo 1 Octave; }\n"  # or the wait for a window would outlive the test
        text += script.content.decode()
        environment = {"HOME": tmp_path, "PATH": f"/usr/bin:/bin:{tmp_path}/bin"}
        options = {"env": environment, "cwd": tmp_path, "capture_output": True, "text": True}
        return subprocess.run(["bash", "-c", text], timeout=60, **options)

    return run


@pytest.mark.parametrize("name", ["code-server", "desktop", "gpu-check", "jupyter", "matlab"])
@pytest.mark.parametrize("cluster", SITE.clusters)
@pytest.mark.parametrize("gpu", "01")
def test_it_launches_without_a_warning_and_asks_for_a_gpu_when_ticked(plan_of, name, cluster, gpu):
    plan = plan_of(name, cluster, gpu=gpu)
    assert plan.launchable
    assert [each for each in plan.diagnostics if each.severity != "note"] == []
    assert ("--gres" in plan.command.argv) == (cluster == "slurm" and gpu == "1")


def planned(engine, inventory, name="jupyter", cluster="slurm", **values):
    app = starters.starter_apps()[name]
    return make_plan(app, values, engine.at(inventory).surroundings, cluster=cluster)


def offered(plan, name):
    return [each.value for each in plan.form.by_name[name].options if not each.hidden]


@pytest.mark.parametrize("name", starters.starter_apps())
def test_it_offers_the_users_accounts_and_their_queues(engine, name):
    inventory = Inventory(1.0, QUEUES, NODES, accounts=ACCOUNTS)
    untouched = planned(engine, inventory, name)
    assert offered(untouched, "bc_account") == ["", "physics", "chemistry"]
    assert offered(untouched, "bc_queue") == ["", "batch", "owned"]
    chemistry = planned(engine, inventory, name, bc_account="chemistry")
    assert offered(chemistry, "bc_queue") == ["", "batch"]
    chosen = planned(engine, inventory, name, bc_account="physics", bc_queue="owned")
    assert "-p owned" in str(chosen.command) and "-A physics" in str(chosen.command)


@pytest.mark.parametrize("cluster", ADAPTERS)
@pytest.mark.parametrize("accounts", [None, ACCOUNTS])
def test_untouched_it_leaves_the_account_and_queue_to_the_scheduler(engine, cluster, accounts):
    plan = planned(engine, Inventory(1.0, QUEUES, NODES, accounts=accounts), cluster=cluster)
    assert plan.launchable
    assert (plan.form.context["bc_account"], plan.form.context["bc_queue"]) == ("", "")
    assert "invalid-value" not in [each.rule for each in plan.diagnostics]


@pytest.mark.parametrize(
    ("inventory", "name", "why"),
    [
        (None, "bc_queue", "has not reported its choices yet"),
        (Inventory(1.0), "bc_queue", "lists none"),
        (Inventory(1.0, QUEUES, NODES), "bc_account", "no list of your accounts"),
    ],
)
def test_without_a_list_a_name_is_typed_and_the_field_says_why(engine, inventory, name, why):
    plan = planned(engine, inventory, **{name: "typed"})
    field = plan.form.by_name[name]
    assert field.widget == "text_field" and why in field.help
    assert plan.launchable and "typed" in plan.command.argv


def test_the_forms_hardware_reaches_the_request(plan_of):
    request = plan_of("matlab", nodes="2", cores="3", memory="5", gpu="1", gpus="2").request
    assert (request.nodes, request.cores, request.memory_mb, request.gpus) == (2, 6, 10240, 4)


def test_matlab_runs_where_it_exists_and_under_vglrun_with_a_gpu(run_script):
    assert "\nmatlab -desktop" in run_script("matlab", "matlab", "vglrun").stdout
    assert (
        "vglrun -d egl matlab -desktop" in run_script("matlab", "matlab", "vglrun", gpu="1").stdout
    )


def test_jupyter_starts_in_the_chosen_folder_whatever_its_name(run_script, tmp_path):
    (tmp_path / "it's $(here)").mkdir()
    output = run_script("jupyter", "jupyter-lab", folder="it's $(here)").stdout
    assert output.endswith(f"in {tmp_path}/it's $(here)\n")


def test_code_server_starts_in_the_chosen_folder_whatever_its_name(run_script, tmp_path):
    (tmp_path / "it's $(here)").mkdir()
    output = run_script("code-server", "code-server", folder="it's $(here)").stdout
    assert output.endswith(f" . in {tmp_path}/it's $(here)\n")


@pytest.mark.parametrize(
    ("typed", "folder"), [(" ", ""), ("~/~old ", "/~old"), ("~old", "/~old"), ("~", "")]
)
def test_code_server_takes_only_a_lone_tilde_for_home(run_script, tmp_path, typed, folder):
    (tmp_path / "~old").mkdir()
    output = run_script("code-server", "code-server", folder=typed).stdout
    assert output.endswith(f" . in {tmp_path}{folder}\n")


def test_a_missing_code_server_is_named(run_script):
    ended = run_script("code-server")
    assert ended.returncode == 127 and "code-server is not on" in ended.stderr


def test_a_missing_jupyter_says_what_to_install(run_script):
    ended = run_script("jupyter", interface="notebook")
    assert ended.returncode == 127
    assert "pip install jupyterlab notebook" in ended.stderr
