"""Switch to this, through the form, on a real Slurm. The old job waits for its start time."""

import time
from dataclasses import replace
from datetime import timedelta

import pytest

from portal.sessions import actions, states, tasks
from portal.sessions.models import Session
from portal.sessions.worker import switch
from portal.sessions.worker.outcomes import change_for
from slipway.schedulers.base import JobStatus
from slipway.schedulers.slurm.scheduler import Slurm
from tests.portal.launch.conftest import OpenForm
from tests.services.waiting import wait_for

FILES = {
    "form.yml": """\
cluster: slurm
form: [option, secret]
attributes:
  option: {label: Option, value: "--begin=now+1hour"}
  secret: {widget: password_field, label: Secret}
""",
    "submit.yml.j2": 'script: {wall_time: 3600, native: ["{{ option }}"]}\n',
    "template/script.sh.j2": "#!/bin/bash\nsleep 600\n",
}
AT_ONCE = "--begin=now"


class Died(BaseException):
    """The worker was killed here."""


@pytest.fixture(autouse=True)
def _no_waiting(monkeypatch):
    wait = actions.wait_for_outcome
    monkeypatch.setattr(actions, "wait_for_outcome", lambda session, seconds: wait(session, 0))
    monkeypatch.setattr(switch, "_RETRY_AFTER", timedelta(0))


@pytest.fixture
def old(launches):
    return launches.submit(files=FILES, option="--begin=now+1hour")


@pytest.fixture
def open_switch(client, researcher):
    client.force_login(researcher)
    return lambda session: OpenForm(client, f"/apps/sleeper/?switch={session.pk}")


@pytest.fixture
def new(old, open_switch):
    """Its job is submitted, and the old one is untouched."""
    return submitted(open_switch(old))


def submitted(form, option=AT_ONCE):
    form.preview(option=option)
    form.launch()
    tasks.submit("slurm")
    return Session.objects.get(pk=form.session_id)


def work(*sessions):
    for task in (tasks.switch, tasks.stop):
        task("slurm")
    for each in sessions:
        each.refresh_from_db()


def state_of(slurm, session):
    """A job that is free to start counts as running, which it soon is."""
    rows = dict(line.split(" ", 1) for line in slurm.jobs("%i %T %r"))
    state, reason = rows[session.job_id].split(" ", 1)
    waits = {"JobHeldUser": "held", "JobHeldAdmin": "held", "BeginTime": "waits"}
    return waits.get(reason, "pending") if state == "PENDING" else state.lower()


def start(slurm, session):
    slurm.run("scontrol", "update", f"JobId={session.job_id}", "StartTime=now")
    wait_for(lambda: state_of(slurm, session) == "running")


def test_the_new_job_is_held_until_the_old_one_is_cancelled(launches, slurm, old, open_switch):
    form = open_switch(old)
    assert f"Job {old.job_id} gives up its place in the queue" in form.html
    shown = form.preview(option=AT_ONCE).text
    new = submitted(form)
    assert (state_of(slurm, old), state_of(slurm, new)) == ("waits", "held")
    assert launches.programs.calls("sbatch")[-1][1:] == list(new.plan.command.argv[1:])
    assert " -H " in shown and "held until the job that it replaces is cancelled" in shown

    work(old, new)

    assert state_of(slurm, old) == "cancelled" == old.state
    assert f"switched to job {new.job_id}" in old.reason
    launches.follow(new, "running")


def test_an_old_job_that_has_started_stays(slurm, old, new, client):
    start(slurm, old)
    work(old, new)
    assert (state_of(slurm, old), state_of(slurm, new)) == ("running", "cancelled")
    assert f"Job {old.job_id} had started" in client.get(new.get_absolute_url()).text


def test_an_old_job_that_starts_just_before_the_cancel_stays(slurm, old, new, monkeypatch):
    cancel_waiting = Slurm.cancel_waiting

    def too_late(*arguments):
        start(slurm, old)
        cancel_waiting(*arguments)

    monkeypatch.setattr(Slurm, "cancel_waiting", too_late)
    work(old, new)
    assert (state_of(slurm, old), state_of(slurm, new)) == ("running", "cancelled")
    assert old.is_live and "had started" in new.switch_note


def test_work_that_the_old_job_has_done_is_not_done_again(launches, slurm, open_switch):
    old = launches.submit(files=FILES | {"template/script.sh.j2": "#!/bin/bash\ntrue\n"})
    new = submitted(open_switch(old))
    slurm.run("scontrol", "update", f"JobId={old.job_id}", "StartTime=now")
    wait_for(lambda: state_of(slurm, old) == "completed")
    work(new)
    assert state_of(slurm, new) == "cancelled"


def test_a_refused_submission_leaves_the_old_job_and_can_be_tried_again(slurm, old, open_switch):
    form = open_switch(old)
    assert submitted(form, "--partition=nowhere").was_refused
    work()
    assert f"Job {old.job_id} stays in the queue" in form.launch().text
    assert state_of(slurm, old) == "waits"
    assert submitted(open_switch(old)).is_switching


