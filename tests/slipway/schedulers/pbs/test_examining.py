import pytest

from slipway.model.command import Result
from tests.services.jobs import job_with
from tests.slipway.schedulers.pbs.recorded import PBS, replay


def finding(wanted, resources=None):
    def run(command):
        return resources if resources and command.argv[0] == "qmgr" else replay(command)

    sight, found = PBS.examine(run, "slipway", [wanted])
    assert sight.ok
    return found


def test_a_resource_that_nodes_have_is_fine():
    assert finding("switch").text == "The resource switch is set on 4 nodes."


@pytest.mark.parametrize(
    ("defined", "text", "first_line"),
    [
        ("other\n    type = string", "not defined", "create resource rack type=string, flag=h"),
        ("rack\n    type = string", "not host-level", "set resource rack flag=h"),
        ("rack\n    flag = h", "on no node", "set node NODE resources_available.rack=a1"),
    ],
)
def test_a_resource_that_cannot_be_asked_for_gets_its_commands(defined, text, first_line):
    found = finding("rack=a1", Result(0, f"Resource {defined}\n"))
    assert (found.ok, text in found.text) == (False, True)
    assert found.cure.startswith(f'qmgr -c "{first_line}"')
    assert all(each in found.cure for each in ("rack=a1", "priority=", "sched_config"))


def test_without_qmgr_no_resource_is_called_undefined():
    assert "on no node" in finding("rack", Result(1, "", "Unauthorized Request")).text


def test_a_job_wants_the_custom_resources_of_its_chunks():
    made = PBS.submission(job_with("-l", "select=1:ngpus=1:gpu_type=a100:ib=True:rack=a1"), None)
    wanted = PBS.wanted_by(made.request, made.command)
    assert wanted == ("ngpus", "gpu_type=a100", "ib=True", "rack=a1")
