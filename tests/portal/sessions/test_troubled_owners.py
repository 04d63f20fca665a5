"""What one user's account does to the portal's calls stays with that user."""

import threading

import pytest

from portal.clusters import tasks as cluster_tasks
from portal.sessions import actions, states, tasks
from portal.sessions.models import Session
from portal.sessions.worker import confirm
from portal.sessions.worker.owners import side_by_side
from slipway.runners.this_user import ThisUser
from slipway.schedulers.base import JobStatus
from slipway.user import User
from tests.services.folders import write_files
from tests.services.waiting import wait_for


def test_a_hung_or_garbled_owner_holds_up_no_other():
    hung, garbled, sound = ([Session(user_id=number)] for number in range(3))
    hanging, released = threading.Event(), threading.Event()

    def ask(sessions):
        if sessions is garbled:
            raise KeyError("value")
        if sessions is hung:
            hanging.set()
            released.wait(60)
        return sessions

    earlier_round = threading.Thread(target=list, args=[side_by_side(ask, [hung])])
    earlier_round.start()
    hanging.wait(60)
    answers = list(side_by_side(ask, [hung, garbled, sound]))
    released.set()
    earlier_round.join()
    assert [each for each in answers if each] == [sound]


@pytest.mark.parametrize(
    ("private", "state", "hosts"), [("none", "unknown", ()), ("jobs", "running", ("n1",))]
)
def test_over_ssh_an_owner_names_nodes_only_where_the_poll_cannot(
    launches, settings, monkeypatch, private, state, hosts
):
    session = launches.submit()
    cluster_tasks.refresh_inventory("slurm")
    launches.programs.replace(
        "scontrol", f'"$real" "$@" | sed "s/^PrivateData .*/PrivateData = {private}/"'
    )
    settings.SLIPWAY_RUNNER = "ssh"
    monkeypatch.setattr(confirm, "poll_runner", lambda cluster: ThisUser(User.named("nobody")))
    claimed = JobStatus(session.job_id, "running", str(session.pk), hosts=("n1", "elsewhere"))
    monkeypatch.setattr(confirm, "_ask_owner", lambda sessions: [(session, claimed)])

    [[(_, believed)]] = confirm.ask_owners([session])

    assert (believed.state, believed.hosts) == (state, hosts)


def test_the_nodes_of_another_users_job_are_not_trusted(launches, slurm, unix_users):
    stranger, session = unix_users.first.name, launches.launch()
    slurm.add_user(stranger)
    script = slurm.folder / str(session.pk) / "job_script_content.sh"
    write_files(script.parent, {script.name: "#!/bin/sh\nsleep 600\n"})
    sleep = ("--parsable", "--chdir=/", "--output=/dev/null", str(script))
    job_id = slurm.run("sbatch", *sleep, user=stranger).stdout.strip()
    wait_for(lambda: slurm.jobs("%i", "running") == [job_id])
    states.record_attempt(session)
    launches.programs.replace("squeue", 'exec "$real" "${@/#--user=*/--all}"')
    tasks.poll("slurm")
    assert not Session.objects.get().job_id

    states.record_job(session, job_id)  # as if sbatch had named it
    tasks.poll("slurm")

    session.refresh_from_db()
    assert (session.state, session.hosts, session.can_connect) == ("unknown", [], False)
    assert f"job {job_id} belongs to {stranger}" in session.reason


def test_an_admin_closes_the_session_of_a_deleted_account(
    launches, settings, admin, client, unix_users
):
    session = launches.submit()
    for user, name in ((launches.user, "deleted-account"), (admin, unix_users.first.name)):
        user.unix_name = name
        user.save()
    settings.SLIPWAY_SITE = True
    actions.cancel(session)
    launches.follow(session, "unknown")
    assert "An admin can close" in session.reason

    client.force_login(admin)
    assert "Close this session" in client.get(f"/sessions/all/{session.pk}/").text
    client.post(f"/sessions/all/{session.pk}/cancel/")

    session.refresh_from_db()
    assert (session.state, session.stop_wanted) == ("cancelled", False)
    assert f"Job {session.job_id} may still be running" in session.reason
