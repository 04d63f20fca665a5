from pathlib import Path

import pytest
import yaml

from slipway.model.cluster import Cluster
from slipway.model.command import CommandError
from slipway.model.diagnostics import has_errors
from slipway.model.job import Resources
from slipway.schedulers.sge.scheduler import GridEngine
from slipway.schedulers.sge.states import read_jobs, with_details
from tests.services.jobs import job_with, run, staged, submit

SCRIPT = "#!/bin/bash\n"


@pytest.fixture(scope="module")
def sge(grid_engine):
    return GridEngine(Cluster("grid", grid_engine.config))


@pytest.fixture(scope="module")
def inventory(sge):
    return sge.inventory(run)


@pytest.fixture
def once(grid_engine, sge):
    """Between its last listing and its accounting record, a job is nowhere."""

    def status(job_id, state, reason=""):
        def reached():
            now = sge.job(run, job_id)
            return now and now.state == state and reason in now.reason and now

        return grid_engine.wait_until(reached)

    yield status
    grid_engine.call("qdel -u root")
    grid_engine.wait_until(lambda: not grid_engine.call("qstat"))


def test_a_job_gets_its_text_as_typed_and_its_ending_is_told(sge, once, tmp_path):
    texts = ["a b", "x,y=z", 'it\'s "so"', "$HOME", "end\\", "é", ""]
    variables = {f"V{number}": text for number, text in enumerate(texts)}
    script = f'printenv {" ".join(variables)}; echo "$1"; echo $NSLOTS $PWD >&2; exit 3'
    job = staged(tmp_path, script, job_environment=variables, args=("-x y",), cores=2)
    ended = once(submit(sge, job), "ended")
    log = Path(job.folder, "output.log").read_text().splitlines()
    assert log[-len(texts) - 2 :] == [*texts, "-x y", f"2 {job.folder}"]
    assert (ended.ending, ended.exit_code, ended.hosts) == ("failed", 3, ("node1",))


def test_jobs_are_followed_together_until_they_are_cancelled(grid_engine, sge, once, tmp_path):
    wanted = [
        ({"wall_time": 600, "resources": Resources(1, 2, 2048, 2)}, "running", ""),
        ({"submit_as_hold": True, "job_array_request": "1-3"}, "held", "qrls"),
        ({"resources": Resources(gpus=3)}, "queued", "a node with enough gpu"),
        ({"start_time": 2_000_000_000}, "queued", "its start time"),
        ({"output_path": "/nowhere/log"}, "held", "can't open output file"),
    ]
    jobs = [staged(tmp_path, "exec sleep 600", "-N", "other", **keys) for keys, _, _ in wanted]
    ids = [submit(sge, job) for job in jobs]
    for job_id, (_, state, reason) in zip(ids, wanted, strict=True):
        once(job_id, state, reason)
    calls = []
    listed = sge.jobs(lambda command: calls.append(command) or run(command), ["root", "nobody"])
    assert {each.id: each.session_id for each in listed} == {
        job_id: job.session_id for job_id, job in zip(ids, jobs, strict=True)
    }
    assert len(calls) == 2
    assert sge.jobs(run, ["nobody"]) == []
    running = grid_engine.wait_until(lambda: (now := sge.job(run, ids[0])).seconds_left and now)
    assert (running.hosts, running.given.cores, running.owner) == (("node1",), 2, "root")
    assert running.seconds_left <= 600
    verdict = sge.submission(job_with(gpus_per_node=2), sge.inventory(run)).verdict
    assert verdict.text == "fits 1 of 1 node, none free now"
    for job_id in ids * 2:
        sge.cancel(run, job_id)
    grid_engine.wait_until(lambda: sge.jobs(run, ["root"]) == [])


def test_a_job_that_waits_for_another_is_not_called_held(sge, once, tmp_path):
    first = submit(sge, staged(tmp_path, "true", submit_as_hold=True))
    second = submit(sge, staged(tmp_path, "true", "-hold_jid", first))
    assert sge.job(run, second).reason == "The job waits for another job to end."
    assert sge.job(run, second).state == "queued"


def test_a_job_that_ends_between_the_two_calls_hides_no_other(grid_engine, sge, once, tmp_path):
    jobs = [staged(tmp_path, "true", submit_as_hold=True) for _ in range(2)]
    gone, kept = (submit(sge, job) for job in jobs)
    listed = read_jobs(grid_engine.call("qstat -xml"))
    sge.cancel(run, gone)
    found = with_details(listed, grid_engine.call(f"qstat -xml -j {gone},{kept}"))
    assert {each.id: each.session_id for each in found} == {gone: None, kept: jobs[1].session_id}


def test_a_rescheduled_job_is_a_new_run_that_adds_to_its_log(grid_engine, sge, once, tmp_path):
    job = staged(tmp_path, "echo ran; exec sleep 600", rerunnable=True)
    job_id, log = submit(sge, job), Path(job.log_path)
    grid_engine.wait_until(lambda: log.exists() and log.read_text())
    first = once(job_id, "running")
    grid_engine.call(f"qmod -rj {job_id}")
    grid_engine.wait_until(lambda: log.read_text() == "ran\nran\n")
    second = once(job_id, "running")
    assert (first.was_requeued, second.was_requeued) == (False, True)
    assert first.run != second.run


def test_a_job_ends_at_its_time_limit(sge, once, tmp_path):
    job_id = submit(sge, staged(tmp_path, "exec sleep 600", wall_time=2))
    assert once(job_id, "ended").ending == "time"


