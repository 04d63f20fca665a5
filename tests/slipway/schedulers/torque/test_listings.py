"""A cluster of two nodes, where the recorded one has one. No real server gave these listings."""

import pytest

from slipway.model.cluster import Cluster
from slipway.model.command import Result
from slipway.schedulers.torque.scheduler import Torque
from tests.services.jobs import job_with

TORQUE = Torque(Cluster("torque"))
JOBS = """\
Job Id: 12.head
    Job_Owner = researcher@login
    job_state = R
    exec_host = n1/0-3,8+n2/0
    Walltime.Remaining = 3500
    submit_args = -l nodes=2 /home/researcher/.local/share/slipway/sessions/a
\tbc/job_script_content.sh

Job Id: 13.head
    Job_Owner = researcher@login
    job_state = C
    exit_status = -11

Job Id: 14.head
    Job_Owner = author@login
    job_state = Q
"""
ANSWERS = {
    "qstat -f": Result(0, JOBS),
    "qstat -f 9": Result(153, "", "qstat: Unknown Job Id Error 9.head\n"),
    "qdel 13.head": Result(170, "", "qdel: Request invalid for state of job MSG=invalid state\n"),
    "qstat -B -f": Result(0, "Server: head\n    default_queue = batch\n"),
    "qstat -Q -f": Result(
        0, "Queue: batch\n    resources_max.walltime = 01:00:00\n    enabled = True\n"
    ),
    "pbsnodes -a": Result(
        0,
        "n1\n     state = free\n     np = 28\n     properties = ib,k40\n     gpus = 2\n"
        "     jobs = 0-3,8/12.head,9/15.head\n     status = ncpus=28,physmem=67108864kb\n\n"
        "n2\n     state = free\n     np = 28\n     properties = ib\n"
        "     status = physmem=67108864kb\n\n",
    ),
}


def run(command):
    return ANSWERS[" ".join(command.argv)]


def test_jobs_have_their_session_nodes_and_ending():
    running, ended = TORQUE.jobs(run, ["researcher"])
    assert running.owner == "researcher"
    assert (running.session_id, running.hosts, running.seconds_left) == ("abc", ("n1", "n2"), 3500)
    assert (running.given.cores, ended.ending) == (6, "time")


def test_a_job_that_is_gone_is_none_and_can_be_cancelled():
    assert (TORQUE.job(run, "9"), TORQUE.cancel(run, "13.head")) == (None, None)


@pytest.mark.parametrize(
    ("resources", "text"),
    [
        ("nodes=2:ppn=22", "fits 2 of 2 nodes, 2 free now"),
        ("nodes=2:ppn=23", "fits 2 of 2 nodes, 1 free now"),
        ("nodes=1:gpus=1:exclusive_process", "fits 1 of 2 nodes, 1 free now"),
        ("nodes=n2:ppn=2", "fits 1 of 2 nodes, 1 free now"),
        ("nodes=2:k40", "only 1 node could take it; you asked for 2"),
        ("nodes=1:eth", "no node has the feature eth; there are ib and k40"),
        ("nodes=1,mem=65gb", "no node has 65 GB of memory; the most is 64 GB"),
        ("procs=57", "the nodes have room for 56 of the 57 parts asked for"),
        ("walltime=02:00:00", "batch allows 1 hour; you asked for 2 hours"),
    ],
)
def test_it_says_where_a_request_fits_or_why_not(resources, text):
    assert TORQUE.submission(job_with("-l", resources), TORQUE.inventory(run)).verdict.text == text


def test_examining_names_the_commands_that_are_needed():
    sight, present, absent = TORQUE.examine(run, "slipway", ["ib", "eth"])
    assert ("query_other_jobs" in sight.cure, present.ok) == (True, True)
    assert absent.cure == 'qmgr -c "set node NODE properties += eth"'
