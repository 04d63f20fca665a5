import pytest
from hypothesis import given
from hypothesis import strategies as st

from slipway.model.cluster import Cluster
from slipway.schedulers.arguments.amounts import clock, spell_megabytes
from slipway.schedulers.matching.summary import sentence
from slipway.schedulers.sge.scheduler import GridEngine
from slipway.schedulers.sge.states import read_ending
from slipway.schedulers.sge.values import MEGABYTE, read_bytes, read_seconds
from tests.services.jobs import job_with, run

PIECES = "h_rt= h_vmem= gpu= h= q= fast smp mpi all.q infinity 0x e9 ² 0 1 99"
texts = st.lists(st.sampled_from([*PIECES.split(), *"Gk.:,-*@[|! "]) | st.text(max_size=2)).map(
    "".join
)
resources = st.builds(str.__add__, st.sampled_from(PIECES.split()[:5]), texts)
arguments = st.one_of(
    st.tuples(st.just("-l"), resources),
    st.tuples(st.just("-pe"), st.sampled_from(["smp", "*"]) | texts, texts),
    st.tuples(st.sampled_from(["-q", "-binding", "-N", "-p", "-soft"]), texts),
)


@pytest.fixture(scope="module")
def inventory(grid_engine):
    return GridEngine(Cluster("grid", grid_engine.config)).inventory(run)


@given(st.lists(arguments, max_size=4))
def test_any_arguments_reach_the_command_unchanged(inventory, given_arguments):
    native = [word for argument in given_arguments for word in argument]
    submission = GridEngine(Cluster("grid")).submission(job_with(*native), inventory)
    assert list(submission.command.argv[9:-2]) == native
    assert sentence(submission.request)


@given(st.integers(1, 10**9))
def test_what_slipway_writes_it_reads_back(number):
    assert read_bytes(spell_megabytes(number)) == number * MEGABYTE
    assert read_seconds(clock(number)) == number


@given(texts, texts)
def test_any_accounting_record_gives_an_ending(first, second):
    record = (
        f"qname a\nfailed {first}\nexit_status {second}\nru_wallclock {first}\ncategory {second}"
    )
    assert read_ending(record, "5").ending
