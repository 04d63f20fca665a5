"""The starter apps' account and queue were text boxes, and users have stored what they typed."""

import time
from urllib.parse import urlencode

import pytest

from apps_catalog.transfer import starters
from portal.launch.models import LAST_LAUNCH, SavedValues
from portal.sessions.models import Session
from slipway.model.inventory import Inventory, NodeGroup, Queue

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _accounts_and_queues(monkeypatch):
    queues, nodes = (Queue("batch", default=True), Queue("gpu")), (NodeGroup(("n",), 8, 64_000),)
    inventory = Inventory(time.time(), queues, nodes, accounts={"physics": ("normal",)})
    monkeypatch.setattr("portal.clusters.surroundings.inventory_for", lambda *_: inventory)


@pytest.mark.parametrize("place", ["last launch", "preset", "link"])
@pytest.mark.parametrize(
    ("account", "queue", "doubted"),
    [("physics", "gpu", 0), ("", "batch,gpu", 0), ("Physics", "hidden", 2)],
)
def test_they_are_launched_as_they_were(open_form, researcher, place, account, queue, doubted):
    app = next(each for each in starters.add_missing() if each.slug == "gpu-check")
    values = {"cluster": "alpha", "bc_account": account, "bc_queue": queue}
    query = {"preset": "Mine"} if place == "preset" else {}
    if place == "link":
        query = {f"fill.{name}": value for name, value in values.items()}
    else:
        name = query.get("preset", LAST_LAUNCH)
        SavedValues.objects.create(user=researcher, app=app, name=name, values=values)

    form = open_form(f"?{urlencode(query)}", "gpu-check")
    assert f"selected>{queue}</option>" in form.html
    assert [each.rule for each in form.plan.diagnostics].count("invalid-value") == doubted
    form.preview(cores="2")
    form.launch()

    command = str(Session.objects.get().plan.command)
    assert f"-p {queue}" in command
    assert (f"-A {account}" in command) == bool(account)