def test_an_unknown_job_is_none(sge):
    assert (sge.job(run, "99999"), sge.cancel(run, "99999")) == (None, None)


def test_a_refusal_is_certain_and_in_grid_engines_words(sge, tmp_path):
    with pytest.raises(CommandError, match=r'project "nope" does not exist$') as refusal:
        submit(sge, staged(tmp_path, "true", accounting_id="nope"))
    assert refusal.type is CommandError


@pytest.mark.parametrize(
    ("native", "text"),
    [
        ("", "fits 1 of 1 node"),
        ("-pe smp 8 -l gpu=2,fast,gpu_type=a1*,h_vmem=1G -P phys42", "fits"),
        ("-pe m* 2-100 -q *.q@node1 -l h=node1|node2", "fits"),
        ("-l h_rt=2:00:00,a=lx-*", "fits"),
        ("-soft -l gpu_type=v100", "fits"),
        ("-l mem_free=1M", "fits"),
        ("-l h_vmem=1e9 -binding env linear:1", "fits"),
        ("-q short.q -l h_rt=4:00:00", "short.q allows 1 hour; you asked for 4 hours"),
        ("-q long.q", "there is no queue long.q; you can use all.q and short.q"),
        ("-q short.q -pe smp 2", "lacks the parallel environment smp; it is only in all.q"),
        ("-pe omp 2", "there is no parallel environment omp; there are mpi and smp"),
        ("-pe smp 9", "no node has 9 cores; the most is 8"),
        ("-pe mpi 9", "room for 8 of the 9"),
        ("-l gpu=3", "no node has 3 GPUs; the most is 2 GPUs"),
        ("-l gpus=1", "the cluster has no resource gpus; there is gpu"),
        ("-l gpu_type=v100", "no node has gpu_type=v100; there is a100"),
        ("-l h_vmem=1T", "no node has h_vmem=1T; there is 64G"),
        ("-l hostname=node2", "no node has the name node2"),
        ("-l seq_no=1", "jobs may not ask for seq_no"),
    ],
)
def test_the_verdict_agrees_with_grid_engines_own(grid_engine, sge, inventory, native, text):
    submission = sge.submission(job_with(*native.split(), folder="/nowhere/asked"), inventory)
    assert text in submission.verdict.text
    assert not has_errors(submission.diagnostics)
    assert submission.verdict.fits == sge.ask(run, submission.command, SCRIPT).ok
    assert grid_engine.call("qstat") == ""


@pytest.mark.parametrize(
    "native",
    ["-l h_vmem=4GB", "-l h_rt=1:30", "-l slots=2", "-pe smp 0", "-N 1a", "-R true", "-p 2000"],
)
def test_what_slipway_calls_an_error_grid_engine_refuses(sge, native):
    submission = sge.submission(job_with(*native.split()), None)
    assert has_errors(submission.diagnostics)
    assert not sge.ask(run, submission.command, SCRIPT).ok


@pytest.mark.parametrize("native", [("-w", "n"), ("-clear",), ("-w", "n", "/etc/profile")])
def test_asking_queues_nothing_whatever_native_holds(grid_engine, sge, native):
    sge.ask(run, sge.submission(job_with(*native), None).command, SCRIPT)
    assert grid_engine.call("qstat") == ""


def test_the_inventory_has_what_forms_offer(sge, inventory):
    [group] = inventory.node_groups
    assert (group.names, group.gpus, group.features) == (("node1",), {"a100": 2}, ("fast",))
    assert {q.name: q.max_seconds for q in inventory.queues} == {"all.q": None, "short.q": 3600}
    assert sge.accounts(run, "root") == {"phys42": ()}


def test_the_doctor_has_a_cure_for_each_thing_that_is_lacking(sge):
    job = job_with("-pe", "omp", "2", "-l", "ib,display_win_gui,fast", gpus_per_node=1)
    submission = sge.submission(job, None)
    findings = sge.examine(run, "root", sge.wanted_by(submission.request, submission.command))
    environment, undefined, unset = (each.cure for each in findings if not each.ok)
    assert "qconf -aattr queue pe_list omp QUEUE" in environment
    assert "Define ib with: qconf -mc" in undefined
    assert unset == "qconf -aattr exechost complex_values display_win_gui=TRUE NODE"


def test_a_session_is_launched_through_the_portal(grid_engine, start_portal, once):
    portal = start_portal({"grid": yaml.safe_dump({"v2": grid_engine.config})})
    files = {
        "manifest.yml": "name: Counter\n",
        "form.yml": "cluster: grid\nform: [bc_num_hours]\n",
        "submit.yml": "batch_connect: {template: basic}\nscript:\n  resources: {cores: 2}\n",
        "template/script.sh": '#!/bin/bash\necho "$NSLOTS slots"; exec sleep 600\n',
    }
    portal.import_app("counter", files)
    launch = {"app": "counter", "cluster": "grid", "values": {"bc_num_hours": "1"}}
    route = f"sessions/{portal.api('POST', 'sessions', json=launch).json()['id']}"

    def session_once(state):
        def reached():
            return (now := portal.api("GET", route).json())["state"] == state and now

        return grid_engine.wait_until(reached)

    session = session_once("running")
    [log] = portal.sessions.rglob("output.log")
    grid_engine.wait_until(lambda: "2 slots" in log.read_text())
    assert log.with_name("job_started").read_text().strip() == session["job_id"]
    portal.api("DELETE", route)
    session_once("cancelled")
    grid_engine.wait_until(lambda: not grid_engine.call("qstat"))
