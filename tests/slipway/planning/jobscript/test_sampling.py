"""The sampler in a real bash. cgroups and nvidia-smi are stand-ins in their documented formats."""

import json
import os
import socket
import subprocess
import sys
from contextlib import suppress
from importlib.resources import files

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from slipway.model import session_files
from slipway.planning.jobscript.samples import MAX_BYTES, MAX_POINTS, read_samples
from tests.services.folders import write_files
from tests.services.loads import burning, holding, python
from tests.services.waiting import wait_for

pytestmark = pytest.mark.slow
MB = 1024
DONE = "open('done', 'a').write('done\\n'); time.sleep(600)"
GPUS = """\
0, GPU-11111111-aaaa-bbbb-cccc-000000000000, 90
1, GPU-22222222-aaaa-bbbb-cccc-000000000000, 10
2, GPU-33333333-aaaa-bbbb-cccc-000000000000, 30
3, GPU-44444444-aaaa-bbbb-cccc-000000000000, [N/A]
"""


def samples_of(job, condition=lambda samples: True):
    path = job.folder / session_files.USAGE

    def look():
        samples = path.exists() and read_samples(path.read_bytes())
        return samples and condition(samples) and samples

    return wait_for(look, lambda: f"samples: {path.exists() and path.read_text()} {job.log}")


def next_samples(job):
    """From a sample that began after this call."""
    count = len(samples_of(job).points)
    return samples_of(job, lambda samples: len(samples.points) > count + 1)


def edited(edit):
    """A wrapper that runs the job script after a sed command."""
    return f"cat << 'INNER' | sed -e '{edit}' > inner.sh\n%s\nINNER\nexec bash inner.sh"


def in_folder(job):
    processes = psutil.process_iter(["cwd"])
    return [each for each in processes if each.info["cwd"] == str(job.folder)]


