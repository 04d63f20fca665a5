from slipway.model.diagnostics import Diagnostic
from slipway.model.rule import Rule
from slipway.schedulers.arguments.options import Argument, OptionTable
from slipway.schedulers.arguments.rules import example
from slipway.schedulers.arguments.rules.empty_argument import blaming_fields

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
