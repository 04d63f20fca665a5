"""Each verdict is held against a real submission. The limits are those of `busy_slurm`."""

from contextlib import contextmanager

import pytest

from slipway.schedulers.matching.start import verdict_in_place
from tests.services.busy_slurm import busy_slurm, verdicts_and_trials
from tests.services.waiting import wait_for

pytestmark = [pytest.mark.system, pytest.mark.slow]


@pytest.fixture(scope="module")
def started():
    with busy_slurm() as busy:
        yield busy


@pytest.fixture
def busy(started):
    yield started
    started.slurm.cancel_all()


def verdict_on(busy, user, words, poller=None):
    return busy.submission(user, words, busy.inventory_of(user, poller)).verdict


def submitted(busy, user, words):
    return busy.attempt(user, busy.submission(user, words).command)


def slurms_reason(busy, user, words):
    """Backfill may pass a job over before the main scheduler has given a reason."""
    job_id = submitted(busy, user, words).job_id
    return wait_for(lambda: (reason := busy.jobs()[job_id][1]) != "None" and reason)


def running(busy, user, words):
    trial = submitted(busy, user, words)
    assert trial.outcome == "now", trial.said
    return trial.job_id


def test_a_seeded_sample_agrees_with_what_slurm_does(busy):
    pairs = list(verdicts_and_trials(busy, rounds=2, each=8))
    wrong = [(verdict, trial) for verdict, trial in pairs if verdict.outlook != trial.outcome]
    # Slurm may let a job pass one that the forecast puts first, so one wait may be needless.
    assert [(v.outlook, t.outcome) for v, t in wrong] in ([], [("waits", "now")]), wrong
    assert {trial.outcome for _, trial in pairs} == {"now", "waits", "never"}


def test_a_job_past_its_qos_would_wait_for_ever(busy):
    verdict = verdict_on(busy, "sys", "-t 8:00:00")  # short is the default of the account bio
    assert (verdict.outlook, verdict.about) == ("never", ("seconds",))
    assert verdict.text.startswith("QoS short allows 7 hours; you asked for 8 hours")
    assert slurms_reason(busy, "sys", "-t 8:00:00") == "QOSMaxWallDurationPerJobLimit"
    assert verdict_on(busy, "sys", "-t 7:00:00").outlook == "now"


def test_a_users_own_job_is_named_as_what_holds_their_gpus(busy):
    words = "-p gpu --qos=short -t 60 --gres=gpu:2"
    job_id = running(busy, "bin", words)
    verdict = verdict_on(busy, "bin", words)
    assert verdict.wait == f"in QoS short you may hold 3 GPUs, and job {job_id} has 2"
    assert verdict.starts_at - verdict.taken_at == pytest.approx(3600, abs=120)
    assert verdict_on(busy, "sys", words).outlook == "now"
    assert slurms_reason(busy, "bin", words) == "QOSMaxGRESPerUser"


def test_maintenance_ahead_says_how_long_a_job_may_be(busy):
    busy.slurm.add_reservation("service", StartTime="now+330minutes", Flags="MAINT,IGNORE_JOBS")
    try:
        verdict = verdict_on(busy, "bin", "-t 8:00:00")
        assert verdict.wait.startswith("maintenance starts at")
        assert verdict.wait.endswith("so 5 hours or less would start now")
        assert verdict_on(busy, "bin", "-t 5:00:00").outlook == "now"
        assert submitted(busy, "bin", "-t 8:00:00").outcome == "waits"
        running(busy, "bin", "-t 5:00:00")
    finally:
        busy.slurm.remove_reservation("service")


def test_a_child_account_shares_its_parents_limit_and_no_other_users_job_is_named(busy):
    others = {running(busy, "bin", "-c 16 -t 60") for _ in range(2)}
    inventory = busy.inventory_of("daemon")
    verdict = busy.submission("daemon", "-A optics -t 60", inventory).verdict
    assert verdict.wait == "account physics may hold 32 cores in all, and 32 are in use"
    assert inventory.standing.jobs == ()
    assert {job.id for job in busy.inventory_of("bin").standing.jobs} == others
    assert slurms_reason(busy, "daemon", "-A optics -t 60") == "AssocGrpCpuLimit"
    assert verdict_on(busy, "daemon", "-A bio -t 60").outlook == "now"


