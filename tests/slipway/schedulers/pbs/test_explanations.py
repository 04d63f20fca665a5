import pytest

from tests.services.jobs import job_with
from tests.slipway.schedulers.pbs.recorded import INVENTORY, PBS


def said(*resource_lists, inventory=None):
    words = [word for each in resource_lists for word in ("-l", each)]
    return PBS.submission(job_with(*words), inventory).diagnostics


@pytest.mark.parametrize(
    ("asked", "rule", "severity", "cure"),
    [
        (["nodes=1:switch=10gBE"], "old-nodes-syntax", "error", "select=1:switch=10gBE"),
        (["nodes=2:ppn=4:fabric=edr"], "old-nodes-syntax", "error", "select=2:ncpus=4:fabric=edr"),
        (["nodes=2", "place=scatter"], "old-nodes-syntax", "error", "select=2"),
        (["place=switch=10gBE"], "bad-place", "error", "select=1:switch=10gBE"),
        (["select=3", "place=group=rack=a"], "bad-place", "error", "select=3:rack=a"),
        (["place=group=10gBE"], "bad-place", "error", "select=1:switch=10gBE"),
        (["place=scater"], "bad-place", "error", "scatter"),
        (["select=2", "place=group=rack"], "group-takes-any-value", "note", "select=2:rack="),
        (["select=1:switch=“10gBE”"], "pasted-punctuation", "error", "select=1:switch=10gBE"),
        (["select=1,mem=4gb"], "chunk-resource-outside-select", "error", "select=1:mem=4gb"),
        (["ncpus=2", "place=pack"], "chunk-resource-outside-select", "error", "select=1:ncpus=2"),
        (["select=1:walltime=1:00:00"], "job-resource-in-chunk", "error", '"walltime=1:00:00"'),
        (["select=1:place=pack"], "job-resource-in-chunk", "error", '"place=pack"'),
        (["select=1:mem=4"], "bad-value", "warning", "4gb"),
        (["select=1:mem=4.5gb"], "bad-value", "error", "4608mb"),
        (["select=1:ncpus=2.0"], "bad-value", "error", "digits"),
        (["walltime=2h"], "bad-value", "error", "48:00:00"),
        (["select=:ncpus=2"], "bad-select", "error", "select=2"),
        (["select=1:bigmem"], "bad-select", "error", "bigmem=True"),
        (["select=1:ppn=4"], "unknown-resource", "warning", "ncpus"),
        (["select=1", "select=2"], "given-twice", "warning", "only one"),
    ],
)
def test_each_mistake_gets_one_explanation_and_its_cure(asked, rule, severity, cure):
    (found,) = said(*asked)
    assert (found.rule, found.severity, found.file) == (rule, severity, "submit.yml")
    assert cure in found.fix


@pytest.mark.parametrize(
    "asked",
    [
        ["select=2:ncpus=4:mpiprocs=4:mem=8GB+ncpus=1:ngpus=1", "place=scatter:excl"],
        ["select=1:model='sky lake'", "matlab_licences=1,walltime=100:00:00"],
        ["select=2:switch=10gBE", "place=group=switch"],
        ["nodes=2:ppn=4:bigmem", "mem=4gb"],
        ["ncpus=4,mem=1024w"],
    ],
)
def test_valid_requests_draw_nothing(asked):
    assert said(*asked) == ()


def test_the_inventory_tells_which_resource_has_a_value():
    (found,) = said("select=2", "place=group=cray_login", inventory=INVENTORY)
    assert (found.severity, found.fix[-26:]) == ("warning", "select=2:vntype=cray_login")


def test_the_inventory_tells_which_values_there_are():
    (found,) = said("place=group=switch", inventory=INVENTORY)
    assert found.fix.endswith("1gBE or 10gBE")


def test_a_misspelt_resource_is_only_a_warning_since_the_inventory_may_be_stale():
    (found,) = said("select=1:swich=10gBE", inventory=INVENTORY)
    assert (found.severity, found.fix) == ("warning", "Write: switch")