def test_two_clicks_and_two_tabs_make_one_job(launches, old, open_switch):
    form, other_tab = open_switch(old), open_switch(old)
    submitted(form)
    form.launch()
    assert "is already being switched" in other_tab.launch().text
    work()
    assert "is not waiting in the queue" in other_tab.launch().text
    tasks.submit("slurm")
    assert Session.objects.count() == len(launches.programs.calls("sbatch")) == 2


@pytest.mark.parametrize("step", ["check_release", "cancel_waiting", "release"])
@pytest.mark.parametrize("when", ["before", "after"])
def test_another_worker_goes_on_where_one_died(slurm, old, new, monkeypatch, step, when):
    real = getattr(Slurm, step)

    def fatal(*arguments):
        if when == "after":
            real(*arguments)
        raise Died

    with monkeypatch.context() as patch, pytest.raises(Died):
        patch.setattr(Slurm, step, fatal)
        work()
    assert state_of(slurm, new) == "held" or state_of(slurm, old) == "cancelled"
    tasks.poll("slurm")

    work(old, new)

    assert state_of(slurm, old) == "cancelled" and "You switched" in old.reason
    assert state_of(slurm, new) != "held" and new.is_live and not new.switch_step


def test_a_cancel_that_is_refused_removes_the_new_job(launches, slurm, old, new):
    refusal = "echo 'scancel: error: Access/permission denied' >&2; exit 1"
    launches.programs.replace("scancel", f'[[ $* == *PENDING* ]] && {{ {refusal}; }}; "$real" "$@"')
    work(new)
    assert (state_of(slurm, old), state_of(slurm, new)) == ("waits", "cancelled")
    assert "permission denied" in new.switch_note


def test_a_cancel_that_lands_after_its_timeout_still_leaves_one_job(launches, slurm, old, new):
    launches.programs.replace("scancel", "echo 'Socket timed out on send/recv' >&2; exit 1")
    work(new)
    assert new.is_switching and "keeps trying" in new.switch_note
    slurm.run("scancel", old.job_id)
    work(new)
    assert state_of(slurm, new) != "held" and new.is_live and not new.switch_note


def test_the_old_job_is_not_touched_where_the_new_could_not_be_released(
    launches, slurm, old, new, settings
):
    launches.programs.replace("scontrol", "echo 'Access/permission denied' >&2; exit 1")
    work(new)
    assert new.is_switching
    settings.SLIPWAY_SEARCH_SECONDS = 0
    work(new)
    assert (state_of(slurm, old), state_of(slurm, new)) == ("waits", "cancelled")


def test_an_admins_hold_on_the_new_job_keeps_the_old_one(slurm, old, new):
    slurm.run("scontrol", "hold", new.job_id)
    work(new)
    assert (state_of(slurm, old), state_of(slurm, new)) == ("waits", "cancelled")
    assert "a hold that you cannot release" in new.switch_note


def test_cancelling_the_new_session_keeps_the_old_job(slurm, old, new):
    actions.cancel(new)
    work()
    assert (state_of(slurm, old), state_of(slurm, new)) == ("waits", "cancelled")


def test_an_array_is_not_switched(launches, open_switch):
    files = {"submit.yml.j2": 'script: {job_array_request: "1-2", native: ["{{ option }}"]}\n'}
    form = open_switch(launches.submit(files=FILES | files))
    assert form.launch().status_code == 422
    assert Session.objects.count() == 1


def test_a_switch_asks_again_for_passwords_and_is_only_for_ones_own_job(
    launches, open_switch, client, author
):
    old = launches.submit(files=FILES, secret="hunter2-hunter2")
    form = open_switch(old)
    assert "Passwords are not kept" in form.html and "hunter2" not in form.html
    assert "switch=" not in client.post(f"/apps/sleeper/share/?switch={old.pk}", form.body()).text
    assert client.get("/apps/sleeper/?switch=nonsense").status_code == 404
    client.force_login(author)
    assert client.get(f"/apps/sleeper/?switch={old.pk}").status_code == 404


def test_a_plan_that_was_previewed_without_the_hold_is_not_used_for_a_switch(
    old, client, open_switch
):
    form = OpenForm(client, "/apps/sleeper/")
    form.state["urls"] = open_switch(old).state["urls"]
    form.launch()
    assert "-H" in Session.objects.get(pk=form.session_id).plan.command.argv


def test_a_queued_card_gives_the_expected_start_and_what_was_asked_for(old, client, open_switch):
    start = int(time.time()) + 7200
    waiting = JobStatus(old.job_id, "queued", str(old.pk), expected_start=start)
    states.apply([change_for(old, waiting)])
    old.refresh_from_db()
    page = client.get(old.get_absolute_url()).text
    assert f'<local-time datetime="{old.expected_start.isoformat()}">' in page
    assert old.expected_start.timestamp() == start and "1 node for 1 hour" in page

    assert not change_for(old, replace(waiting, expected_start=start + 5)).is_news
    states.apply([change_for(old, replace(waiting, state="running"))])
    old.refresh_from_db()
    assert old.expected_start is None
