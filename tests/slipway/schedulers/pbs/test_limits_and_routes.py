from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slipway.model.command import CommandError, Result
from slipway.model.diagnostics import has_errors
from slipway.schedulers.pbs.inventory import server_settings
from slipway.schedulers.pbs.listings import read_listing
from slipway.schedulers.pbs.verdict.applicant import is_admitted
from tests.slipway.schedulers.pbs.recorded import PBS, result
from tests.slipway.schedulers.pbs.second_server import (
    BUSY,
    ENTRIES,
    IDLE,
    RUNNING,
    VERDICTS,
    listed_job,
    noted,
    seen_by,
    server,
    submission,
    verdict,
)


def idle_with(jobs=(), user="user", **changes):
    return seen_by(user, server(jobs, is_idle=True, **changes))


def what_happened(recorded):
    job = recorded.get("job")
    if job and "Queue not started" in job["comment"]:
        return "waits"
    return "now" if job and job["exec_vnode"] else "never"


def foretold(recorded):
    made = submission(recorded["argv"][1:], IDLE)
    return "never" if has_errors(made.diagnostics) else made.verdict.outlook


def test_the_outlook_is_what_happened_to_all_51_recorded_requests():
    wrong = [each["argv"] for each in VERDICTS if foretold(each) != what_happened(each)]
    assert (len(VERDICTS), wrong) == (51, [])


def test_each_recorded_job_ran_in_the_queue_and_on_the_nodes_that_were_named():
    for recorded in (each for each in VERDICTS if what_happened(each) == "now"):
        found, job = verdict(recorded["argv"][1:], IDLE), recorded["job"]
        ran_on = {part.strip("()").partition(":")[0] for part in job["exec_vnode"].split("+")}
        assert ran_on <= {each.name for each in found.matches}
        assert ("route" in recorded["argv"]) == found.text.startswith(f"it goes to {job['queue']}")


@pytest.mark.parametrize(
    ("line", "text", "about"),
    [
        ("-q debug -l select=5", "debug allows 4 cores; you asked for 5 cores", "cores"),
        ("-q vip", "vip takes no jobs from you", "queue"),
        ("-q big", "big takes jobs only from a routing queue", "queue"),
        ("-l select=3:scratch=60gb", "the nodes have room for 2 of the 3 parts asked for", "nodes"),
        ("-l select=ngpus=2+ngpus=1", "its parts need 3 GPUs of nodes that have 2 GPUs", "gpus"),
        (
            "-l select=switch=10gBE+ngpus=1,place=pack",
            "no host can take all of its chunks, as place=pack asks",
            "nodes",
        ),
        ("-l lic=3", "the cluster has 2 of lic; you asked for 3", "features"),
        (
            "-q route -l select=1:ncpus=6,walltime=02:00:00",
            "no destination of route takes it, so it is dropped: debug allows 4 cores; you asked "
            "for 6 cores. big takes at least 8 cores; you asked for 6 cores",
            "cores",
        ),
    ],
)
def test_never_comes_with_its_cause(line, text, about):
    found = verdict(line, IDLE)
    assert (found.outlook, found.text, found.about) == ("never", text, (about,))


def test_the_queues_on_offer_are_those_that_admit_the_user():
    assert verdict("-q x", IDLE).text.endswith("use workq, debug, stopped and route")
    assert verdict("-q vip", idle_with(user="bob"), "bob").outlook == "now"


@pytest.mark.parametrize(
    ("acl", "admitted"),
    [("ann", True), ("bob", False), ("ann@head", True), ("-ann,+", False), ("-bob,+", True)],
)
def test_an_access_list_is_read_as_the_server_reads_it(acl, admitted):
    assert is_admitted(acl, ["ann"]) is admitted


def test_more_than_a_limit_allows_is_never_even_on_an_idle_cluster():
    listing = read_listing(noted("Held back for good")["stdout"], "Job Id:")["156.head"]
    found = verdict(f"-l select={listing['Resource_List.select']}", replace(BUSY, standing=None))
    assert (found.outlook, found.about) == ("never", ("gpus",))
    assert found.text == "this cluster allows 1 GPU; you asked for 2 GPUs"


def test_the_servers_max_run_is_a_wait_until_one_of_the_users_jobs_ends():
    found = verdict("", BUSY)
    assert found.wait.startswith("in this cluster you may run 4 jobs, and jobs 145.head, 147.head")
    assert found.starts_at == pytest.approx(BUSY.standing.taken_at + 600)


