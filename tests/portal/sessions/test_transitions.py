from itertools import product

from portal.sessions import actions, states
from portal.sessions.models import ENDED, Session, State
from portal.sessions.states import TRANSITIONS, Change, Facts


def test_only_the_transitions_of_the_table_are_written(launches):
    session, written = launches.launch(), set()
    for old, new in product(State, State):
        Session.objects.update(state=old)
        session.refresh_from_db()
        states.apply([Change(session, new)])
        if Session.objects.get().state != old:
            written.add((old, new))
    assert written == {(old, new) for old in State for new in TRANSITIONS[old]}
    assert not [old for old, new in written if old in ENDED or new == State.SUBMITTING]


def test_a_cancelled_session_is_not_failed_by_the_worker_that_had_claimed_it(launches):
    states.refuse(actions.cancel(launches.launch()), "The folder could not be written.")
    assert Session.objects.get().state == "cancelled"


def test_each_fact_is_a_field_of_a_session():
    assert Facts.__annotations__.keys() <= {field.name for field in Session._meta.fields}