def test_a_process_that_keeps_waking_is_measured_whole_each_time():
    """Its state is a word of changing length, on a line before those on memory."""
    waking = "import time\nprint(flush=True)\nwhile True: time.sleep(1e-4); sum(range(10_000))"
    measure = """main() {
      source "$1"; local -A first_with_stack
      for _ in {1..2000}; do memory=0; measure_memory "$2" 1; echo $memory; done
    }; main "$@" """
    source = files("slipway.planning.jobscript") / "shell/sampler/processes.sh"
    with subprocess.Popen([sys.executable, "-c", waking], stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            printed = subprocess.check_output(
                ["bash", "-c", measure, "-", source, str(process.pid)]
            )
        finally:
            process.kill()
    sizes = list(map(int, printed.split()))
    assert min(sizes) > MB and max(sizes) - min(sizes) < MB


def test_daemons_count_but_neither_other_jobs_nor_shared_pages_twice(run_job):
    run_job(holding(100))
    forks = holding(100, f"os.fork(); os.fork()\n{DONE}")
    script = f"(setsid {holding(60, DONE)} &)\n(env -i {holding(40, DONE)} &)\n{forks}"
    job = run_job(script, sample_seconds=1)
    wait_for(lambda: job.text("done").count("done") == 6)
    assert next_samples(job).memory == pytest.approx(215 * MB, rel=0.07)
    for each in in_folder(job):
        with suppress(psutil.NoSuchProcess):  # the job ends its other processes itself
            each.terminate()


def test_short_lived_and_ended_processes_count_once(run_job):
    wait = "import os\nwhile not os.path.exists('go'): time.sleep(0.1)"
    script = f"""(setsid {burning(0.4, DONE)} &)
        for i in 1 2 3 4; do {burning(0.1)}; done
        {burning(0.6, "open('burnt', 'w').write('yes' + chr(10))" + chr(10) + wait)}
        echo > over; sleep 600"""
    job = run_job(script, sample_seconds=1)
    job.text("burnt"), job.text("done"), next_samples(job)
    (job.folder / "go").touch()
    job.text("over")
    samples = next_samples(job)
    assert samples.points[-1].cpu_time == pytest.approx(150, abs=15)
    assert samples_of(job, lambda samples: samples.quiet >= 100).cpu < 5


def test_a_peak_between_samples_shows_but_a_mapped_file_does_not(run_job):
    code = f"""import mmap, time
with open('data', 'wb+') as file:
    len(b'x' * (80 << 20))
    file.truncate(60 << 20)
    mapped = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
{DONE}"""
    spike = run_job(python(code), sample_seconds=1)
    mapping = code.replace("len(b'x' * (80 << 20))", "").replace(DONE, f"mapped[::4096]; {DONE}")
    mapper = run_job(python(mapping), sample_seconds=1)
    spike.text("done"), mapper.text("done")
    assert next_samples(spike).peak_memory == pytest.approx(83 * MB, rel=0.1)
    assert samples_of(spike).memory < 20 * MB
    assert next_samples(mapper).memory < 20 * MB


def test_a_short_job_has_one_sample_and_an_apps_wait_ignores_the_sampler(run_job):
    job = run_job(burning(0.3), before_script="wait", script_wrapper="set -euC -o pipefail\n%s")
    assert job.wait() == 0
    samples = read_samples((job.folder / session_files.USAGE).read_bytes())
    assert samples.is_last
    assert 29 <= samples.points[-1].cpu_time < 50
    assert in_folder(job) == []
    assert job.log.splitlines()[1:] == ["The job ended with exit code 0."]


def test_it_ends_when_the_job_is_killed_outright(run_job):
    job = run_job(before_script="echo > up; read -t 600 <> <(:)", sample_seconds=1)
    samples_of(job)
    job.process.kill()
    job.process.wait()
    wait_for(lambda: not in_folder(job))


def test_a_new_run_drops_the_old_file_even_where_sampling_is_off(run_job):
    job = run_job("true", {session_files.USAGE: "old"}, sample_seconds=0)
    assert job.wait() == 0
    assert not (job.folder / session_files.USAGE).exists()


def test_a_file_that_cannot_be_written_does_the_job_no_harm(run_job):
    job = run_job("exit 3", {f".{session_files.USAGE}/in-the-way": ""})
    assert job.wait() == 3
    assert len(job.log.splitlines()) == 2


def test_the_file_stays_small_however_many_samples_are_taken(run_job):
    many = "for ((n = 1; n <= 5000; n++)); do memory=$((n == 77 ? 999999 : 5)); add_point; done"
    job = run_job(script_wrapper=edited(f"s/^  until ((ending)); do/{many}\\n&/"))
    samples = samples_of(job)
    assert MAX_POINTS / 2 <= len(samples.points) <= MAX_POINTS
    assert [point.memory for point in samples.points[:3]] == [5, 999999, 5]


V2 = {
    "memory.stat": "anon 1048576000\nfile 9000000000\nshmem 24117248\nanon_thp 1048576000\n",
    "memory.max": "2147483648\n",
    "memory.events": "low 0\nhigh 0\nmax 7\noom 1\noom_kill 1\n",
    "cpu.stat": "usage_usec 5000000\nuser_usec 4000000\n",
}
V1 = {
    "memory.stat": "cache 9000000000\nrss 0\nhierarchical_memory_limit 2147483648\n"
    "total_cache 9000000000\ntotal_rss 1048576000\ntotal_shmem 24117248\n",
    "memory.oom_control": "oom_kill_disable 0\nunder_oom 0\noom_kill 1\n",
}


def in_cgroup(run_job, tmp_path, own, files, before=""):
    root = write_files(tmp_path / "cgroup", {"own": own, **files})
    edit = f"s#/sys/fs/cgroup#{root}#; s#/proc/self/cgroup#{root}/own#"
    keys = {"script_wrapper": edited(edit), "before_script": before, "sample_seconds": 1}
    return run_job(environment={"SLURM_JOB_ID": "42"}, **keys)


def under(folder, files):
    return {f"{folder}/{name}": text for name, text in files.items()}


@pytest.mark.parametrize(
    ("own", "files", "counter", "later"),
    [
        ("0::/slurm/job_42/step_batch\n", under("slurm/job_42", V2), "slurm/job_42/cpu.stat",
         "usage_usec 12000000\n"),
        ("4:memory:/job_42\n2:cpu,cpuacct:/job_42\n0::/\n",
         under("memory/job_42", V1) | {"cpuacct/job_42/cpuacct.usage": "5000000000\n"},
         "cpuacct/job_42/cpuacct.usage", "12000000000\n"),
    ],
    ids=["v2", "v1"],
)  # fmt: skip
def test_the_jobs_own_cgroup_is_read_without_its_page_cache(
    run_job, tmp_path, own, files, counter, later
):
    job = in_cgroup(run_job, tmp_path, own, files)
    samples = samples_of(job)
    assert (samples.memory, samples.memory_limit, samples.memory_kills) == (1023 * MB, 2048 * MB, 1)
    (tmp_path / "new").write_text(later)
    (tmp_path / "new").replace(tmp_path / "cgroup" / counter)
    assert samples_of(job, lambda each: each.points[-1].cpu_time).points[-1].cpu_time == 700


def test_any_other_cgroup_counts_only_while_it_holds_nothing_else(run_job, tmp_path):
    members = tmp_path / "cgroup/job_421/cgroup.procs"
    before = f"echo $$ > {members}"
    job = in_cgroup(run_job, tmp_path, "0::/job_421\n", under("job_421", V2), before)
    samples_of(job, lambda samples: samples.memory == 1023 * MB)
    with members.open("a") as file:
        print(os.getpid(), file=file)
    assert samples_of(job, lambda samples: samples.memory < 20 * MB).memory_limit is None


def with_gpus(run_job, folder, visible, program):
    write_files(folder, {"nvidia-smi": f"#!/bin/sh\n{program}"})
    (folder / "nvidia-smi").chmod(0o755)
    path = f"{folder}:/usr/bin:/bin"
    return run_job(environment={"PATH": path, "CUDA_VISIBLE_DEVICES": visible}, sample_seconds=1)


def test_only_the_jobs_own_gpus_count(run_job, tmp_path):
    confined = "".join(GPUS.splitlines(keepends=True)[:2])
    cases = [
        ("1,2", GPUS, 20),
        ("GPU-33333333", GPUS, 30),
        ("2,3", confined, 50),
        ("2,3", GPUS, None),
        ("MIG-11111111", GPUS, None),
        ("", GPUS, None),
        ("0", "No devices were found\n", None),
    ]
    jobs = [
        with_gpus(run_job, tmp_path / str(number), visible, f"printf '{output}'")
        for number, (visible, output, _) in enumerate(cases)
    ]
    for job, (_, _, percent) in zip(jobs, cases, strict=True):
        samples = samples_of(job, lambda each, p=percent: each.gpu == p and len(each.points) > 1)
        assert bool(samples.points[-1].gpu_time) == bool(percent)


def test_an_nvidia_smi_that_hangs_holds_up_nothing_and_is_not_left_behind(run_job, tmp_path):
    job = with_gpus(run_job, tmp_path / "bin", "0", "echo >> calls; exec sleep 600")
    samples = next_samples(job)
    assert (samples.gpu, samples.quiet, job.text("calls")) == (None, 0, "\n")
    assert job.cancel() == 143
    wait_for(lambda: not in_folder(job))


WHOLE = {
    "at": 1,
    "is_last": 0,
    "quiet": 0,
    "cpu": 5,
    "peak_cpu": 5,
    "memory": 1,
    "peak_memory": 1,
    "memory_limit": None,
    "memory_kills": 0,
    "gpu": None,
    "gpus": 0,
    "points": [[9, 9, 0, 1]],
}


@given(st.binary() | st.binary().map(lambda text: b'{"' + text + b'": [[['))
def test_bytes_of_any_kind_are_no_samples(content):
    assert read_samples(content) is None


@pytest.mark.parametrize(
    "change",
    [
        {"memory": -1},
        {"memory": 10**30},
        {"cpu": "5"},
        {"gpu": 101},
        {"points": []},
        {"points": [[9, 9, 0, 1], [8, 9, 0, 1]]},
        {"points": [[1, 10**14, 0, 1]]},
        {"points": [[9, 9, 0, 1]] * (MAX_POINTS + 1)},
    ],
)
def test_figures_that_cannot_be_true_are_refused(change):
    assert read_samples(json.dumps(WHOLE).encode())
    assert read_samples(json.dumps(WHOLE | change).encode()) is None
    assert read_samples(b" " * MAX_BYTES + json.dumps(WHOLE).encode()) is None


def test_lasting_connections_to_its_port_are_counted(run_job):
    address = "('127.0.0.1', int(os.environ['port']))"
    listen = python(f"import os, socket, time\nserver = socket.create_server({address})\n{DONE}")
    job = run_job(listen, sample_seconds=1, before_script="port=$(find_port)")
    job.text("done")
    with socket.create_connection(("127.0.0.1", job.connection.port)):
        assert samples_of(job, lambda samples: samples.connections).connections == 1
    assert samples_of(job, lambda samples: samples.quiet and samples.connections == 0)
