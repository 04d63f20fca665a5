from dataclasses import replace

import pytest

from slipway.model.cluster import Cluster
from slipway.model.diagnostics import Origin
from slipway.model.job import Resources, Word
from slipway.schedulers.registry import scheduler_for
from tests.services.jobs import job_with

MISTAKES = [
    (["--gres gpu:1"], "two-in-one-item", "error", "--gres=gpu:1"),
    (["-N 1 -c 2"], "two-in-one-item", "error", '"-N", "1", "-c", "2"'),
    (["--exclusive "], "two-in-one-item", "error", "space"),
    (["-N", ""], "empty-argument", "error", "-N"),
    (["-p", ""], "empty-argument", "error", "-p"),
    ([""], "empty-argument", "error", "script's name"),
    (["–exclusive"], "pasted-punctuation", "error", "Write: --exclusive"),
    (["–N", "2"], "pasted-punctuation", "error", "Write: -N"),
    (["-C", "“c12”"], "pasted-punctuation", "error", "Write: c12"),
    (["--exclusive", "user"], "stray-word", "error", "--exclusive=user"),
    (["nodes=2"], "stray-word", "error", "--nodes=2"),
    (["--mem", "4.5G"], "bad-value", "error", "4608M"),
    (["--mem=4GiB"], "bad-value", "error", "Write: 4G"),
    (["--mem=G"], "bad-value", "error", "4G"),
    (["-c", "2.0"], "bad-value", "error", "whole number"),
    (["-n", "0"], "bad-value", "error", "at least 1"),
    (["-N", "3-2"], "bad-value", "error", "2-3"),
    (["-t 1:00:00"], "bad-value", "error", "space"),
    (["-p debug"], "bad-value", "error", "space"),
    (["-t", "2h"], "bad-value", "error", "HH:MM:SS"),
    (["--gres=gpu::1"], "bad-value", "error", "empty part"),
    (["--gpus=1.0"], "bad-value", "error", "whole number"),
    (["--hold=1"], "bad-value", "error", "no value"),
    (["--mail-type=start"], "bad-value", "error", "BEGIN"),
    (["--mem"], "bad-value", "error", "lacks its value"),
    (["--mem=4G", "--mem-per-cpu=1G"], "exclusive-options", "error", "--mem-per-cpu"),
    (["-G1", "-c2", "--cpus-per-gpu=2"], "exclusive-options", "error", "--cpus-per-gpu"),
    (["--wrap=true"], "job-not-followed", "error", "job script"),
    (["--exclusive", "-s"], "exclusive-options", "warning", "23.02"),
    (["--mem=4"], "bad-value", "warning", "4 MB"),
    (["-t", "1:30"], "bad-value", "warning", "1:30:00"),
    (["-A phys"], "bad-value", "warning", "space"),
    (["--cpu-per-task", "2"], "unknown-option", "warning", "--cpus-per-task"),
    (["--cpus=2"], "unknown-option", "warning", "--cpus-per-gpu"),
    (["-mem=4G"], "unknown-option", "warning", "--mem=4G"),
    (["-N1", "--nodes=2"], "given-twice", "warning", "-N1"),
    (["--mem-per-gpu=1G"], "needs-gpus", "warning", "no GPU"),
]
CLEAN = [
    ["-N 1", "--mem", "4GB", "--part", "debug", "--gres", "gpu:0", "--reservation", ""],
    ["-J my “best” run – 2", "--comment=a -p b", "-Hs", "--export=ALL", "-t", "1-0"],
    [
        "--tasks-per-node=2",
        "--gres=gpu:a100",
        "-C",
        "c12,c28",
        "--mail-type=begin,END",
        "-N1",
        "-N1",
    ],
]


def found_in(job):
    return (
        scheduler_for(Cluster("c", {"job": {"adapter": "slurm"}})).submission(job, None).diagnostics
    )


def sbatch_takes(slurm, native, tmp_path):
    script = tmp_path / "job.sh"
    script.write_text("#!/bin/sh\n")
    return slurm.run("sbatch", "--test-only", *native, script, check=False).returncode == 0


@pytest.mark.parametrize(("native", "rule", "severity", "mention"), MISTAKES)
def test_a_mistake_is_reported_once_with_its_cure(native, rule, severity, mention):
    [found] = found_in(job_with(*native))
    assert (found.rule, found.severity, found.file) == (rule, severity, "submit.yml")
    assert mention in f"{found.message} {found.fix}"


def test_sbatch_refuses_all_that_is_called_an_error(slurm, old_slurm, tmp_path):
    errors = [native for native, _, severity, _ in MISTAKES if severity == "error"]
    for each in (slurm, old_slurm):
        assert [native for native in errors if sbatch_takes(each, native, tmp_path)] == []


@pytest.mark.parametrize("native", CLEAN)
def test_odd_arguments_that_sbatch_takes_draw_nothing(native, slurm, tmp_path):
    assert sbatch_takes(slurm, native, tmp_path)
    assert found_in(job_with(*native)) == ()


@pytest.mark.parametrize("native", [["-A", ""], ["--qos", ""], ["--exclusive", "-s"]])
def test_what_only_some_clusters_refuse_is_no_error(native, slurm, old_slurm, tmp_path):
    assert sbatch_takes(old_slurm, native, tmp_path)
    assert not sbatch_takes(slurm, native, tmp_path)
    assert "error" not in [found.severity for found in found_in(job_with(*native))]


def test_options_of_newer_versions_are_known():
    native = ["--resources", "a:1", "--external", "--container-type", "oci", "--mem-update", "5@1"]
    assert found_in(job_with(*native)) == ()


def test_a_blank_field_is_named_so_that_the_researcher_can_mend_it():
    word = Word("--mem=G", Origin("submit.yml.erb", 3, ("ram_gb",)))
    [found] = found_in(replace(job_with(), native=(word,)))
    assert (found.field, found.line) == ("ram_gb", 3)
    assert "Fill in ram_gb" in found.fix


@pytest.mark.parametrize(
    ("native", "severity"), [("--mem=1G", "warning"), ("--mem-per-cpu=1G", "error")]
)
def test_native_that_repeats_resources_is_one_conflict(native, severity):
    job = job_with(
        native, resources=Resources(memory_mb=2048), origins={"resources": Origin("f", 9)}
    )
    assert [(each.rule, each.severity) for each in found_in(job)] == [
        ("resources-conflict", severity)
    ]


def test_native_for_another_scheduler_is_an_error():
    [found] = found_in(job_with(native={"resources": {"nodes": "1"}}))
    assert (found.rule, found.severity) == ("native-shape", "error")
