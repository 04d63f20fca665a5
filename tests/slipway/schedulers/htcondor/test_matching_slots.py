import pytest

from slipway.model.cluster import Cluster
from slipway.model.command import Result
from slipway.model.job import Resources
from slipway.schedulers.htcondor import evaluation, slot_pool
from slipway.schedulers.htcondor.scheduler import HTCondor
from slipway.schedulers.htcondor.slots import read_slots
from tests.services.jobs import job_with

CONDOR = HTCondor(Cluster("pool"))


def slot(number, machine="n1", **attributes):
    ad = {
        "Name": f'"slot{number}@{machine}"',
        "Machine": f'"{machine}"',
        "FileSystemDomain": f'"{machine}"',
        "MyAddress": f'"<{machine}>"',
        "State": '"Unclaimed"',
        "LoadAvg": len(machine),
        "Cpus": 4,
        "Memory": 8192,
        **attributes,
    }
    return "".join(f"{name} = {value}\n" for name, value in ad.items()) + "\n"


def pool_of(*slots):
    return read_slots("".join(slots), "24.0.1")


TWO = pool_of(slot(1, GPU_NAME='"Tesla S2050"', GPU_DEVICE=0), slot(2, State='"Claimed"'))


def made(inventory=TWO, resources=None, **native):
    return CONDOR.submission(job_with(native=native, resources=resources), inventory)


@pytest.fixture
def evaluations(monkeypatch):
    calls = []
    monkeypatch.setattr(
        slot_pool, "evaluate", lambda *a: calls.append(a) or evaluation.evaluate(*a)
    )
    slot_pool._evaluated.cache_clear()
    return calls


@pytest.fixture
def no_library(monkeypatch):
    def missing(name):
        raise ImportError(name)

    caches = (evaluation.library, slot_pool._evaluated)
    monkeypatch.setattr(evaluation, "import_module", missing)
    for cache in caches:
        cache.cache_clear()
    yield
    for cache in caches:
        cache.cache_clear()


def test_a_claimed_slot_fits_but_is_not_free():
    assert made().verdict.text == "fits 2 of 2 slots, 1 free now"


def test_the_query_has_the_jobs_own_attributes_filled_in():
    verdict = made(requirements="TARGET.Memory >= 2 * Need", request_cpus=2, **{"+Need": 9}).verdict
    assert verdict.query == "condor_status -constraint '(Memory >= 2 * 9) && (TotalSlotCpus >= 2)'"


def test_requirements_that_no_slot_meets_are_only_a_warning():
    submission = made(requirements="Memory > 9000")
    assert submission.verdict.text == "no slot has Memory > 9000"
    assert [(each.rule, each.severity) for each in submission.diagnostics] == [
        ("cannot-run", "warning")
    ]


@pytest.mark.parametrize(
    "native",
    [
        {"requirements": "LoadAvg < 0.3"},
        {"requirements": "MY.QDate > 0"},
        {"requirements": "A", "+A": "A + 1"},
        {"requirements": 'size([a = strcat(b, b); b = "x"].a) > 0'},
    ],
)
def test_what_the_inventory_cannot_tell_is_left_open(native):
    submission = made(**native)
    assert (submission.verdict.fits, submission.diagnostics) == (None, ())


@pytest.mark.parametrize(
    ("environment", "message", "cure"),
    [
        ("A=$$(GPU_DEVICE)", "undefined on slot2@n1", "GPU_DEVICE =!= undefined"),
        ("A=$$([TARGET.GPU_DEVISE])", "undefined on slot1@n1", "Write: GPU_DEVICE"),
        ("A=$$(Rack)", "undefined on slot1@n1", "STARTD_ATTRS"),
        ("A=$$(GPU_NAME:none)", "cannot start", "_CONDOR_MACHINE_AD"),
    ],
)
def test_a_macro_that_would_stop_the_job_is_named(environment, message, cure):
    (found,) = made(environment=environment).diagnostics
    assert (found.severity, message in found.message, cure in found.fix) == ("warning", True, True)


def test_a_partitionable_slot_counts_whole_and_its_gpus_by_name():
    gpu = '[ Capability = 8.0; DeviceName = "NVIDIA A100"; Id = "GPU-{}" ]'
    inventory = pool_of(
        slot(
            1,
            PartitionableSlot="true",
            TotalSlotCpus=32,
            GPUs=1,
            TotalSlotGPUs=2,
            AvailableGPUs="{ GPUs_GPU_a }",
            GPUs_GPU_a=gpu.format("a"),
            GPUs_GPU_b=gpu.format("b"),
        ),
        slot("1_1", DynamicSlot="true"),
    )
    assert inventory.node_groups[0].gpus == {"NVIDIA A100": 2}
    verdict = made(inventory, Resources(cores=32, gpus=2, gpu_type="a100")).verdict
    assert verdict.text == "fits 1 of 1 slot, none free now"
    assert not made(inventory, Resources(gpus=1, gpu_type="v100")).verdict.fits


def test_slots_that_are_alike_are_evaluated_once(evaluations):
    inventory = pool_of(*(slot(n, f"n{m}", GPU_DEVICE=n) for m in range(1000) for n in (1, 2)))
    verdict = made(inventory, requirements="GPU_DEVICE > 1", arguments="$$(Machine)").verdict
    assert (verdict.text, len(evaluations)) == ("fits 1,000 of 2,000 slots, 1,000 free now", 2)
    assert verdict.matches[1].detail == "$$(Machine) = n1"


@pytest.mark.usefixtures("no_library")
def test_without_the_library_a_note_says_so_and_single_quotes_are_still_caught():
    submission = made(requirements="GPU_NAME == 'Tesla K20'")
    assert [(each.rule, each.severity) for each in submission.diagnostics] == [
        ("bad-expression", "note"),
        ("single-quotes", "warning"),
    ]
    assert submission.verdict.fits is None
    assert made(arguments="$$([TARGET.GPU_DEVICE])").verdict.matches[0].detail.endswith("= 0")


def test_examining_points_to_startd_attrs():
    listing = slot(1, SLOT1_GPU_DEVICE=0, Rack=1)

    def run(command):
        return Result(0, listing if command.argv[0] == "condor_status" else "")

    *_, present, prefixed, absent = CONDOR.examine(run, "slipway", ["rack", "GPU_DEVICE", "Row"])
    assert present.ok
    assert prefixed.text.startswith("GPU_DEVICE appears only as SLOT1_GPU_DEVICE")
    assert absent.text == "No slot advertises Row."
    assert "STARTD_ATTRS = $(STARTD_ATTRS) GPU_DEVICE" in prefixed.cure


def test_accounts_come_from_the_user_group_map():
    scheduler = HTCondor(Cluster("pool", {"job": {"user_group_map": "/etc/groups.map"}}))
    listing = Result(0, "# researcher old\r\n\r\n* researcher physics, lab\r\n* author art\r\n")
    assert scheduler.accounts(lambda command: listing, "researcher") == {"physics": (), "lab": ()}


def test_a_job_wants_the_slot_attributes_that_it_reads():
    native = {"requirements": "Rack == Mine && RequestCpus < TARGET.Cpus", "+Mine": 1}
    submission = made(arguments="$$([TARGET.GPU_DEVICE]) $$(Row) $$(Seat:1)", **native)
    wanted = CONDOR.wanted_by(submission.request, submission.command)
    assert wanted == ("Rack", "Cpus", "GPU_DEVICE", "Row")
