"""What one user's account does to the portal's calls stays with that user."""

import threading

from portal.clusters import tasks as cluster_tasks
from portal.sessions import confirming
from portal.sessions.models import Session
from portal.sessions.owners import side_by_side
from slipway.schedulers.base import JobStatus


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
