from concurrent.futures import ThreadPoolExecutor
from queue import Empty

import pytest
from kombu import Connection

from portal.core.broker import Transport


@pytest.fixture
def open_channel(tmp_path):
    options = dict.fromkeys(["data_folder_in", "data_folder_out", "control_folder"], str(tmp_path))
    return lambda: Connection(transport=Transport, transport_options=options).channel()


def test_racing_readers_get_each_message_once_and_whole(open_channel):
    count, padding = 400, "x" * 50_000
    reader, writer = open_channel(), open_channel()

    def read():
        taken = []
        while True:
            try:
                taken.append(reader._get("celery")["number"])
            except Empty:
                continue
            if taken[-1] >= count:
                return taken[:-1]

    with ThreadPoolExecutor() as pool:
        readings = [pool.submit(read), pool.submit(read)]
        for number in range(count + 2):
            writer._put("celery", {"number": number, "padding": padding})
    assert sorted(readings[0].result() + readings[1].result()) == list(range(count))


def test_a_damaged_message_is_passed_over(open_channel, tmp_path):
    (tmp_path / "0_cut.celery.msg").write_text('{"numb')
    channel = open_channel()
    channel._put("celery", {"number": 1})
    assert channel._get("celery") == {"number": 1}
    assert not list(tmp_path.iterdir())
