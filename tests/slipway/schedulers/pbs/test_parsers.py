from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slipway.model.cluster import Cluster
from slipway.model.job import Resources
from slipway.schedulers.arguments.options import BadValue
from slipway.schedulers.pbs.chunks import read_nodes, read_select
from slipway.schedulers.pbs.place import PlaceSpec, read_place
from slipway.schedulers.pbs.resource_list import read_resource_list, spell_resource
from slipway.schedulers.pbs.values import read_size, read_time, spell_size
from slipway.schedulers.torque.scheduler import Torque
from tests.services.jobs import job_with
from tests.slipway.schedulers.pbs.recorded import INVENTORY, PBS

NAMES = st.text("ab1_", max_size=5).map("n{}".format)
CHUNKS = st.lists(
    st.tuples(st.integers(1, 999), st.dictionaries(NAMES, NAMES, max_size=3)),
    min_size=1,
    max_size=3,
)
PIECES = "select= nodes= place= group= ncpus= ppn= mem= host= vnode= walltime= pack scatter ²"
REQUESTS = st.lists(st.sampled_from([*PIECES.split(), *"012a:+,='\"#[ .", "gb"])).map("".join)
READERS = [read_resource_list, read_select, read_nodes, read_place, read_size, read_time]


@pytest.mark.parametrize("read", [read_select, read_nodes])
@given(chunks=CHUNKS)
def test_chunks_are_read_back_as_written(read, chunks):
    text = "+".join(":".join([str(n), *map("=".join, each.items())]) for n, each in chunks)
    assert [(chunk.count, chunk.resources) for chunk in read(text)] == chunks


@given(st.lists(st.tuples(NAMES, st.text("ab ,:=+'", min_size=1)), min_size=1))
def test_resources_are_read_back_as_spelled(pairs):
    text = ",".join(spell_resource(*pair) for pair in pairs)
    assert [(each.name, each.value) for each in read_resource_list(text)] == pairs


@given(st.integers(1, 10**9))
def test_sizes_are_read_back_as_spelled(megabytes):
    assert read_size(spell_size(megabytes)) == megabytes


def test_a_placement_has_its_parts_in_any_order_and_case():
    assert read_place("EXCL:group=switch:Scatter") == PlaceSpec("scatter", "excl", "switch")


def test_what_follows_a_hash_holds_for_all_nodes():
    chunks = read_nodes("2:ppn=4+n17#ib#excl")
    assert [(each.times, each.properties) for each in chunks] == [(2, ("ib",)), (1, ("n17", "ib"))]


@given(st.lists(REQUESTS | st.text(), max_size=3), st.sampled_from([None, Resources(2, 2, 1)]))
def test_any_request_gives_a_command(requests, resources):
    job = job_with(*(word for each in requests for word in ("-l", each)), resources=resources)
    for scheduler in (PBS, Torque(Cluster("torque"))):
        assert scheduler.submission(job, INVENTORY).command.argv[-1] == job.script_path


@pytest.mark.parametrize("piece", ["'", '"a', "[", "1:", "a=", " ", "+", "9"])
def test_long_input_is_read_or_refused(piece):
    for read in READERS:
        with suppress(BadValue):
            assert read("a=" + piece * 60_000) is not None