def test_a_queues_max_run_names_the_job_that_runs():
    found = verdict("-q debug -l select=1", seen_by("user", server(RUNNING[1:2])))
    assert "job 147.head" in found.wait


def test_max_run_res_counts_what_is_in_use():
    lowered = {"workq": {"max_run_res": {"ncpus": "[u:PBS_GENERIC=20]"}}}
    inventory = seen_by("user", server(RUNNING[:1], queues=lowered))
    found = verdict("-l select=1:ncpus=8", inventory)
    assert found.wait == "in queue workq you may hold 20 cores, and job 145.head has 16"
    assert not verdict("-l select=1:ncpus=4", inventory).wait


def test_max_queued_is_foretold_as_the_refusal_that_it_is():
    refused = noted("Refused by the queue's max_queued")
    with pytest.raises(CommandError, match="per-user limit"):
        PBS.job_id(result(refused))
    assert verdict(refused["argv"][1:], BUSY).text == (
        "queue debug allows you 2 jobs, running or waiting, and you have 2 jobs; "
        "it takes no more for now"
    )


def test_a_routing_queue_keeps_a_job_until_its_destination_has_room():
    found = verdict("-q route -l select=1:ncpus=2,walltime=00:10:00", BUSY)
    assert (found.outlook, "queue debug allows you 2 jobs" in found.wait) == ("waits", True)


def test_a_job_that_is_queued_is_not_refused_for_being_there():
    made = submission("-q debug -l select=1", IDLE)
    assert PBS.verdict(made.command, made.request, BUSY).outlook == "waits"


@pytest.mark.parametrize(
    ("destinations", "outlook"), [("route,debug", "now"), ("far@away", "unchecked"), ("", "never")]
)
def test_a_route_may_loop_leave_the_server_or_lead_nowhere(destinations, outlook):
    inventory = idle_with(queues={"route": {"route_destinations": destinations}})
    assert verdict("-q route -l select=1", inventory).outlook == outlook


@pytest.mark.parametrize(
    ("limit", "more", "outlook"),
    [
        ("[u:PBS_GENERIC=2],[u:user=8]", "", "now"),
        ("[u:PBS_GENERIC=8],[u:user=2]", "", "never"),
        ("[u:bob=2]", "", "now"),
        ("[g:lab=2]", "", "never"),
        ("[g:lab=2]", "-W group_list=other", "now"),
        ("[p:phys=2]", "-P phys", "never"),
        ("[p:phys=8]", "-P phys", "unchecked"),
        ("[o:PBS_ALL=2]", "", "never"),
    ],
)
def test_a_limit_holds_for_the_user_group_or_project_that_it_names(limit, more, outlook):
    inventory = idle_with(settings={"max_run_res": {"ncpus": limit}})
    assert verdict(f"-l select=1:ncpus=4 {more}", inventory).outlook == outlook


def test_the_standing_holds_only_the_users_own_limits_and_jobs():
    jobs = [*RUNNING[:1], listed_job("9.head", "R", "workq", "1:ncpus=2", user="bob")]
    standing = idle_with(jobs, settings={"max_run": "[u:bob=7],[u:PBS_GENERIC=3]"}).standing
    assert [(each.resource, each.amount, each.used) for each in standing.limits] == [("jobs", 3, 1)]
    assert [each.id for each in standing.jobs] == ["145.head"]


def test_the_members_of_an_array_count_each():
    array = listed_job(
        "9[].head", "B", "workq", "1:ncpus=2", array_state_count="Queued:5 Running:3"
    )
    assert idle_with([array], settings={"max_run": "[u:user=3]"}).standing.limits[0].used == 3


@pytest.mark.parametrize(
    "settings",
    [{"max_run": "[g:lab=9]"}, {"max_run": "[o:PBS_ALL=9]", "query_other_jobs": "False"}],
)
def test_use_that_cannot_be_seen_is_never_green(settings):
    others = [listed_job("9.head", "R", "workq", "1:ncpus=2", user="bob")]
    assert verdict("", idle_with(others, settings=settings)).outlook == "unchecked"


