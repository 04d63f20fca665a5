import re
from html import unescape
from pathlib import Path

import pytest
from django.utils import timezone
from django.utils.html import strip_tags
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from portal.accounts.models import ApiToken
from portal.usage.models import Usage
from slipway.model import session_files
from slipway.runners.base import Runner
from tests.portal.usage.conftest import GB, write_samples

pytestmark = pytest.mark.slow


@pytest.fixture
def calls(monkeypatch):
    """The number of files in each read."""
    sizes, read_many = [], Runner.read_many

    def counting(self, paths, *rest):
        sizes.append(len(paths))
        return read_many(self, paths, *rest)

    monkeypatch.setattr(Runner, "read_many", counting)
    return sizes


def card(client, session):
    page = client.get(session.get_absolute_url(), headers={"HX-Request": "true"})
    return re.sub(r"\s+", " ", unescape(strip_tags(page.text)))


def from_api(client, session):
    headers = {"Authorization": f"Bearer {ApiToken.issue(session.user, 'test')}"}
    return client.get(f"/api/v1/sessions/{session.pk}", headers=headers).json()


def test_the_card_and_the_api_give_use_against_the_request(runs, client):
    session = runs.start(gpus="2")
    assert set(from_api(client, session)["usage"].values()) == {None}
    write_samples(session, cores=1.5, gpu=40, gpus=2, quiet=3000)
    runs.read()

    text, answer = card(client, session), from_api(client, session)
    for words in ("CPU 1.5 of 8 cores", "Memory 6 GB of 32 GB", "GPU 40% of 2 GPUs"):
        assert words in text
    assert "Save your work" not in text
    assert answer["requested"] == {
        "nodes": 1,
        "cores": 8,
        "memory_bytes": 32 << 30,
        "gpus": 2,
        "seconds": 4 * 3600,
    }
    assert answer["usage"].items() >= {
        *{"cpu_cores": 1.5, "memory_bytes": 6 << 30, "peak_memory_bytes": 6 << 30}.items(),
        *{"gpu_percent": 40, "idle_seconds": None, "core_seconds": 900}.items(),
    }
    usage = Usage.objects.get()
    assert (usage.sampled_at - usage.worked_at).total_seconds() == 30


def test_an_owner_costs_one_call_in_five_minutes_unless_a_card_is_watched(
    runs, client, make_user, calls, later
):
    sessions = [runs.start(user) for user in [runs.user, make_user("other")] * 3]
    for session in sessions:
        write_samples(session)
    for _ in range(15):
        runs.read()
        later(seconds=19)
    assert calls == [3, 3]
    later(seconds=19)
    runs.read()
    assert len(calls) == 4

    card(client, sessions[0])
    for _ in range(12):
        later(seconds=20)
        runs.read()
    assert len(calls) == 4 + 4  # until 90 seconds after the look


def test_the_first_figures_are_sought_until_they_come(runs, later):
    session = runs.change(runs.start(), started_at=timezone.now())
    later(seconds=6)
    runs.read()
    write_samples(session)
    later(seconds=11)
    runs.read()
    assert Usage.objects.get().cpu_cores == 1


def test_a_cancelled_job_is_read_until_its_last_sample_and_then_never(runs, client, calls, later):
    session = runs.end(runs.start(), "cancelled")
    write_samples(session, is_last=0)
    runs.read()
    write_samples(session, memory=7)
    for _ in range(3):
        later(minutes=0.2)
        runs.read()
    assert len(calls) == 2
    assert "Average CPU 1 of 8 cores" in card(client, session)
    assert "Peak memory 7 GB of 32 GB" in card(client, session)
    usage = from_api(client, session)["usage"]
    assert (usage["memory_bytes"], usage["peak_memory_bytes"]) == (None, 7 << 30)


def test_remove_reads_the_file_and_deletes_it(runs, client):
    session = runs.end(runs.start())
    write_samples(session)
    client.post(f"/sessions/{session.pk}/remove/")
    assert not Path(session.folder).exists()
    assert Usage.objects.get().core_seconds == 600


def test_a_requeue_starts_afresh(runs, client, later):
    session = runs.start()
    write_samples(session, memory=30)
    runs.read()
    later(seconds=30)
    session = runs.change(session, notice="Requeued.", started_at=timezone.now())
    assert "30 GB" not in card(client, session)
    runs.read()
    assert from_api(client, session)["usage"]["peak_memory_bytes"] is None
    later(seconds=11)
    write_samples(session, memory=1, at=int(timezone.now().timestamp()))
    runs.read()
    assert from_api(client, session)["usage"]["peak_memory_bytes"] == 1 << 30


def test_old_figures_are_not_given_as_the_present(runs, client, later):
    session = runs.start()
    write_samples(session, memory=31)
    later(minutes=20)
    runs.read()
    assert "What it uses now is not known" in card(client, session)
    assert from_api(client, session)["usage"]["cpu_cores"] is None
    assert Usage.objects.get().idle_seconds is None


@pytest.mark.parametrize(
    ("end", "samples", "words"),
    [
        (None, {"memory": 30}, "uses 30 GB of its 32 GB of memory"),
        (None, {"memory_limit": 6 * GB}, "uses 6 GB of its 6 GB of memory"),
        (None, {"memory_kills": 1}, "1 of its processes was killed"),
        ({"state": "failed"}, {"memory": 31}, "It probably ran out of memory"),
        ({"state": "failed", "ending": "memory"}, {}, "the peak below is too low"),
    ],
)
def test_the_card_speaks_of_memory_that_runs_out(runs, client, end, samples, words):
    session = runs.end(runs.start(), **end) if end else runs.start()
    write_samples(session, **samples)
    runs.read()
    assert words in card(client, session)


def test_the_card_says_what_is_not_measured(runs, client):
    session = runs.change(runs.start(gpus="1"), hosts=["n1", "n2"])
    write_samples(session)
    runs.read()
    text = card(client, session)
    assert "Only the first of its 2 nodes" in text
    assert "Its GPU use is not known" in text
    assert Usage.objects.get().worked_at is None


_NUMBERS = st.sampled_from([0, 1, 100, 10**7, 10**10, 10**12, 10**15, 2**63, -1, None, "<b>"])
_KEYS = st.sampled_from(["at", "quiet", "cpu", "peak_cpu", "memory_limit", "peak_memory", "gpus"])
_POINTS = st.lists(st.lists(_NUMBERS, min_size=4, max_size=4), min_size=1, max_size=2)


@settings(max_examples=30, suppress_health_check=list(HealthCheck))
@given(changes=st.dictionaries(_KEYS, _NUMBERS, max_size=2) | _POINTS.map(lambda p: {"points": p}))
def test_no_file_breaks_the_worker_or_the_card(runs, client, changes):
    session = runs.user.launches.first() or runs.start()
    Usage.objects.all().delete()
    write_samples(session, **changes)
    runs.read()
    assert "Solver" in card(client, session)


def test_a_file_that_is_a_folder_is_passed_over(runs):
    broken, whole = runs.start(), runs.start()
    Path(broken.path(session_files.USAGE)).mkdir(parents=True)
    write_samples(whole)
    runs.read()
    assert [Usage.objects.get(pk=each.pk).cpu_cores for each in (broken, whole)] == [None, 1]
