"""What the proxy takes for a person's input."""

import random
import uuid

import pytest

from portal.proxy.server.presence import Rhythms
from portal.sessions.models import Session
from tests.services.waiting import wait_for

SESSION = uuid.uuid4()


def inputs(events):
    """The times of those that count as input."""
    rhythms = Rhythms()
    return [at for at, sent in sorted(events) if not rhythms.is_from_a_timer(SESSION, sent, at)]


def polls(seconds, start=0.0, content="GET /api/kernels?{}"):
    jitter = random.Random(seconds).uniform
    times = (start + step * seconds + jitter(0, 0.1) for step in range(3600 // seconds))
    return [(at, content.format(int(at * 1000)).encode()) for at in times]


@pytest.mark.parametrize(
    "events",
    [
        polls(10),
        polls(10) + polls(10, start=3.0),
        polls(5, content='{{"ping": {}}}') + polls(50, content="POST /events [{}]"),
    ],
    ids=["a poll", "two tabs", "a ping and a long poll"],
)
def test_timers_stop_counting_once_their_pace_is_known(events):
    assert max(inputs(events)) < 60


def test_someone_who_repeats_the_same_few_keys_counts_in_every_few_minutes():
    chance, at, events = random.Random(1), 0, polls(10)
    while (at := at + chance.expovariate(1 / 5)) < 3600:
        events.append((at, b'["stdin", "%c"]' % chance.choice(b"jk")))
    assert {int(at // 120) for at in inputs(events)} == set(range(30))


def test_input_and_open_connections_are_recorded_on_the_session(owner, session, node):
    def recorded():
        return Session.objects.get(pk=session.pk)

    with owner.socket(f"{node}/echo") as socket:
        socket.send("typed")
        wait_for(lambda: recorded().input_at and recorded().proxied == 1)
    wait_for(lambda: recorded().proxied == 0)
