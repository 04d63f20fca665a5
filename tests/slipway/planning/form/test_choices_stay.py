import dataclasses

import pytest

from slipway.model.cluster import Cluster
from slipway.model.inventory import Inventory, NodeGroup, Queue
from slipway.planning.form.changes import after_change
from tests.services.planning import Engine, app_of, mistakes, only

INVENTORY = Inventory(
    1.0,
    queues=(Queue("new", default=True), Queue("old")),
    node_groups=(
        NodeGroup(("a1",), 8, 8000, {"a100": 2}, queues=("new",)),
        NodeGroup(("v1",), 8, 8000, {"v100": 2}, queues=("old",)),
    ),
)
FILES = {
    "form.yml": "form: [bc_queue, kind]\n"
    "attributes:\n  kind: {label: GPU, options_from: gpu_types, include_blank: Any}",
    "submit.yml.j2": "script:\n  resources: {gpus: 1, gpu_type: '{{ kind }}'}",
}


def test_a_choice_that_the_inventory_rules_out_stays_with_the_reason(engine):
    site, values = engine.at(INVENTORY), {"bc_queue": "new", "kind": "v100"}
    kept = after_change(app_of(FILES), values, "bc_queue", site.surroundings, cluster="slurm")
    plan = site.plan(FILES, kept)

    assert (plan.request.gpu_type, plan.verdict.fits) == ("v100", False)
    assert only(plan.diagnostics, "invalid-value").message == (
        'GPU (kind) "v100" cannot run while Partition is "new": '
        'the cluster offers it only with "old".'
    )


def test_several_queues_offer_the_hardware_of_each(engine):
    plan = engine.at(INVENTORY).plan(FILES, {"bc_queue": "old,new", "kind": "v100"})
    assert "invalid-value" not in [found.rule for found in plan.diagnostics]


def test_another_cluster_takes_its_own_default_for_a_queue_that_it_lacks(engine):
    inventories = {"slurm": INVENTORY, "pbspro": Inventory(1.0, (Queue("workq", default=True),))}
    surroundings = dataclasses.replace(engine.surroundings, inventory=inventories.get)
    files, values = {"form.yml": "form: [auto_queues]"}, {"cluster": "pbspro", "auto_queues": "old"}
    kept = after_change(app_of(files), values, "cluster", surroundings)
    assert Engine(surroundings).plan(files, kept, cluster=None).request.queue == "workq"


def test_a_job_with_a_refused_value_is_not_said_to_fit(engine):
    site = engine.at(INVENTORY)
    assert site.plan(FILES, {"kind": "a100"}).verdict.fits
    assert site.plan(FILES, {"kind": "a100!"}).verdict.fits is None


@pytest.mark.parametrize(
    ("values", "cluster"),
    [({}, "lsf"), ({"auto_batch_clusters": "sge"}, "sge"), ({"cluster": "sge"}, "sge")],
)
def test_the_built_in_list_of_clusters_chooses_the_cluster(engine, values, cluster):
    files = {"form.yml": "cluster: [lsf, sge]\nform: [auto_batch_clusters]"}
    plan = engine.plan(files, values, cluster=None)

    assert (plan.cluster, plan.form.context["cluster"]) == (cluster, cluster)
    assert [each["name"] for each in plan.as_json()["fields"]] == ["auto_batch_clusters"]
    assert mistakes(plan) == []


def test_a_chosen_cluster_that_is_overruled_is_named(engine):
    files = {"form.yml": "cluster: [lsf, sge]", "submit.yml": "cluster: sge"}
    found = only(engine.plan(files, cluster=None).diagnostics, "other-cluster")
    assert found.message.endswith(f"not to {engine.surroundings.site.clusters['lsf'].title}.")
    assert only(engine.plan({}, {"cluster": "lsf"}, cluster="sge").diagnostics, "other-cluster")


def test_a_name_that_the_submit_file_turns_into_a_cluster_is_not_overruled(engine):
    form = "form: [cluster]\nattributes: {cluster: {widget: select, options: [big, small]}}"
    plan = engine.plan({"form.yml": form, "submit.yml": "cluster: sge"}, cluster=None)
    assert (plan.cluster, mistakes(plan)) == ("sge", [])


@pytest.mark.parametrize("form", ["", "cluster: [here, there]", "form: [auto_batch_clusters]"])
def test_this_machine_is_not_the_first_choice_beside_a_real_cluster(engine, form):
    adapters = {"here": "local", "there": "slurm"}
    clusters = {name: Cluster(name, {"job": {"adapter": each}}) for name, each in adapters.items()}
    assert engine.at(clusters=clusters).plan({"form.yml": form}, cluster=None).cluster == "there"
