import re

import pytest
from django.utils.html import strip_tags

from portal.sessions import pauses
from slipway.model.inventory import Queue
from slipway.schedulers.matching.nodes import ComputeNode


@pytest.fixture
def page_text(client, researcher):
    client.force_login(researcher)
    return lambda query="": client.get(f"/clusters/{query}").text


def words(html):
    return re.sub(r"\s+", " ", strip_tags(html.replace("</td>", " ")))


def test_free_gpus_are_counted_by_type_without_those_of_a_node_that_is_down(store, page_text):
    both = {"a100": 2, "v100": 4}
    store(
        [
            ComputeNode("g1", 8, 1000, both, used_gpus=3, used_gpu_types={"v100": 3}),
            ComputeNode("g2", 8, 1000, both, up=False),
            ComputeNode("g3", 8, 1000, {"a100": 8}, used_gpus=1),
        ]
    )
    assert "a100 9 of 12 free v100 1 of 8 free" in words(page_text())


def test_what_cannot_be_seen_is_not_shown_as_none(store, page_text):
    queues = [Queue("busy", waiting=1200), Queue("idle", waiting=0), Queue("private")]
    store([], [*queues, Queue("unlisted", hidden=True)], unseen=("reservations",))
    text = words(page_text())
    for part in ("busy 1,200", "idle 0", "private Not checked", "Not checked: reservations"):
        assert part in text
    assert "Your limits Not checked" in text
    assert "unlisted" not in text


def test_ten_thousand_like_nodes_are_one_row(store, page_text):
    nodes = [
        ComputeNode(f"n{i}", 8, 16384, features=("<ib>",), used_cores=i % 2) for i in range(10_000)
    ]
    store(nodes, [Queue("batch", default=True, max_seconds=7200)])
    text = page_text()
    for part in ("n0, n1, n2 and 9,997 more", "5,000 of 10,000", "2 hours", "&lt;ib&gt;", " ago"):
        assert part in text


def test_unlike_nodes_are_paged(store, page_text):
    store(ComputeNode(f"node-{i}-", 8, 1000 + i) for i in range(120))
    assert "node-119-" not in page_text()
    assert "node-119-" in page_text("?cluster=alpha&page=3")


def test_an_adapter_that_we_lack_is_named_and_hides_no_other(cluster_file, store, page_text):
    cluster_file("a-pods", "v2: {job: {adapter: kubernetes}}")
    store([ComputeNode("n1", 8, 1000)])
    assert "8 of 8 cores free" in page_text()
    assert "adapter kubernetes, which Slipway lacks" in page_text("?cluster=a-pods")


def test_a_pause_shows_its_message(admin, page_text):
    pauses.pause(admin, "alpha", "New disks until noon.")
    assert "New disks until noon." in page_text()
