import shlex
from pathlib import Path

import pytest

from slipway.model.cluster import Cluster
from slipway.model.command import CommandError
from slipway.model.job import Resources
from slipway.schedulers.htcondor.scheduler import HTCondor
from tests.services.jobs import job_with, run, staged, status_once, submit

READS_ITS_SLOT = {"+GPU_DEVICE": 999, "environment": "DEVICE=$$([TARGET.GPU_DEVICE])"}


@pytest.fixture(scope="module")
def condor(htcondor):
    return HTCondor(Cluster("pool", htcondor.config))


@pytest.fixture(scope="module")
def inventory(condor):
    return condor.inventory(run)


def log_of(job):
    return Path(job.folder, "output.log").read_text()


def test_each_job_reads_its_slots_device_as_the_verdict_said(htcondor, condor, inventory):
    jobs = {
        slot: staged(
            htcondor.home,
            'echo "$DEVICE $1"',
            native=READS_ITS_SLOT
            | {"arguments": "$$(GPU_DEVICE)", "requirements": f'Name == "{slot}"'},
        )
        for slot in ("slot1@localhost", "slot2@localhost")
    }
    ids = [submit(condor, job) for job in jobs.values()]
    for device, (job_id, (slot, job)) in enumerate(zip(ids, jobs.items(), strict=True)):
        (match,) = condor.submission(job, inventory).verdict.matches
        assert match.name == slot
        assert match.detail == f"$$([TARGET.GPU_DEVICE]) = {device}, $$(GPU_DEVICE) = {device}"
        assert status_once(condor, job_id, "ended").ending == "completed"
        assert log_of(job) == f"{device} {device}\n"


@pytest.mark.parametrize(
    ("requirements", "slots"),
    [
        ('GPU_NAME == "Tesla S2050"', ["slot1"]),
        ('TARGET.gpu_name == "tesla k40"', ["slot2"]),
        ("GPU_NAME == 'Tesla S2050'", []),
        ("TARGET.GPU_DEVICE < MY.GPU_DEVICE", ["slot1", "slot2"]),
        ("GPU_DEVICE == 1", []),
        ('stringListMember("Cpus", MachineResources) && SlotID > 1', ["slot2"]),
        ('regexp("K\\d+", GPU_NAME) && Machine == "localhost"', ["slot2"]),
        ("Nothing =?= undefined && SlotWeight == 1 && HasFileTransfer", ["slot1", "slot2"]),
        ("TARGET.GPU_DEVICE", ["slot2"]),
    ],
)
def test_the_matching_slots_are_those_of_condor_status(
    htcondor, condor, inventory, requirements, slots
):
    job = job_with(native={"+GPU_DEVICE": 999, "requirements": requirements})
    verdict = condor.submission(job, inventory).verdict
    listed = htcondor.call(f"{verdict.query} -af Name").split()
    assert sorted(each.name for each in verdict.matches) == sorted(listed)
    assert sorted(listed) == [f"{slot}@localhost" for slot in slots]


def test_a_users_text_reaches_the_job_as_typed(htcondor, condor):
    texts = [
        *("$(Cluster)", "$$(Name)", "$$$([1+1])", "$ENV(HOME)", "$(DOLLAR)$(DOLLAR)(Name)"),
        *("$$(DOLLARDOLLAR)", "a$b$$", 'it\'s "so"', "#; queue 2", "é", "", "end\\"),
    ]
    job = staged(
        htcondor.home,
        'printf "%s\\n" "$@"; echo error >&2; printenv TEXT; exit 3',
        args=tuple(texts),
        job_environment={"TEXT": " ".join(texts)},
        job_name="name\\",
        typed={str(number): text for number, text in enumerate(texts)},
    )
    ended = status_once(condor, submit(condor, job), "ended")
    assert log_of(job).splitlines() == [*texts, "error", " ".join(texts)]
    assert (ended.ending, ended.exit_code, ended.session_id) == ("failed", 3, job.session_id)


