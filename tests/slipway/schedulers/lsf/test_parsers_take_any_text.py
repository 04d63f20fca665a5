from hypothesis import given
from hypothesis import strategies as st

from slipway.model.cluster import Cluster
from slipway.schedulers.lsf.inventory import Listings, read_inventory
from slipway.schedulers.lsf.scheduler import Lsf
from slipway.schedulers.lsf.states import read_jobs
from slipway.schedulers.matching.summary import sentence
from tests.services.jobs import job_with
from tests.slipway.schedulers.lsf.samples import ANSWERS, run

LSF = Lsf(Cluster("lsf"))
INVENTORY = LSF.inventory(run)
PIECES = "select[ rusage[ span[ mem= ptile= hosts= num= gmodel= /task hname GB && || == ² 0 1 99"
texts = st.lists(st.sampled_from([*PIECES.split(), *"[](){}!:,>'- "]) | st.text(max_size=2)).map(
    "".join
)
sections = st.builds(
    "{}[{}{}]".format,
    *map(st.sampled_from, (["select", "rusage", "span"], ["", "mem=", "ptile="])),
    texts,
)
options = st.sampled_from(["-R", "-n", "-W", "-M", "-gpu", "-q", "-nnodes"])
lines = st.sampled_from("".join(ANSWERS.values()).splitlines()) | st.text(max_size=20)


@given(st.lists(st.tuples(options, texts | sections), max_size=4))
def test_any_arguments_reach_the_command_unchanged(pairs):
    native = [word for pair in pairs for word in pair]
    submission = LSF.submission(job_with(*native), INVENTORY)
    assert list(submission.command.argv[3:-1]) == native
    assert sentence(submission.request)


@given(st.lists(lines).map("\n".join))
def test_any_tables_give_an_inventory(text):
    inventory = read_inventory(Listings(*[text] * 6), 0)
    assert all(group.cores >= 0 for group in inventory.node_groups)


@given(st.sampled_from(["PEND", "RUN", "EXIT", "?"]), texts)
def test_any_record_gives_a_status(state, text):
    fields = ("EXEC_HOST", "PEND_REASON", "EXIT_CODE", "EXIT_REASON", "TIME_LEFT", "COMMAND")
    [job] = read_jobs([{"JOBID": "7", "STAT": state, **dict.fromkeys(fields, text)}])
    assert job.id == "7"


def test_the_longest_value_is_read_without_recursion_or_backtracking():
    for text in ("(" * 30_000 + "a" + ")" * 30_000, "a" + " " * 60_000 + "?", "a[]" * 20_000):
        assert LSF.submission(job_with("-R", text), INVENTORY).verdict.fits is not None
