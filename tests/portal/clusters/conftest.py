import time

import msgspec
import pytest

from portal.clusters.models import StoredInventory
from slipway.model.inventory import Inventory
from slipway.schedulers.matching.nodes import group_nodes


@pytest.fixture(autouse=True)
def cluster_file(tmp_path, monkeypatch, db):
    folder = tmp_path / "clusters"
    folder.mkdir()
    monkeypatch.setenv("SLIPWAY_CLUSTERS", str(folder))

    def write(name, text="v2: {job: {adapter: slurm}}"):
        (folder / f"{name}.yml").write_text(text)

    write("alpha")
    return write


@pytest.fixture
def store():
    def store(nodes, queues=(), cluster="alpha", **more):
        inventory = Inventory(time.time(), tuple(queues), group_nodes(nodes), **more)
        content = {"taken_at": inventory.taken_at, "content": msgspec.json.encode(inventory)}
        StoredInventory.objects.update_or_create(cluster=cluster, defaults=content)

    return store
