"""Answers that the real cluster of the tests does not give."""

import time

import pytest

from slipway.model.cluster import Cluster
from slipway.model.command import CommandError, Result
from slipway.schedulers.sge.inventory import read_inventory
from slipway.schedulers.sge.scheduler import GridEngine
from slipway.schedulers.sge.settings import SgeSettings
from slipway.schedulers.sge.states import read_ending, read_jobs, with_details
from tests.services.jobs import job_with


def listing(*rows):
    jobs = "".join(
        f"<job_list><JB_job_number>5</JB_job_number><state>{state}</state>"
        f"<queue_name>{queue}</queue_name><master>{role}</master></job_list>"
        for state, queue, role in rows
    )
    return f"<job_info><queue_info>{jobs}</queue_info></job_info>"


def test_a_job_on_several_nodes_names_its_first_node_first():
    rows = [("r", "a.q@n1", "SLAVE"), ("r", "a.q@n2", "MASTER"), ("r", "a.q@n2", "SLAVE")]
    assert read_jobs(listing(*rows))["5"].hosts == ("n2", "n1")


def test_an_array_runs_while_any_task_does():
    assert read_jobs(listing(("hqw", "", ""), ("r", "a.q@n1", "MASTER")))["5"].state == "running"


def test_a_control_character_in_a_jobs_variable_hides_no_job():
    details = (
        "<detailed_job_info><djob_info><element><JB_job_number>5</JB_job_number>"
        "<VA_value>\x1b[0m</VA_value><JB_script_file>/s/abc/job_script_content.sh</JB_script_file>"
        "</element></djob_info></detailed_job_info>"
    )
    [job] = with_details(read_jobs(listing(("qw", "", ""))), details)
    assert (job.session_id, job.reason) == ("abc", "The job waits for its turn.")


@pytest.mark.parametrize("record", ["<element>{}</element>", "{}"])
def test_details_are_read_whether_or_not_each_record_is_wrapped(record):
    def job(number, script):
        limits = "".join(
            record.format(f"<CE_name>{name}</CE_name><CE_doubleval>{value}</CE_doubleval>")
            for name, value in (("h_vmem", "9000000.0"), ("h_rt", "600.0"), ("gpu", "1.0"))
        )
        started = record.format(f"<JAT_start_time>{time.time() * 1000:.0f}</JAT_start_time>")
        return record.format(
            f"<JB_job_number>{number}</JB_job_number><JB_script_file>{script}</JB_script_file>"
            f"<JB_hard_resource_list>{limits}</JB_hard_resource_list>"
            f"<JB_pe_range>{record.format('<RN_min>12</RN_min>')}</JB_pe_range>"
            f"<JB_ja_tasks>{started}</JB_ja_tasks>"
        )

    jobs = job(4, "STDIN") + job(5, "/s/abc/job_script_content.sh") + job(6, "other.sh")
    details = f"<detailed_job_info><djob_info>{jobs}</djob_info></detailed_job_info>"
    [read] = with_details(read_jobs(listing(("r", "a.q@n1", "MASTER"))), details)
    assert (read.session_id, read.given.cores) == ("abc", 12)
    assert 0 < read.seconds_left <= 600


@pytest.mark.parametrize(
    "answer",
    [
        Result(1, "", "error: commlib error"),
        Result(0, "<job_info><queue_info>"),
        Result(0, "<communication_error>unable to contact qmaster</communication_error>"),
    ],
)
def test_a_failed_listing_is_never_an_empty_one(answer):
    with pytest.raises(CommandError):
        GridEngine(Cluster("grid")).jobs(lambda command: answer, ["researcher"])


@pytest.mark.parametrize(
    ("record", "ending", "reason"),
    [
        ("failed 100 : assumedly after job\nexit_status 137\ndeleted_by root@n1", "cancelled", ""),
        ("failed 46 : execd enforced h_vmem limit\nexit_status 137", "memory", ""),
        ("failed 100 : assumedly after job\nexit_status 137", "failed", "with qdel"),
        ("failed 0\nexit_status 139", "failed", "signal 11"),
        ("failed 26 : opening input/output file\nexit_status 0", "failed", "opening input"),
    ],
)
def test_the_last_record_says_why_a_job_ended(record, ending, reason):
    ended = read_ending(f"====\nqname a.q\nfailed 0\nexit_status 0\n====\nqname a.q\n{record}", "5")
    assert ended.ending == ending
    assert reason in ended.reason


@pytest.mark.parametrize(
    ("native", "text"),
    [
        ("-l matlab=1", "fits 2 of 2 nodes, 1 free now"),
        ("-pe pairs 4", "fits 2 of 2 nodes, 1 free now"),
        ("-pe pairs 3", "pairs gives 2 cores at a time; you asked for 3"),
        ("-pe pairs 6", "only 2 nodes could take it; you asked for 3"),
        ("-pe pairs 2 -l gpu=1", "no node has 2 GPUs; the most is 1 GPU"),
    ],
)
def test_licences_nodes_that_are_down_and_counts_for_each_slot(native, text):
    hosts = "".join(
        f"<Queue-List><name>a.q@{host}</name><slots_total>2</slots_total><state>{state}</state>"
        '<resource name="matlab" type="gc">0</resource><resource name="gpu" type="hc">1</resource>'
        "</Queue-List>"
        for host, state in (("n1", ""), ("n2", "au"))
    )
    inventory = read_inventory(
        f"<job_info>{hosts}</job_info>",
        "matlab ml INT <= YES JOB 0 0\ngpu g INT <= YES YES 0 0",
        "qname a.q\npe_list NONE,[@fast=smp \\\n pairs]",
        "pe_name pairs\nallocation_rule 2",
        SgeSettings(),
        0,
    )
    submission = GridEngine(Cluster("grid")).submission(job_with(*native.split()), inventory)
    assert submission.verdict.text == text