def test_limits_whose_use_has_not_been_read_are_never_green():
    inventory = idle_with(settings={"max_run": "[u:PBS_GENERIC=4]"})
    assert verdict("", inventory).outlook == "now"
    assert verdict("", replace(inventory, standing=None)).outlook == "unchecked"


@pytest.mark.parametrize(
    ("settings", "wait"),
    [
        ({"resources_assigned": {"lic": 2}}, "the cluster has 2 of lic, with 2 in use"),
        ({"scheduling": "False"}, "the server's scheduling is switched off"),
    ],
)
def test_the_server_itself_may_make_a_job_wait(settings, wait):
    assert verdict("-l lic=1", idle_with(settings=settings)).wait == wait


def test_the_start_is_estimated_from_the_jobs_that_run_and_those_ahead():
    alone = seen_by("bob", server(RUNNING))
    assert verdict("-l select=1:ncpus=16", alone, "bob").starts_at == alone.taken_at + 3600
    behind = replace(BUSY, standing=alone.standing)
    assert verdict("-l select=1:ncpus=16", behind, "bob").starts_at == behind.taken_at + 7200
    assert verdict("-l select=1:ncpus=8", behind, "bob").outlook == "now"
    assert verdict("-l select=1:vnode=c3", behind, "bob").outlook == "waits"
    assert verdict("-l select=1:vntype=cray_login,place=excl", behind, "bob").outlook == "waits"


def test_the_estimate_of_a_job_that_waits_is_within_a_minute_of_the_servers():
    recorded_at = 1798543753  # of the listings of the server and its nodes
    used = {"resources_used.walltime": "00:00:25"}  # since job 145 started, as pbsnodes has it
    running = listed_job("145.head", "R", "workq", "1:ncpus=16", exec_vnode="(c3:ncpus=16)", **used)
    inventory = PBS.inventory(server([running, noted("Backfill")["stdout"]]))
    servers = PBS.job(lambda command: result(noted("Backfill")), "146.head").expected_start
    assert abs(inventory.starts["146.head"] - inventory.taken_at - (servers - recorded_at)) < 60


def test_jobs_that_are_hidden_leave_the_start_open():
    inventory = seen_by("bob", server())
    assert verdict("-l select=1", inventory, "bob").unchecked == ("the jobs that wait",)
    assert verdict("-l select=1:ncpus=16", inventory, "bob").starts_at is None


def test_maintenance_ahead_lets_only_a_shorter_job_start(monkeypatch):
    monkeypatch.setattr("time.time", lambda: 1798543753.0)
    listing = (
        "Resv ID: M7.head\nreserve_start = Tue Dec 29 18:00:00 2026\n"
        "reserve_end = Tue Dec 29 20:00:00 2026\nresv_nodes = (c3:ncpus=16)\n\n"
    )
    changes = {"queues": {"M7": {"queue_type": "Execution", "enabled": "True"}}}
    inventory = idle_with(answers={"pbs_rstat": Result(0, listing)}, **changes)
    assert verdict("-l ncpus=16,walltime=08:00:00", inventory).wait == (
        "maintenance starts at 2026-12-29 18:00 UTC, so 6 hours or less would start now"
    )
    assert verdict("-q M7", inventory).wait == "M7 starts at 2026-12-29 18:00 UTC"
    hidden = idle_with(answers={"pbs_rstat": Result(1, "", "Unauthorized")}, **changes)
    assert verdict("", hidden).unchecked == ("reservations",)


def test_the_limits_read_the_same_from_the_servers_text_listings():
    texts = {" ".join(each["argv"]): each["stdout"] for each in ENTRIES}
    head = read_listing(texts["qstat -Bf"], "Server:")["head"]
    assert BUSY.settings["server.max_run_res.ngpus"] == head["max_run_res.ngpus"]
    queues = read_listing(texts["qstat -Qf"], "Queue:")
    for queue in BUSY.queues:
        assert queue.attributes["started"] == queues[queue.name]["started"]
        assert queue.attributes.get("max_run") == queues[queue.name].get("max_run")


@given(st.text("[]ugpo:=,\"' 019kmgbPBS_ALL.", max_size=30))
def test_any_text_for_a_limit_gives_a_verdict(text):
    names = ("max_run", "max_queued_res.mem", "max_running")
    inventory = replace(IDLE, settings=IDLE.settings | server_settings(dict.fromkeys(names, text)))
    assert verdict("-l mem=1gb", inventory).text
