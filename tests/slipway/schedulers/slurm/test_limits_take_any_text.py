"""Whatever Slurm's listings of limits, jobs and reservations hold, there is a verdict."""

from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from slipway.model.cluster import Cluster
from slipway.schedulers.registry import scheduler_for
from slipway.schedulers.slurm.inventory import read_cluster
from slipway.schedulers.slurm.usage import limits, standing, tres, workload
from tests.services.jobs import job_with

SLURM = scheduler_for(Cluster("c", {"job": {"adapter": "slurm"}}))
CONFIG = "AccountingStorageEnforce = associations,limits,qos\nSLURM_VERSION = 24.11.5\n"
NODE = "NodeName=n1 CPUTot=4 RealMemory=900 Gres=gpu:a:2 State=IDLE Partitions=p"
NOW = 1_800_000_000
PIECES = [
    *"0129-:,|%/(){}[]=. NG²\n",
    *("cpu=", "mem=", "node=", "gres/gpu=", "gres/gpu:a=", "license/x=", "(null)", "9" * 20),
]
texts = st.text(max_size=8) | st.lists(st.sampled_from(PIECES), max_size=6).map("".join)


def record(**usual):
    """Each key has its usual value, or any text."""
    values = {key: st.just(value) | texts for key, value in usual.items()}
    return st.fixed_dictionaries(values)


def line(**usual):
    return record(**usual).map(lambda pairs: " ".join(f"{k}={v}" for k, v in pairs.items()))


def cluster(reservations="", licences="", weights=""):
    partition = f"PartitionName=p Default=YES QoS=q TRESBillingWeights={weights}"
    return read_cluster(CONFIG, partition, NODE, reservations, licences, NOW)


def has_a_verdict(inventory, *words):
    return SLURM.submission(job_with("--gres=gpu:a:1", "-t", "60", *words), inventory).verdict.text


AMOUNTS = {"GrpTRES": "cpu=4(4)", "MaxTRESPJ": "mem=1G", "GrpWall": "9(1.50)", "MaxJobs": "2(1)"}


@given(
    line(Account="lab", UserName="ada(1)", Partition="", Lineage="/lab/0-ada/", **AMOUNTS),
    line(Account="lab", UserName="", ParentAccount="root(1)", **AMOUNTS),
    line(MaxWallPJ="60", MinTRESPJ="cpu=1", GrpTRESMins="cpu=9(9)"),
    line(MaxTRESPU="gres/gpu=1(1)", MaxSubmitJobsPU="1(1)"),
    st.just("lab|q|q") | texts,
    record(Name="q", Flags="DenyOnLimit", UsageFactor="1.5", LimitFactor="2", MaxJobsPU="1"),
    texts,
)
def test_any_limits_give_a_verdict(own, account, qos, per_user, associations, levels, weights):
    manager = (
        f"UserName=ada(1) DefAccount=lab\nClusterName=c {own}\nClusterName=c {account}\n"
        f"QOS=q(2) {qos} Account Limits= User Limits=ada(1)={{{per_user}}}\n"
    )
    inventory, _ = cluster(weights=weights)
    settings = {**inventory.settings, **standing.read_qos("|".join(levels.values()))}
    inventory = replace(inventory, settings=settings)
    read = standing.read_standing("ada", manager, associations, inventory, NOW)
    assert has_a_verdict(replace(inventory, standing=read))


JOB = {
    **dict.fromkeys(workload.COLUMNS, ""),
    "JobID": "7",
    "Partition": "p",
    "TimeLeft": "1:00",
    "NodeList": "n1",
    "tres-alloc": "cpu=2,mem=1M,node=1,gres/gpu=1",
}


@given(st.lists(st.tuples(st.sampled_from(["PENDING", "RUNNING"]), record(**JOB)), max_size=3))
def test_any_jobs_give_a_verdict(jobs):
    cells = (job | {"State": state, "Reason": "Priority"} for state, job in jobs)
    rows = workload.read_rows("".join("#x#".join([*x.values(), "\n"]) for x in cells), "#x#")
    assert len(workload.own_jobs(rows, NOW)) == len(rows)
    assert has_a_verdict(workload.with_workload(*cluster(), rows))


@given(
    line(StartTime=str(NOW + 600), EndTime=str(NOW + 900), Nodes="n1", Flags="MAINT", Users="ada"),
    line(Total="2", Used="1", Free="1", Reserved="0"),
    st.sampled_from([(), ("--reservation=r",), ("-L", "x:2")]),
)
def test_any_reservation_and_licence_give_a_verdict(reservation, licence, words):
    read = cluster(f"ReservationName=r {reservation}", f"LicenseName=x {licence}")
    assert has_a_verdict(workload.with_workload(*read, []), *words)


@given(texts)
def test_no_amount_is_negative(text):
    assert min([0, *tres.read_amounts(text).values(), *limits.read_licences(text).values()]) == 0


def test_an_array_of_millions_is_counted_whole_and_planned_in_part():
    job = JOB | {"ArrayTaskID": "1-4000000%3000000", "State": "PENDING", "Reason": "Priority"}
    rows = workload.read_rows("#x#".join([*job.values(), "\n"]), "#x#")
    inventory = workload.with_workload(*cluster(), rows)
    assert inventory.queues[0].waiting == 4_000_000
    assert 0 < len(inventory.starts) <= 200