def test_one_call_follows_jobs_until_they_are_cancelled(htcondor, condor):
    script = "echo started; exec sleep 600"
    jobs = [
        staged(htcondor.home, script, wall_time=600, resources=Resources(1, 1, 100)),
        staged(htcondor.home, script, submit_as_hold=True, native={"+SlipwaySession": '"x"'}),
        staged(htcondor.home, script, native={"requirements": "TARGET.GPU_DEVICE == 7"}),
    ]
    ids = [submit(condor, job) for job in jobs]

    def settled():
        listed = {each.id: each for each in condor.jobs(run, [htcondor.user])}
        now = [listed[job_id] for job_id in ids]
        has_begun = now[0].given and now[0].given.cores and now[0].seconds_left
        return has_begun and "No free slot" in now[2].reason and now

    running, held, waiting = htcondor.wait_until(settled)
    assert [each.session_id for each in (running, held, waiting)] == [j.session_id for j in jobs]
    assert (running.hosts, running.given.cores, held.state) == (("localhost",), 1, "held")
    assert running.seconds_left <= 600
    assert condor.jobs(run, ["author"]) == []
    htcondor.wait_until(lambda: Path(jobs[0].folder, "output.log").exists() and log_of(jobs[0]))
    for job_id in ids:
        condor.cancel(run, job_id)
        assert status_once(condor, job_id, "ended").ending == "cancelled"
        condor.cancel(run, job_id)


def test_an_evicted_job_is_a_new_run_that_adds_to_its_log(htcondor, condor):
    job = staged(htcondor.home, "echo ran; exec sleep 600")
    job_id = submit(condor, job)
    htcondor.wait_until(lambda: Path(job.log_path).exists() and log_of(job))
    first = status_once(condor, job_id, "running")
    htcondor.call(f"condor_vacate_job -fast {job_id}")
    htcondor.wait_until(lambda: log_of(job) == "ran\nran\n")
    second = htcondor.wait_until(lambda: (now := condor.job(run, job_id)).was_requeued and now)
    condor.cancel(run, job_id)
    assert not first.was_requeued
    assert first.run != second.run


def test_a_job_ends_at_its_time_limit(htcondor, condor):
    job_id = submit(condor, staged(htcondor.home, "exec sleep 600", wall_time=1))
    assert status_once(condor, job_id, "ended").ending == "time"


@pytest.mark.parametrize(("request_", "indexes"), [("3-5", "3 4 5"), ("2,9", "2 9")])
def test_an_array_is_one_job_whose_members_know_their_index(htcondor, condor, request_, indexes):
    job = staged(htcondor.home, "true", job_array_request=request_, submit_as_hold=True)
    job_id = submit(condor, job)
    assert htcondor.call(f"condor_q {job_id} -af OODArrayId").split() == indexes.split()
    listed = condor.jobs(run, [htcondor.user])
    assert [each.owner for each in listed if each.id == job_id] == [htcondor.user]
    condor.cancel(run, job_id)


def test_an_unknown_job_is_none(condor):
    assert (condor.job(run, "99999"), condor.cancel(run, "99999")) == (None, None)


def test_a_refusal_is_certain_and_in_htcondors_words(htcondor, condor):
    with pytest.raises(CommandError, match="Invalid accounting_group") as refusal:
        submit(condor, staged(htcondor.home, "true", accounting_id="a b"))
    assert refusal.type is CommandError


@pytest.mark.parametrize(
    ("keys", "accepted"),
    [
        ({"resources": Resources(1, 2, 512, 1, "a100", ("ib", "rack=a 1", "x-y"))}, True),
        ({"start_time": 2_000_000_000, "priority": 2, "copy_environment": True}, True),
        ({"native": {"requirements": "A =="}}, False),
    ],
)
def test_asking_needs_no_files_and_queues_nothing(htcondor, condor, keys, accepted):
    command = condor.submission(job_with(folder="/nowhere/asked", **keys), None).command
    finding = condor.ask(run, command, "")
    assert finding.ok == accepted, finding.text
    constraint = shlex.quote('SlipwaySession == "asked"')
    assert htcondor.call(f"condor_q -constraint {constraint} -af ClusterId") == ""
