"""An editor's autosave has a timer's pace, but tells of someone who types."""

import uuid

from portal.proxy.server.presence import Rhythms
from tests.services.waiting import wait_for

FIRST_CELLS = "import numpy\n" * 500


def test_saves_count_as_input_for_as_long_as_the_text_changes():
    rhythms, session = Rhythms(), uuid.uuid4()
    texts = [FIRST_CELLS + "word " * min(count, 5) for count in range(9)]
    timed = [rhythms.is_from_a_timer(session, x.encode(), 120 * n) for n, x in enumerate(texts)]
    assert timed == [False] * 7 + [True] * 2


def test_a_body_and_a_message_are_compared_whole(owner, session, node, monkeypatch):
    compared = []
    monkeypatch.setattr(Rhythms, "is_from_a_timer", lambda *given: compared.append(given[2]))
    owner.send(f"{node}/echo", "PUT", data=iter([FIRST_CELLS.encode(), b"saved"]))
    with owner.socket(f"{node}/echo") as socket:
        socket.send(f"{FIRST_CELLS}sent")
        for text in (f"{FIRST_CELLS}saved", f"{FIRST_CELLS}sent"):
            wait_for(lambda text=text: any(x.endswith(text.encode()) for x in compared))
