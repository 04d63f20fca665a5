import sys
from dataclasses import replace

import pytest

from slipway.model.cluster import Cluster
from slipway.model.inventory import Inventory, Queue
from slipway.schedulers.matching.nodes import ComputeNode, group_nodes
from slipway.schedulers.registry import scheduler_for
from tests.services.jobs import job_with

SLURM = scheduler_for(Cluster("c", {"job": {"adapter": "slurm"}}))
BOTH = ("batch", "debug")
INVENTORY = Inventory(
    0,
    (Queue("batch", default=True), Queue("debug", max_seconds=3600, accounts=("phys",))),
    group_nodes(
        [
            ComputeNode("c1", 8, 16384, features=("ib",), queues=BOTH, attributes={"nvme": "100"}),
            ComputeNode("c2", 8, 16384, features=("ib",), queues=("batch",), up=False),
            ComputeNode("g1", 32, 65536, {"a100": 2}, ("amd",), ("batch",), used_gpus=2),
            ComputeNode("g2", 32, 65536, {"a100": 2}, ("amd",), ("batch",), used_cores=4),
        ]
    ),
    {"AccountingStorageEnforce": "associations,limits,qos"},
    {"phys": ("normal",), "bio": ("long",)},
)


def submitted(native, inventory=INVENTORY):
    return SLURM.submission(job_with(*native.split()), inventory)


@pytest.mark.parametrize(
    ("native", "text"),
    [
        ("--gres=gpu:1", "fits 2 of 4 nodes, 1 free now"),
        ("--gres=gpu:1 -c 30", "fits 2 of 4 nodes, none free now"),
        ("-C ib|amd -x g[1-2]", "fits 2 of 2 nodes, 1 free now"),
        ("-p debug -A PHYS --gres=nvme:32", "fits 1 of 1 node in debug, 1 free now"),
    ],
)
def test_a_request_that_fits_says_where(native, text):
    submission = submitted(native)
    assert (submission.verdict.fits, submission.verdict.text) == (True, text)
    assert submission.diagnostics == ()


@pytest.mark.parametrize(
    ("native", "text"),
    [
        ("-p debug -t 4:00:00", "debug allows 1 hour; you asked for 4 hours"),
        ("-p gone", "there is no partition gone for you; you can use batch and debug"),
        ("-C ib|opa", "no node has the feature opa; there are ib and amd"),
        ("--gres=gpu:k80:1", "no node has k80 GPUs; there is a100"),
        ("-C ib -c 9", "no node with the feature ib has 9 cores; the most is 8 cores"),
        ("--mem=65G", "no node has 65 GB of memory; the most is 64 GB"),
        ("-N3 --gres=gpu", "only 2 nodes could take it; you asked for 3"),
        ("-N3 -C [ib|amd]", "only 2 nodes could take it; you asked for 3"),
        ("-N2 -n65", "2 nodes can hold 64 such tasks; you asked for 65"),
        ("-N4 -C [ib*3&amd*1]", "2 nodes with ib could take it; you asked for 3"),
        ("-A chem", "you have no account chem; you can use bio and phys"),
        ("-A phys --qos long", "you have no QoS long; you can use normal"),
        ("-A bio -p debug", "debug admits only the accounts phys"),
        ("--gres=gpu:2 --gpus=3", "2 on each node never make 3 GPUs in all"),
        ("-N2 -c 20 -w c1", "c1 could not take it"),
        ("-p debug -w g1", "debug has no node g1"),
    ],
)
def test_a_request_that_never_fits_says_why_and_is_only_a_warning(native, text):
    submission = submitted(native)
    assert (submission.verdict.fits, submission.verdict.text) == (False, text)
    assert [(each.rule, each.severity) for each in submission.diagnostics] == [
        ("cannot-run", "warning")
    ]


def test_accounts_that_slurm_does_not_enforce_bar_nothing():
    assert submitted("-A chem", replace(INVENTORY, settings={})).verdict.fits


def test_a_plugin_that_may_choose_the_partition_leaves_the_verdict_open():
    inventory = replace(INVENTORY, settings={"JobSubmitPlugins": "lua"})
    assert submitted("-c 99", inventory).verdict.fits is None


def test_a_thousand_times_the_nodes_take_less_than_twice_the_steps():
    def steps(count):
        nodes = (
            ComputeNode(
                f"n{i}", 64, 256_000, used_cores=i * 7 % 64, used_memory_mb=i * 7919 % 256_000
            )
            for i in range(count)
        )
        inventory, lines = Inventory(0, node_groups=group_nodes(nodes)), []

        def trace(frame, event, argument):
            lines.append(event)
            return trace

        before = sys.gettrace()
        sys.settrace(trace)
        try:
            assert submitted("-c 2 --mem=1G", inventory).verdict.fits
        finally:
            sys.settrace(before)
        return len(lines)

    assert steps(10_000) < 2 * steps(10)


@pytest.mark.parametrize(
    ("native", "fits", "parts"),
    [
        ("", True, ["in debug: fits 1 of 1 node, 1 free now", "In batch: fits 4 of 4 nodes"]),
        ("-c 20", True, ["in batch: fits 2 of 4 nodes", "In debug: no node has 20 cores"]),
        ("-c 40 -t 90", False, ["debug allows 1 hour", "In batch: no node has 40 cores"]),
        ("-A art", False, ["you have no account art"]),
        ("-p batch,gpuu", None, ["in batch: fits", "there is no partition gpuu"]),
    ],
)
def test_each_of_several_partitions_is_judged(native, fits, parts):
    verdict = submitted(f"-p debug,batch {native}").verdict
    assert verdict.fits is fits
    assert [verdict.text.count(part) for part in parts] == [1] * len(parts)


def test_the_nodes_of_all_named_partitions_are_listed():
    matches = submitted("-p debug,batch").verdict.matches
    assert sorted(each.name for each in matches) == ["c1", "c2", "g1", "g2"]
