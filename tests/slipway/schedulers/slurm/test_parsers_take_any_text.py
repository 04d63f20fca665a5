from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slipway.model.cluster import Cluster
from slipway.model.inventory import Inventory, Queue
from slipway.schedulers.arguments.amounts import clock, read_clock
from slipway.schedulers.matching.nodes import ComputeNode, group_nodes
from slipway.schedulers.matching.summary import sentence
from slipway.schedulers.registry import scheduler_for
from slipway.schedulers.slurm import hostlist
from slipway.schedulers.slurm.inventory import read_accounts, read_cluster
from slipway.schedulers.slurm.sbatch import SBATCH
from slipway.schedulers.slurm.states import SQUEUE_COLUMNS, read_sacct, read_squeue
from slipway.schedulers.slurm.values import seconds_in
from tests.services.jobs import job_with

SLURM = scheduler_for(Cluster("c", {"job": {"adapter": "slurm"}}))
INVENTORY = Inventory(
    0,
    (Queue("a", default=True, max_seconds=60),),
    group_nodes([ComputeNode("n1", 4, 900, {"a": 2}, ("a",)), ComputeNode("n2", 0, 0)]),
    {"EnforcePartLimits": "ALL"},
)
PIECES = [*"0129-:,|&*()[]=. akGn²–“", "gpu", "99999999999999999999"]
values = st.text(max_size=8) | st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
read_options = sorted(name for name, option in SBATCH.options.items() if option.read is not str)


def inventory_of(settings, partitions, nodes):
    return read_cluster(settings, partitions, nodes, "", "", 0)[0]


@given(st.lists(st.tuples(st.sampled_from(read_options) | values, values), max_size=4))
def test_any_arguments_give_a_command_that_holds_them(pairs):
    native = [word for pair in pairs for word in pair]
    submission = SLURM.submission(job_with(*native), INVENTORY)
    assert list(submission.command.argv[-2 - len(native) : -2]) == native
    assert sentence(submission.request)


@pytest.mark.slow
@pytest.mark.parametrize("option", ["-C", "-w", "-t", "--gres", "-N", "--mem", "-p"])
@pytest.mark.parametrize("piece", ["(", "[", "a|", "9", "[1-999]", "1,", "[a|b]"])
def test_a_value_of_the_largest_size_is_answered(option, piece):
    assert SLURM.submission(job_with(option, piece * (65536 // len(piece))), INVENTORY).verdict.text


@given(st.integers(1, 10**9))
def test_a_duration_reads_back(seconds):
    assert seconds_in(clock(seconds)) == read_clock(clock(seconds)) == seconds


@given(values)
def test_a_host_list_expands_within_its_limit_or_is_refused(text):
    with suppress(ValueError):
        assert len(hostlist.expand(text)) <= hostlist.MOST_NODES


def test_a_host_list_keeps_its_zeros():
    assert hostlist.expand("r[1-2]n[09-10],x") == ("r1n09", "r1n10", "r2n09", "r2n10", "x")


@given(
    st.sampled_from(["PENDING", "RUNNING", "FAILED", "NEWFANGLED"]),
    st.lists(values, min_size=len(SQUEUE_COLUMNS) - 3, max_size=len(SQUEUE_COLUMNS) - 3),
)
def test_any_row_of_squeue_is_one_job_that_ended_only_if_its_state_says_so(state, cells):
    [status] = read_squeue("CLUSTER: a\n" + "#x#".join(["7", "7", state, *cells, "\n"]), "#x#")
    assert (status.id, status.state == "ended") == ("7", state == "FAILED")


@given(values)
def test_any_listing_gives_an_inventory(text):
    keys = ("CPUTot", "RealMemory", "Gres", "GresUsed", "State", "MaxTime", "MaxNodes", "MinNodes")
    pairs = " ".join(f"{key}={text}" for key in keys)
    inventory = inventory_of(text, f"PartitionName=p {pairs}", f"NodeName=n {pairs}")
    assert inventory.node_groups[0].names == ("n",)
    assert SLURM.submission(job_with("-p", "p"), inventory).verdict.text


def test_a_node_is_read_despite_sockets_in_its_gres_and_an_admins_reason():
    line = (
        "NodeName=g1 CPUTot=8 RealMemory=900 Gres=gpu:1g.5gb:7(S:0,1),gpu:2,nvme:no_consume:2K "
        "State={} Partitions=a Reason=set CPUTot=1 by hand"
    )
    [group] = inventory_of("", "", line.format("IDLE+POWERED_DOWN")).node_groups
    assert (group.cores, group.gpus, group.attributes) == (
        8,
        {"1g.5gb": 7, "": 2},
        {"nvme": "2048"},
    )
    assert group.vacancies
    assert not inventory_of("", "", line.format("IDLE+DRAIN")).node_groups[0].vacancies


def test_an_account_gathers_the_qos_of_all_its_partitions():
    assert read_accounts("phys|normal\nphys|long,normal\nbio|\n") == {
        "phys": ("long", "normal"),
        "bio": (),
    }


@pytest.mark.parametrize(
    ("line", "ending"),
    [
        ("CANCELLED by 1000|0:15", "cancelled"),
        ("TIMEOUT|0:0", "time"),
        ("OUT_OF_MEMORY|0:125", "memory"),
    ],
)
def test_the_accounting_tells_how_a_forgotten_job_ended(line, ending):
    ended = read_sacct(f"{line}|sbatch -J a|b\nc /s/abc/job_script_content.sh\n", "7")
    assert (ended.ending, ended.session_id) == (ending, "abc")


@pytest.mark.parametrize(("submit_line", "session_id"), [("sbatch mine.sh", ""), ("", None)])
def test_the_accounting_may_hold_another_job_or_not_tell(submit_line, session_id):
    assert read_sacct(f"COMPLETED|0:0|{submit_line}\n", "7").session_id == session_id


@pytest.mark.parametrize(
    ("printed", "reason"),
    [("768", "exit code 3"), ("3:0", "exit code 3"), ("0:9", "signal 9"), ("0:53", "not start")],
)
def test_an_exit_code_is_read_as_old_and_new_versions_print_it(printed, reason):
    row = dict.fromkeys(SQUEUE_COLUMNS, "") | {"State": "FAILED", "exit_code": printed}
    [status] = read_squeue("#x#".join([*row.values(), "\n"]), "#x#")
    assert reason in status.reason


def listed(*rows):
    blank = dict.fromkeys(SQUEUE_COLUMNS, "") | {"JobID": "7"}
    return read_squeue("".join("#x#".join([*(blank | row).values(), "\n"]) for row in rows), "#x#")


def test_an_expedited_job_is_queued():
    assert [job.state for job in listed({"State": "EXPEDITING"})] == ["queued"]


def test_a_job_that_another_cluster_took_lives_on_and_yields_to_its_own_row():
    revoked, running = {"State": "REVOKED"}, {"State": "RUNNING", "NodeList": "n1"}
    [alone] = listed(revoked)
    assert (alone.state, alone.hosts) == ("running", ())
    assert "Another cluster" in alone.reason
    assert listed(revoked, running) == listed(running, revoked) == listed(running)


@pytest.mark.parametrize("start", ["N/A", "2030-01-02T03:04:05", "99999999999"])
def test_a_start_in_an_unknown_zone_or_a_year_away_is_no_estimate(start):
    assert listed({"State": "PENDING", "StartTime": start})[0].expected_start is None
