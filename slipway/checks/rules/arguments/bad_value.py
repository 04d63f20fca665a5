from slipway.checks.rules.arguments import example
from slipway.checks.rules.arguments.empty_argument import blaming_fields
from slipway.diagnostics import Diagnostic
from slipway.rule import Rule
from slipway.schedulers.options import Argument, OptionTable

RULE = Rule(
    name="bad-value",
    why="A count, size or time is in a form that the scheduler refuses, or that it reads in "
    "another unit than was meant: to Slurm, `--mem=4` is 4 MB and `--mem=4.5G` is no size.",
    bad=example("--mem=4.5G"),
    good=example("--mem=4608M"),
)


def find(argument: Argument, before: Argument | None, table: OptionTable) -> Diagnostic | None:
    if (fault := argument.fault) is None:
        return None
    found = RULE.at(argument.origin, fault.severity, f"{argument} {fault.cause}.", fault.fix)
    only_a_unit = (text := argument.text or "").isalpha() and len(text) <= 2
    return blaming_fields(found, argument.origin.fields, blank=only_a_unit)