def test_a_users_own_limit_is_not_that_of_another_in_the_same_account(busy):
    words = "-p gpu -A optics --mem=48G -t 60"
    assert verdict_on(busy, "games", words).outlook == "never"
    assert verdict_on(busy, "daemon", words).outlook == "now"
    assert 40000 not in [limit.amount for limit in busy.inventory_of("daemon").standing.limits]


@pytest.mark.parametrize(
    ("user", "words", "why"),
    [
        ("games", "-p owners", None),  # optics is a child of physics
        ("sys", "-p owners --qos=normal", "owners admits only the accounts physics"),
        ("bin", "-p owners --qos=short", "owners admits only the QoS normal and long"),
        ("bin", "-p gpu --qos=long", "gpu does not admit the QoS long"),
        ("sys", "--qos=long", "you have no QoS long"),
        ("bin", "--qos=long -c 14", "12 cores; you asked for 14 cores, so Slurm would refuse it"),
        ("bin", "-p debug -c 10", "QoS debug allows 8 cores"),
        ("bin", "-p debug -c 10 --qos=urgent", None),  # OverPartQOS
        ("games", "-t 13:00:00", "account optics allows 12 hours"),
        ("bin", "-p gpu -N2 --gres=gpu:1 --exclusive", "allows 4 GPUs; you asked for 6 GPUs"),
        ("bin", "-L matlab:4", "the cluster has 3 matlab licences"),
        ("bin", "-L ansys", "the cluster has no licence ansys"),
    ],
)
def test_access_lists_and_limits_stop_just_the_jobs_that_slurm_stops(busy, user, words, why):
    verdict, trial = (
        verdict_on(busy, user, f"-t 60 {words}"),
        submitted(busy, user, f"-t 60 {words}"),
    )
    assert verdict.outlook == ("never" if why else "now")
    assert (why or "fits") in verdict.text
    assert (trial.outcome == "now") == (why is None)  # the cluster is empty


def test_licences_in_use_are_a_wait(busy):
    running(busy, "sys", "-t 60 -L matlab:2")
    assert verdict_on(busy, "bin", "-t 60 -L matlab:2").wait == "1 of 3 matlab licences is free"
    assert verdict_on(busy, "bin", "-t 60 -L matlab").outlook == "now"
    assert slurms_reason(busy, "bin", "-t 60 -L matlab:2") == "Licenses"


@pytest.mark.parametrize(
    ("state", "wait"),
    [("DRAIN", "the nodes that suit it are busy"), ("INACTIVE", "owners starts no jobs now")],
)
def test_a_job_in_a_partition_that_has_since_been_closed_only_waits(busy, state, wait):
    words = "-p owners -c 16 -t 60"
    running(busy, "bin", words)
    job_id = submitted(busy, "bin", words).job_id
    busy.slurm.run("scontrol", "update", "PartitionName=owners", f"State={state}")
    try:
        inventory = busy.inventory_of("bin")
    finally:
        busy.slurm.run("scontrol", "update", "PartitionName=owners", "State=UP")

    def judge(inventory):
        return busy.submission("bin", words, inventory).verdict

    assert judge(inventory).text == "owners takes no jobs now"
    assert verdict_in_place(inventory, job_id, judge).wait == wait


@contextmanager
def private(slurm, what):
    def restart(text):
        with slurm.stopped():
            slurm.conf.write_text(text)
        wait_for(lambda: slurm.run("sinfo", "-h", "-o", "%t").stdout == "idle\n", "the nodes")

    public = slurm.conf.read_text()
    restart(f"{public}PrivateData={what}\n")
    try:
        yield
    finally:
        restart(public)


def test_what_private_data_hides_is_not_checked_and_never_green(busy):
    with private(busy.slurm, "jobs,reservations,usage"):
        verdict = verdict_on(busy, "games", "-t 60", poller="nobody")
        assert verdict.outlook == "unchecked", verdict
        assert set(verdict.unchecked) == {"the jobs ahead", "reservations", "your accounts' limits"}
        assert verdict_on(busy, "games", "-t 60").unchecked == ("your accounts' limits",)
        assert verdict_on(busy, "sys", "-t 8:00:00", poller="nobody").outlook == "never"


@pytest.mark.parametrize("what", ["partitions", "nodes"])
def test_private_partitions_or_nodes_are_neither_green_nor_never(busy, what):
    with private(busy.slurm, what):
        assert verdict_on(busy, "games", "-p gpu -t 60", poller="nobody").outlook == "unchecked"
