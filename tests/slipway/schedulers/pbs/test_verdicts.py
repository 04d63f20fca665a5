import pytest

from slipway.model.diagnostics import has_errors
from tests.services.jobs import job_with
from tests.slipway.schedulers.pbs.recorded import INVENTORY, PBS, REQUESTS, replay_with

each_request = pytest.mark.parametrize("recorded", REQUESTS, ids=lambda r: " ".join(r["argv"][1:]))


def verdict(line, inventory=INVENTORY):
    return PBS.submission(job_with(*line.split()), inventory).verdict


def node(name, cores=8, state="free", queue=None, **resources):
    available = {"host": name, "ncpus": cores, "mem": "16gb", **resources}
    return {"state": state, "resources_available": available} | ({"queue": queue} if queue else {})


@each_request
def test_the_verdict_is_the_servers(recorded):
    made = PBS.submission(job_with(*recorded["argv"][1:]), INVENTORY)
    job = recorded.get("job")
    ran_or_could = job is not None and "Can Never Run" not in (job["comment"] or "")
    assert (not has_errors(made.diagnostics) and made.verdict.fits) == ran_or_could
    assert ran_or_could or any(each.severity != "note" for each in made.diagnostics)
    if job and job["exec_vnode"]:
        ran_on = {part.strip("()").partition(":")[0] for part in job["exec_vnode"].split("+")}
        assert ran_on <= {each.name for each in made.verdict.matches}


@each_request
def test_the_inventory_makes_no_error_and_nothing_accepted_is_one(recorded):
    job = job_with(*recorded["argv"][1:])
    refused = has_errors(PBS.submission(job, None).diagnostics)
    assert refused == has_errors(PBS.submission(job, INVENTORY).diagnostics)
    assert not (refused and recorded["exit"] == 0)


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("-l select=2:switch=10gBE", "fits 2 of 4 nodes, 2 free now"),
        ("-l select=1:ncpus=28:switch=1gBE", "fits 2 of 4 nodes, 1 free now"),
        ("-l select=1:switch=40gBE", "no node has switch=40gBE; there are 1gBE and 10gBE"),
        ("-q debug -l walltime=04:00:00", "debug allows 1 hour; you asked for 4 hours"),
        ("-l select=1:gpus=1", "this cluster has no resource gpus"),
        ("-l select=1:ngpus=8", "no node has 8 GPUs; the most is 2 GPUs"),
        ("-l select=1:vnode=fast02", "fits 1 of 4 nodes, 1 free now"),
        ("-l select=1:host=head", "fits 4 of 4 nodes, 4 free now"),
        ("-l select=1:host=tail", "no node has host=tail"),
        ("-l select=2 -l place=scatter", "only 1 host could take it; you asked for 2"),
        ("-l select=4 -l place=vscatter", "fits 4 of 4 nodes, 4 free now"),
    ],
)
def test_it_says_where_a_request_fits_or_why_not(line, text):
    assert verdict(line).text == text


@pytest.mark.parametrize(
    ("select", "fits"),
    [
        ("1:ncpus=112", True),
        ("1:ncpus=113", False),
        ("5:ncpus=20", True),
        ("1:ncpus=56:switch=10gBE", True),
        ("1:ncpus=57:switch=10gBE", False),
        ("1:ncpus=29:vnode=fast01", False),
        ("1:ncpus=100:host=head", True),
    ],
)
def test_a_chunk_may_span_the_vnodes_of_one_host(select, fits):
    assert verdict(f"-l select={select}").fits is fits


def test_a_chunk_never_spans_hosts():
    inventory = PBS.inventory(replay_with(a=node("a"), b=node("b")))
    assert not verdict("-l select=1:ncpus=9", inventory).fits
    assert verdict("-l select=2:ncpus=8", inventory).fits
    assert not verdict("-l select=2:ncpus=8 -l place=pack", inventory).fits


def test_matching_nodes_come_by_priority():
    matches = verdict("-l select=1:vntype=cray_compute").matches
    assert [(each.name, each.detail) for each in matches] == [
        ("slow01", "priority 100"),
        ("fast01", "priority 10"),
        ("fast02", "priority 10"),
    ]


def test_a_queue_with_nodes_of_its_own_uses_no_others():
    inventory = PBS.inventory(replay_with(a=node("a", queue="debug"), b=node("b", cores=32)))
    assert verdict("-l select=1:ncpus=32", inventory).fits
    assert not verdict("-q debug -l select=1:ncpus=32", inventory).fits


def test_a_node_that_is_down_fits_but_is_not_free():
    inventory = PBS.inventory(replay_with(a=node("a", state="state-unknown,down"), b=node("b")))
    assert verdict("-l select=1", inventory).text == "fits 2 of 2 nodes, 1 free now"


def test_hosts_that_are_alike_make_the_same_groups_however_many():
    halves = {f"n{i}[{half}]": node(f"n{i}") for i in range(500) for half in (0, 1)}
    inventory = PBS.inventory(replay_with(**halves))
    assert len(inventory.node_groups) == 1
    assert verdict("-l select=500:ncpus=16", inventory).fits
    assert not verdict("-l select=501:ncpus=16", inventory).fits
