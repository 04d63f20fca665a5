"""What a poll says of a job that waits, on a Slurm that enforces limits."""

import time
from dataclasses import replace

import pytest

from slipway.schedulers.registry import scheduler_for
from slipway.schedulers.slurm.reasons import why_it_waits
from tests.services.jobs import run, staged, status_once, submit
from tests.services.slurm import SETTINGS, running_slurm
from tests.services.waiting import wait_for


@pytest.fixture(scope="module")
def limited():
    often = f"{SETTINGS['SchedulerParameters']},bf_interval=1,sched_interval=1"
    with running_slurm(settings={"SchedulerParameters": often}, licences={"matlab": 1}) as slurm:
        slurm.add_qos("short", MaxWall="7:00:00", MaxTRESPerUser="gres/gpu=1")
        slurm.add_account("physics", GrpTRES="cpu=3")
        slurm.add_account("optics", parent="physics")
        slurm.add_user("root", "optics", QOS="normal,short")
        yield slurm


@pytest.fixture
def scheduler(limited):
    yield scheduler_for(limited.cluster)
    limited.cancel_all()


def once_it_says(scheduler, job_id, words):
    def told():
        return words in (status := scheduler.job(run, job_id)).reason and status

    return wait_for(told, lambda: f"{words}: {scheduler.job(run, job_id)}")


@pytest.mark.parametrize(
    ("asked", "reason"),
    [
        ("-A optics -q short --gres=gpu:1", "your jobs would exceed its QoS's limit on GPUs"),
        ("-A optics -c 2", "all jobs of your account would exceed the limit on cores"),
        ("-L matlab", "give back a licence"),
    ],
)
def test_a_second_job_names_what_the_first_has_used_up(scheduler, tmp_path, asked, reason):
    first, second = (staged(tmp_path, "sleep 600", *asked.split(), "-t10") for _ in range(2))
    status_once(scheduler, submit(scheduler, first), "running")
    assert once_it_says(scheduler, submit(scheduler, second), reason).state == "queued"


def test_a_job_past_its_qos_is_told_that_it_cannot_start(scheduler, tmp_path):
    job_id = submit(scheduler, staged(tmp_path, "true", "-Aoptics", "-qshort", "-t8:00:00"))
    status = once_it_says(scheduler, job_id, "more time than its QoS allows for one job")
    assert "cannot start" in status.reason
    assert status.expected_start is None


def test_reservations_are_named(scheduler, limited, tmp_path):
    limited.add_reservation("class", StartTime="now+3hours")
    limited.add_reservation("work", StartTime="now+1hour", Flags="maint")
    inside = submit(scheduler, staged(tmp_path, "true", "--reservation=class", "-t10"))
    too_long = submit(scheduler, staged(tmp_path, "true", "-t90"))
    once_it_says(scheduler, inside, "its reservation to begin")
    once_it_says(scheduler, too_long, "before maintenance begins")
    limited.cancel_all()
    for name in ("class", "work"):
        limited.remove_reservation(name)


def test_a_job_is_expected_when_the_one_in_its_way_ends_in_any_time_zone(scheduler, tmp_path):
    def far_east(command):
        return run(replace(command, environment={**command.environment, "TZ": "EAST-13"}))

    def expected():
        return {job.id: job.expected_start for job in scheduler.jobs(far_east, ["root"])}

    before = time.time()
    first, second = (staged(tmp_path, "sleep 600", "--exclusive", "-t120") for _ in range(2))
    running = status_once(scheduler, submit(scheduler, first), "running").id
    waiting, after = submit(scheduler, second), time.time()

    assert int(before) <= wait_for(lambda: expected()[waiting]) - 7200 <= after
    assert expected()[running] is None


@pytest.mark.parametrize(
    ("reason", "words"),
    [
        ("AssocGrpBillingMinutes", "your account's budget for billing units"),
        ("AssocMaxJobsLimit", "your account's limit on running jobs"),
        ("MaxCpuPerAccount", "your account's jobs would exceed its QoS's limit on cores"),
        ("MaxMemoryRunMinsPerUser", "limit on hours of memory"),
        ("QOSMinGRES", "less than its QoS requires"),
        ("QOSMaxMemoryPerNode", "more memory than its QoS allows on one node"),
        ("QOSResourceLimit", "a limit of your account or QoS"),
        ("ReqNodeNotAvail, UnavailableNodes:n[1-2]", "down or reserved"),
        ("Newfangled", "Slurm says"),
    ],
)
def test_other_reasons_get_plain_words_and_keep_slurms_own(reason, words):
    assert words in why_it_waits(reason)
    assert reason in why_it_waits(reason)
