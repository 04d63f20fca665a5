from slipway.model.diagnostics import Diagnostic, Replacement, Severity, nearest
from slipway.model.rule import Rule
from slipway.model.wording import listed
from slipway.schedulers.arguments.options import Argument, OptionTable
from slipway.schedulers.arguments.rules import example

RULE = Rule(
    name="unknown-option",
    why="The scheduler has no such option, so it is likely misspelt. This is only a warning, "
    "since a plugin or a newer version may add options.",
    bad=example("--cpu-per-task=2"),
    good=example("--cpus-per-task=2"),
)


def find(argument: Argument, before: Argument | None, table: OptionTable) -> Diagnostic | None:
    spelling, origin = argument.spelling, argument.origin
    if _lacks_a_dash(argument, table):
        written = argument.words[0].text
        message = f"{table.program} reads {written} as {spelling} with the value {written[2:]}."
        severity: Severity = argument.fault.severity if argument.fault else "warning"
        cure = Replacement(written, f"-{written}")
        return RULE.at(origin, severity, message, f"Write: -{written}", cure)
    if argument.option or not spelling:
        return None
    if candidates := [each.name for each in table.abbreviated_by(spelling)]:
        message = f"{spelling} could be short for {listed(candidates, 'or')}."
        return RULE.at(origin, "warning", message, "Write the whole name.")
    message = f"{table.program} has no option {spelling}, unless a plugin or a newer one adds it."
    name = spelling.partition("=")[0]
    if near := nearest(name, table.options):
        return RULE.at(origin, "warning", message, f"Write: {near}", Replacement(name, near))
    return RULE.at(origin, "warning", message, f"Look it up in the manual of {table.program}.")


def _lacks_a_dash(argument: Argument, table: OptionTable) -> bool:
    """As in -mem=4G."""
    name = argument.words[0].text.partition("=")[0]
    return argument.option is not None and len(name) > 3 and f"-{name}" in table.options
