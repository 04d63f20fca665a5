"""The commands for more time, on the schedulers whose live tests do not run them."""

import pytest

from slipway.model.cluster import Cluster
from slipway.model.command import CommandError, NoAnswer, Result
from slipway.model.request import Request
from slipway.schedulers.base import JobStatus
from slipway.schedulers.registry import scheduler_for
from slipway.schedulers.session_rules import idle_rules, more_time

JOB = JobStatus("7.head", "running", given=Request(seconds=5400))


def cluster(adapter, **slipway):
    return Cluster("c", {"job": {"adapter": adapter}, "slipway": slipway})


@pytest.mark.parametrize("adapter", ["pbspro", "torque"])
def test_qalter_is_given_the_whole_new_walltime(adapter):
    commands = []
    scheduler = scheduler_for(cluster(adapter))
    scheduler.extend(lambda command: commands.append(command.argv) or Result(0, "", ""), JOB, 3600)
    assert commands == [("qalter", "-l", "walltime=02:30:00", "7.head")]
    with pytest.raises(CommandError, match="Unauthorized") as refusal:
        scheduler.extend(lambda _: Result(159, "", "qalter: Unauthorized Request"), JOB, 3600)
    assert not isinstance(refusal.value, NoAnswer)


@pytest.mark.parametrize(
    ("adapter", "options"),
    [
        ("pbspro", ("-W", "depend=afterany:7")),
        ("torque", ("-W", "depend=afterany:7")),
        ("sge", ("-hold_jid", "7")),
        ("lsf", ("-w", "ended(7)")),
    ],
)
def test_a_follow_on_never_overrides_an_apps_own_dependency(adapter, options):
    scheduler = scheduler_for(cluster(adapter))
    assert scheduler.options_to_follow(["submit"], "7") == options
    assert scheduler.options_to_follow(["submit", *options], "8") == ()


@pytest.mark.parametrize(
    ("key", "said", "words"),
    [
        ("idle", {"warn_minutes": 60, "end_minutes": 45}, "smaller `warn_minutes`"),
        ("idle", [{"end_minutes": 45}], "smaller `warn_minutes`"),
        ("idle", [{"warn_minutes": 45, "gpu": True}], "unknown field `gpu`"),
        ("idle", [{"warn_minutes": 0}], r"idle\[0\].warn_minutes"),
        ("more_time", {"most_hours": 4}, "needs `operator`"),
    ],
)
def test_a_wrong_rule_is_refused_with_its_cause(key, said, words):
    with pytest.raises(ValueError, match=words):
        {"idle": idle_rules, "more_time": more_time}[key](cluster("slurm", **{key: said}))
