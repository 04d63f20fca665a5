"""Idle sessions, with a clock that the test moves on."""

import re
from datetime import timedelta

import pytest
import yaml
from django.urls import reverse
from django.utils import timezone

from apps_catalog.models import AuditEntry
from portal.accounts.tasks import send_mail
from portal.core.site import current_site
from portal.sessions.models import Session
from portal.usage import idle, tasks
from portal.usage.models import Usage
from tests.portal.usage.conftest import write_samples

pytestmark = pytest.mark.slow

RULE = {"with_gpu": True, "warn_minutes": 45, "end_minutes": 60}


class Quiet:
    """A session with two GPUs that has done nothing since it became ready."""

    def __init__(self, runs, later, gpus="2", samples=None, **columns):
        self.runs, self.later, self.minutes = runs, later, 0
        self.samples = {"gpu": 0, "gpus": 2} if gpus == "2" else {}
        self.samples |= samples or {}
        ready = {"ready_at": timezone.now(), "port": 8888, "attempted_at": timezone.now()}
        self.session = runs.change(runs.start(gpus=gpus), **ready | columns)

    def after(self, minutes, **samples):
        self.later(minutes=minutes)
        self.minutes += minutes
        seconds, at = 60 * self.minutes, int(timezone.now().timestamp()) + 1
        samples = {"quiet": 100 * seconds, "at": at, **self.samples, **samples}
        write_samples(self.session, seconds, cores=0, **samples)
        idle.apply_rules()
        self.runs.read()
        idle.apply_rules()
        self.session = Session.objects.get(pk=self.session.pk)
        return self

    @property
    def fate(self):
        usage = Usage.of(self.session)
        if self.session.stop_wanted:
            return "ended"
        return "warned" if usage.is_warned_of_idling else "left"


@pytest.fixture
def rules(tmp_path):
    def write(*rules):
        cluster = {"v2": {"job": {"adapter": "slurm"}, "slipway": {"idle": list(rules)}}}
        (tmp_path / "alpha.yml").write_text(yaml.safe_dump(cluster))
        current_site.cache_clear()

    return write


@pytest.fixture
def quiet(runs, later, rules):
    rules(RULE)
    return lambda **options: Quiet(runs, later, **options)


def test_without_a_rule_it_is_only_shown(quiet, rules, client):
    rules()
    job = quiet().after(600)
    assert job.fate == "left"
    assert re.search(r"idle for (9|10) hours.*, holding 2 GPUs", client.get("/sessions/").text)
    assert Usage.of(job.session).idle_gpu_hours == pytest.approx(20, rel=0.01)


def test_it_is_warned_then_ended_and_its_user_is_told_once_of_each(quiet, client, smtp):
    job = quiet()
    assert job.after(44).fate == "left"
    assert job.after(2).fate == "warned" and "Keep it" in client.get("/sessions/").text
    assert job.after(14).fate == "warned"
    assert job.after(2).fate == "ended" and "1 hour 2 minutes idle" in job.session.stop_reason
    assert AuditEntry.objects.get(action="end idle session").actor_name == "idle rule"
    send_mail(), send_mail()
    assert [subject for _, subject in smtp.subjects] == [
        "Solver has been idle for 46 minutes",
        "Solver was ended after 1 hour 2 minutes idle",
    ]


def test_a_late_warning_still_leaves_the_whole_time_to_answer(quiet):
    job = quiet()
    assert [job.after(minutes).fate for minutes in (300, 14, 2)] == ["warned", "warned", "ended"]


def test_a_warning_that_ran_out_while_the_portal_was_away_is_given_anew(quiet, later, monkeypatch):
    monkeypatch.setattr(tasks, "send", lambda *_: None)
    job = quiet().after(46)
    tasks.tick()
    later(minutes=30)
    tasks.tick()
    job.minutes += 30
    assert [job.after(minutes).fate for minutes in (1, 14, 2)] == ["warned", "warned", "ended"]


def test_once_it_is_being_ended_the_card_does_not_say_that_use_would_save_it(quiet, client):
    assert quiet().after(46).after(16).fate == "ended"
    assert "unless you use it" not in client.get("/sessions/").text


@pytest.mark.parametrize("button", ["keep", "add_an_hour"])
def test_asking_to_keep_it_starts_the_count_again(quiet, client, button):
    job = quiet().after(50)
    client.post(reverse(f"sessions:{button}", args=[job.session.pk]))
    assert [job.after(minutes).fate for minutes in (20, 26, 16)] == ["left", "warned", "ended"]


def test_work_that_begins_after_the_last_reading_saves_it(quiet):
    job = quiet().after(46).after(14)
    assert job.after(2, quiet=0).fate == "left"


def test_it_is_not_ended_while_its_samples_have_stopped(quiet, later, runs):
    job = quiet().after(46).after(10)
    later(minutes=6)
    idle.apply_rules(), runs.read(), idle.apply_rules()
    assert not Session.objects.get(pk=job.session.pk).stop_wanted


@pytest.mark.parametrize(
    "options",
    [
        {"samples": {"quiet": 500}},
        {"is_batch_job": True, "port": None},
        {"hosts": ["n1", "n2"]},
        {"samples": {"connections": 1}},
        {"samples": {"connections": None}},
        {"samples": {"gpu": None, "gpus": 0}},
        {"port": None},
        {"gpus": "0"},
    ],
    ids=[
        *("computing", "batch job", "two nodes", "direct connection", "connections unknown"),
        *("GPU use unknown", "input unknown", "no GPU"),
    ],
)
def test_these_are_left_alone(quiet, options):
    job = quiet(**options)
    assert [job.after(minutes).fate for minutes in (50, 20, 20)] == ["left"] * 3


def test_the_proxys_own_connections_are_not_direct_ones(quiet, runs):
    job = quiet(samples={"connections": 2})
    runs.change(job.session, proxied=2, proxied_at=timezone.now() + timedelta(minutes=46))
    assert job.after(46).fate == "warned"
    assert job.after(16).fate == "left"  # the proxy has gone, and they are still there


def test_the_first_rule_that_covers_it_holds_and_a_removed_one_ends_nothing(quiet, rules):
    job = quiet().after(46)
    rules({"apps": ["Solver"]}, RULE)
    assert job.after(30).fate == "left"
    rules({"apps": ["other"]}, {"warn_minutes": 10})
    assert [job.after(minutes).fate for minutes in (6, 600)] == ["warned", "warned"]


def test_judging_many_takes_few_queries(quiet, django_assert_max_num_queries):
    jobs = [quiet() for _ in range(4)]
    for job in jobs[1:]:
        samples = {"quiet": 46 * 6000, "at": int(timezone.now().timestamp()) + 46 * 60}
        write_samples(job.session, 46 * 60, cores=0, **job.samples, **samples)
    jobs[0].after(46)
    assert Usage.objects.filter(idle_warned_at__isnull=False).count() == 4
    with django_assert_max_num_queries(2):
        idle.apply_rules()


def test_admins_sort_by_idle_gpu_hours_and_cancel_many(quiet, rules, runs, client, admin):
    rules()
    holding, plain, spared = quiet(), quiet(gpus="0"), quiet(gpus="0")
    plain.after(60), holding.after(6)
    client.force_login(admin)
    listed = client.get("/sessions/all/?order=idle").context["page"]
    assert [each.pk for each in listed] == [x.session.pk for x in (holding, plain, spared)]

    client.post("/sessions/all/cancel/", {"sessions": [holding.session.pk, plain.session.pk]})
    assert Session.objects.get(stop_wanted=False) == spared.session
    assert AuditEntry.objects.filter(action="cancel session", actor=admin).count() == 2
