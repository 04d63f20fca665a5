"""The researcher may hold 3 GPUs, and their job 812 has 2. The author has no such limit."""

import time

import msgspec
import pytest
from celery.app.task import Task

from portal.accounts.models import ApiToken
from portal.clusters import tasks
from portal.clusters.models import StoredAccounts, StoredInventory, StoredStanding
from slipway.model.inventory import Inventory, Limit, OwnJob, Queue, Reservation, Standing
from slipway.schedulers.matching.nodes import ComputeNode, group_nodes

FILES = {
    "form.yml": "cluster: alpha\nform: [gpus, bc_num_hours]\n"
    "attributes: {gpus: {widget: number_field, value: 1, min: 1, max: 4}}\n",
    "submit.yml.j2": "script:\n  native:\n    - --gres=gpu:{{ gpus }}\n",
}
WAIT = "in QoS short you may hold 3 GPUs, and job 812 has 2"
LIMITS = (
    Limit("QoS short", "user", "gpus", 3, used=2, qos="short", rule="MaxTRESPU"),
    Limit("QoS short", "job", "seconds", 7 * 3600, qos="short", rule="MaxWallPJ"),
)


def store_inventory(own_qos=None, reservations=(), **settings):
    inventory = Inventory(
        time.time(),
        (Queue("batch", default=True, own_qos=own_qos),),
        group_nodes([ComputeNode("n1", 8, 8000, {"a100": 4})]),
        {"AccountingStorageEnforce": "associations,limits,qos", **settings},
        reservations=reservations,
    )
    row = {"taken_at": inventory.taken_at, "content": msgspec.json.encode(inventory)}
    StoredInventory.objects.update_or_create(cluster="alpha", defaults=row)


@pytest.fixture(autouse=True)
def _cluster_with_limits(publish, researcher, author):
    store_inventory()
    now = time.time()
    job = OwnJob("812", True, {"gpus": 2}, now + 3600, "batch", "lab", "short")
    for user, limits, jobs in ((researcher, LIMITS, (job,)), (author, (), ())):
        own = Standing(
            now, limits, jobs, "lab", {"lab": "short"}, attributes={"Partitions/lab": ""}
        )
        whose = {"user": user, "cluster": "alpha", "due_at": now + 600}
        StoredStanding.objects.create(**whose, content=msgspec.json.encode(own))
        StoredAccounts.objects.create(**whose, accounts={"lab": ["short"]})
    publish(FILES)


@pytest.fixture
def calls(tmp_path):
    """A file with a line for each call of a Slurm that accepts everything."""
    folder, log = tmp_path / "bin", tmp_path / "calls"
    folder.mkdir()
    log.touch()
    for name in ("sbatch", "squeue", "scontrol", "sacctmgr", "sinfo"):
        (folder / name).write_text(f"#!/bin/sh\ncat >/dev/null\necho {name} >>{log}\n")
        (folder / name).chmod(0o755)
    (tmp_path / "clusters/alpha.yml").write_text(f"v2: {{job: {{adapter: slurm, bin: {folder}}}}}")
    return log


def test_typing_and_searching_call_no_scheduler_and_leave_no_call_for_a_worker(
    calls, client, open_form, monkeypatch
):
    form, sent = open_form(), []
    monkeypatch.setattr(Task, "apply_async", lambda task, *_, **__: sent.append(task.name))
    for gpus, said in (("4", "allows 3 GPUs"), ("1", "Starts now"), ("2", WAIT)):
        assert said in form.preview(gpus=gpus).text
    assert "1 GPU instead of 2" in client.post(form.state["urls"]["suggestions"], form.body()).text
    assert (calls.read_text(), sent) == ("", [])


def test_a_user_sees_only_their_own_limits_and_jobs(client, open_form, author):
    assert WAIT in open_form().preview(gpus="2").text
    assert "3 GPUs, for you" in client.get("/clusters/").text

    theirs = open_form(user=author).preview(gpus="2").text
    assert "Starts now" in theirs and "job 812" not in theirs
    assert "3 GPUs" not in client.get("/clusters/").text


def test_the_clusters_page_has_maintenance_and_a_partitions_qos_but_nobodys_reservation(
    client, researcher
):
    times = (time.time() + 600, time.time() + 900)
    booked = (Reservation("a", *times, ("n1",), True), Reservation("class", *times, ("n1", "n2")))
    store_inventory("short", booked)
    client.force_login(researcher)
    page = client.get("/clusters/").text
    assert page.count("Maintenance") == page.count("Maintenance</strong> of 1 node,") == 1
    assert "By QoS short" in page and "No limit" not in page


def test_limits_that_have_not_been_read_are_not_green(open_form):
    StoredStanding.objects.all().delete()
    form = open_form()
    assert form.plan.verdict.outlook == "unchecked"
    assert "Not checked: your limits" in form.html


@pytest.mark.parametrize(
    ("values", "rule", "text"),
    [
        ({"gpus": 2}, "must-wait", WAIT),
        ({"bc_num_hours": 8}, "cannot-run", "QoS short allows 7 hours"),
    ],
)
def test_the_apis_preview_carries_the_warning(client, researcher, values, rule, text):
    headers = {"Authorization": f"Bearer {ApiToken.issue(researcher, 'test')}"}
    route = "/api/v1/apps/notebook/preview"
    answer = client.post(route, {"values": values}, "application/json", headers=headers)
    [found] = answer.json()["diagnostics"]
    assert (found["severity"], found["rule"]) == ("warning", rule)
    assert text in found["message"]


@pytest.fixture
def ask(calls, client, researcher, open_form):
    def ask(**values):
        form = open_form()
        form.preview(**values)
        client.post("/clusters/ask/", {"session_id": form.session_id})
        tasks.ask("alpha", researcher.pk)
        answer = client.get("/clusters/answer/").text
        assert "Slurm would accept this job" in answer
        return answer

    return ask


@pytest.mark.parametrize(
    ("gpus", "colour", "finding"),
    [("1", "success", "Starts now"), ("2", "warning", WAIT), ("4", "danger", "allows 3 GPUs")],
)
def test_ask_the_scheduler_adds_slipways_findings(ask, gpus, colour, finding):
    answer = ask(gpus=gpus)
    assert f"alert-{colour}" in answer and finding in answer


def test_an_answer_is_not_green_where_a_sites_plugin_leaves_the_limit_open(ask):
    store_inventory(JobSubmitPlugins="lua")
    answer = ask(bc_num_hours="8")
    assert "alert-secondary" in answer and "QoS short allows 7 hours" in answer


def test_an_answer_is_not_green_before_the_cluster_has_been_read(ask):
    StoredInventory.objects.all().delete()
    assert "alert-secondary" in ask(gpus="1")
