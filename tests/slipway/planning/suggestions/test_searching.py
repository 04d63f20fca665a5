"""Values that start sooner, on a cluster whose v100s are busy and whose a100s are free."""

import dataclasses
import uuid

import pytest

from slipway.model.cluster import Cluster
from slipway.model.inventory import Inventory, Queue, Reservation
from slipway.planning import make_plan, suggestions
from slipway.planning.form.changes import after_change
from slipway.planning.suggestions import suggest
from slipway.schedulers.matching.forecast import RunningJob, with_forecast
from slipway.schedulers.matching.nodes import ComputeNode, group_nodes
from tests.services.planning import Engine, app_of

NOW, HOUR = 2_000_000_000, 3600
FORM = """\
cluster: slurm
form: [version, bc_num_hours, cores, gpu, account, queue]
attributes:
  version: {widget: select, label: Version, options: [new, old]}
  bc_num_hours: {value: 8, max: 100}
  cores: {widget: number_field, label: Cores, value: 4, min: 1, max: 64}
  gpu: {widget: select, label: GPU, options: [v100, a100, none]}
  account: {widget: select, label: Account, options: [lab, other]}
  queue: {widget: select, label: Queue, options: [batch, debug]}
"""
JINJA = """\
script:
  accounting_id: "{{ account }}"
  queue_name: "{{ queue }}"
  resources:
    cores: {{ cores }}
{% if gpu != "none" %}
    gpus: 1
    gpu_type: "{{ gpu }}"
{% endif %}
"""
ERB = """\
script:
  native: ["-A", "<%= account %>", "-p", "<%= queue %>", "-c", "<%= cores %>"
    <%= %(, "--gres", "gpu:#{gpu}:1") unless gpu == "none" %>]
"""
APP = {"form.yml": FORM, "submit.yml.j2": JINJA, "template/script.sh": "true\n"}


def cluster(busy=("v1",), maintenance_in=None, **changes):
    """Busy nodes have one core left, and no GPU. `debug` has only the node c1."""
    gpus = {"v1": {"v100": 1}, "a1": {"a100": 1}, "c1": {}}
    nodes = [
        ComputeNode(
            name,
            16,
            64000,
            kinds,
            queues=("batch",) if kinds else ("debug",),
            used_cores=15 * (name in busy),
            used_gpus=len(kinds) * (name in busy),
        )
        for name, kinds in gpus.items()
    ]
    queues = (Queue("batch", True, max_seconds=48 * HOUR), Queue("debug", max_seconds=HOUR))
    inventory = Inventory(NOW, queues, group_nodes(nodes), **changes)
    if maintenance_in:
        closed = Reservation("m", NOW + maintenance_in, NOW + 99 * HOUR, tuple(gpus), True)
        inventory = dataclasses.replace(inventory, reservations=(closed,))
    running = [RunningJob((name,), NOW + 2 * HOUR, 15, 0, gpus[name]) for name in busy]
    return with_forecast(inventory, nodes, running, [])


def search(engine, files=None, values=None, inventory=None, **options):
    """Also proves that each suggestion's direct changes, made on the page, give its command."""
    files = {path: text for path, text in (APP | (files or {})).items() if text}
    around = (
        engine.at(inventory or cluster()).surroundings
        if inventory is not False
        else engine.surroundings
    )
    app, session_id = app_of(files), str(uuid.uuid4())
    form = make_plan(app, values or {}, around, session_id=session_id).form
    start = {each.name: each.value for each in form.fields if not each.fixed}
    found = suggest(app, start, around, session_id=session_id, **{"seconds": 600} | options)
    for each in found:
        moved = start
        for change in (x for x in each.changes if x.is_direct):
            moved = after_change(app, moved | {change.name: change.value}, change.name, around)
        plan = make_plan(app, moved, around, session_id=session_id)
        assert plan.launchable and plan.command == each.plan.command
        differing = {k: v for k, v in plan.form.context.items() if v != form.context[k]}
        assert differing == each.values
    return found


def titles(found):
    return [f"{each.title}: {each.verdict.outlook}" for each in found]


@pytest.mark.parametrize("files", [{}, {"submit.yml.j2": None, "submit.yml.erb": ERB}])
def test_another_gpu_is_offered_and_doing_without_one_is_not(engine, files):
    assert titles(search(engine, files)) == ["a100 instead of v100: now"]


def test_a_job_that_starts_now_or_has_an_error_gets_none(engine):
    assert search(engine, values={"gpu": "a100"}) == []
    assert search(engine, values={"cores": "65"}) == []


def test_the_most_hours_that_end_before_maintenance_are_offered(engine):
    [found] = search(engine, inventory=cluster((), maintenance_in=4.5 * HOUR))
    assert (found.title, found.values) == ("4 hours instead of 8", {"bc_num_hours": "4"})


