from collections.abc import Iterator

from slipway.checks.rules.arguments import example
from slipway.diagnostics import Diagnostic, Severity
from slipway.rule import Rule
from slipway.schedulers.options import CommandLine

RULE = Rule(
    name="job-not-followed",
    why="Some options make `sbatch` queue nothing, or keep the job's id from Slipway, so the "
    "session could never follow its job.",
    bad=example("--test-only"),
    good=example("--nodes=1"),
)

_QUEUES_NOTHING: tuple[Severity, str] = ("error", "makes sbatch queue no job")
_EFFECTS: dict[str, tuple[Severity, str]] = {
    **dict.fromkeys(("--test-only", "--help", "--usage", "--version"), _QUEUES_NOTHING),
    "--wrap": ("error", "cannot be used with a job script"),
    "--wait": ("warning", "makes sbatch stay until the job ends, so the launch times out"),
    "--quiet": ("warning", "keeps sbatch from giving the job's id"),
    "--clusters": ("warning", "may send the job to a cluster that Slipway does not watch"),
}


def find(line: CommandLine) -> Iterator[Diagnostic]:
    for argument in line.arguments:
        if argument.option and argument.option.name in _EFFECTS:
            severity, effect = _EFFECTS[argument.option.name]
            fix = "Remove it."
            if argument.option.name == "--clusters":
                fix = "Give that cluster a file of its own, with its name as v2.job.cluster."
            yield RULE.at(argument.origin, severity, f"{argument.spelling} {effect}.", fix)
