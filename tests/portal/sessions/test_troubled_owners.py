"""What one user's account does to the portal's calls stays with that user."""

import threading

from portal.clusters import tasks as cluster_tasks
from portal.sessions import confirming, launching, states, tasks
from portal.sessions.models import Session
from portal.sessions.owners import side_by_side
from slipway.schedulers.base import JobStatus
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


def test_over_ssh_an_owner_cannot_name_a_host_outside_the_cluster(launches, settings, monkeypatch):
    session = launches.submit()
    cluster_tasks.refresh_inventory("slurm")
    settings.SLIPWAY_RUNNER = "ssh"
    claimed = JobStatus(session.job_id, "running", hosts=("n1", "elsewhere"))
    monkeypatch.setattr(confirming, "_ask_owner", lambda sessions: [(session, claimed)])

    [[(_, believed)]] = confirming.ask_owners([session])

    assert believed.hosts == ("n1",)


def test_the_nodes_of_another_users_job_are_not_trusted(launches, slurm, unix_users):
    stranger = unix_users.first.name
    sleep = ("--parsable", "--chdir=/", "--output=/dev/null", "--wrap=sleep 600")
    job_id = slurm.run("sbatch", *sleep, user=stranger).stdout.strip()
    wait_for(lambda: slurm.jobs("%i", "running") == [job_id])
    session = launches.launch()
    states.record_attempt(session)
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
    launching.cancel(session)
    launches.follow(session, "unknown")
    assert "An admin can close" in session.reason

    client.force_login(admin)
    assert "Close this session" in client.get(f"/sessions/all/{session.pk}/").text
    client.post(f"/sessions/all/{session.pk}/cancel/")

    session.refresh_from_db()
    assert (session.state, session.stop_wanted) == ("cancelled", False)
    assert f"Job {session.job_id} may still be running" in session.reason