def test_a_job_that_can_never_run_is_offered_the_most_that_can(engine):
    found = search(engine, values={"bc_num_hours": "100"})
    assert titles(found) == [
        "a100 instead of v100, 48 hours instead of 4 days 4 hours: now",
        "48 hours instead of 4 days 4 hours: waits",
    ]


def test_two_amounts_that_are_too_large_are_both_lowered(engine):
    found = search(engine, values={"bc_num_hours": "50", "cores": "20", "gpu": "a100"})
    assert [each.values for each in found] == [{"bc_num_hours": "48", "cores": "16"}]


def test_another_queue_comes_with_the_hours_that_it_allows(engine):
    found = search(engine, values={"gpu": "none", "cores": "8"}, inventory=cluster(("v1", "a1")))
    # One core would start now too, but that is no longer the same work.
    assert titles(found) == ["debug instead of batch, 1 hour instead of 8: now"]


def test_what_a_rule_changes_too_is_said(engine):
    form = FORM.replace("[v100, a100,", "[v100, [a100, a100, data-max-cores: 2],")
    [found] = search(engine, {"form.yml": form})
    assert found.title == "a100 instead of v100, 2 cores instead of 4"
    assert [(x.label, x.old, x.new, x.is_direct) for x in found.changes][1] == (
        "Cores",
        "4",
        "2",
        False,
    )


@pytest.mark.parametrize(
    "files",
    [
        {"form.yml": FORM.replace("[v100, a100,", "[v100, [a100, a100, data-set-account: other],")},
        {"submit.yml.j2": JINJA.replace("{{ account }}", "{{ account }}-{{ gpu }}")},
    ],
    ids=["by a rule", "by the submit file"],
)
def test_a_choice_that_changes_the_account_is_not_offered(engine, files):
    assert search(engine, files) == []


def test_the_account_is_not_changed_to_make_a_job_possible(engine):
    inventory = cluster(
        (), accounts={"other": ()}, settings={"AccountingStorageEnforce": "associations"}
    )
    assert search(engine, inventory=inventory) == []


def test_a_choice_that_runs_other_software_is_not_offered(engine):
    files = {
        "submit.yml.j2": JINJA.replace("{{ gpu }}", "{{ 'v100' if version == 'new' else 'a100' }}"),
        "template/script.sh": None,
    }
    assert search(engine, files | {"template/script.sh.j2": "run {{ version }}\n"}) == []
    assert search(engine, files | {"template/script.sh.j2": "run\n"})


def test_a_script_may_follow_the_hardware(engine):
    files = {"template/script.sh": None, "template/script.sh.j2": "run {{ gpu }} {{ cores }}\n"}
    assert titles(search(engine, files)) == ["a100 instead of v100: now"]


def test_text_boxes_with_a_size_a_time_or_a_queue_are_tried(engine):
    files = {
        "form.yml": "cluster: slurm\nform: [memory, time, bc_queue]\n",
        "submit.yml.j2": 'script: {native: ["--mem", "{{ memory }}", "-t", "{{ time }}"]}\n',
    }
    values = {"memory": "100G", "time": "02:00:00", "bc_queue": "debug"}
    assert [each.values for each in search(engine, files, values)] == [
        {"bc_queue": "batch", "memory": "62G"},
        {"memory": "62G", "time": "01:00:00"},
    ]


@pytest.mark.parametrize(
    ("there", "closed", "offered"),
    [("lab", (), True), ("other", (), False), ("lab", ("b",), False)],
)
def test_another_cluster_is_offered_if_it_is_open_and_has_the_same_default_account(
    engine, there, closed, offered
):
    clusters = {name: Cluster(name, {"job": {"adapter": "slurm"}}) for name in "ab"}
    inventories = {
        "a": cluster(("v1", "a1"), accounts={"lab": ()}),
        "b": cluster((), accounts={there: ()}),
    }
    around = engine.at(clusters=clusters).surroundings
    two = Engine(dataclasses.replace(around, inventory=inventories.get))
    files = {"form.yml": "cluster: [a, b]\n", "submit.yml.j2": "script: {resources: {gpus: 1}}\n"}
    found = search(two, files, inventory=False, closed=closed)
    assert [each.values for each in found] == [{"cluster": "b"}] * offered


def test_the_search_is_bounded_and_a_long_list_does_not_use_it_up(engine, monkeypatch):
    made, run_stages = [], suggestions.run_stages
    monkeypatch.setattr(suggestions, "run_stages", lambda x: made.append(x) or run_stages(x))
    form = FORM.replace("[new, old]", str([f"v{number}" for number in range(500)]))
    assert titles(search(engine, {"form.yml": form}, tries=12)) == ["a100 instead of v100: now"]
    assert len(made) <= 13
    assert search(engine, seconds=0) == []
