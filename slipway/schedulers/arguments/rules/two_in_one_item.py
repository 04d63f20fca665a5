import re

from slipway.model.diagnostics import Diagnostic, Replacement, Severity
from slipway.model.rule import Rule
from slipway.schedulers.arguments.options import Argument, OptionTable
from slipway.schedulers.arguments.rules import example

RULE = Rule(
    name="two-in-one-item",
    why="Each item of `native` is one argument, and no shell splits it. An option and its value "
    "in one item, with a space between them, make an option that does not exist.",
    bad=example("--gres gpu:1"),
    good=example("--gres=gpu:1"),
)

_SECOND_OPTION = re.compile(r"\s(--?[A-Za-z][\w-]*)")


def find(argument: Argument, before: Argument | None, table: OptionTable) -> Diagnostic | None:
    word = argument.words[-1]
    parts = word.text.split()
    if argument.option is None:
        if not parts or parts == [word.text] or not table.find(parts[0].partition("=")[0]):
            return None
    elif not _hides_an_option(argument, table):
        return None
    program = table.program
    if len(parts) == 1:
        message = f'"{word.text}" has a space in it, so {program} does not know this option.'
        return RULE.at(word.origin, "error", message, f'Write: "{parts[0]}"')
    message = f'"{word.text}" is one item, so {program} gets it as one argument.'
    if len(parts) == 2 and parts[0].startswith("--") and "=" not in parts[0] and parts[1][0] != "-":
        joined = "=".join(parts)
        cure = Replacement(f"{parts[0]} ", f"{parts[0]}=")
        return RULE.at(word.origin, "error", message, f'Write: "{joined}"', cure)
    items = ", ".join(f'"{part}"' for part in parts)
    return RULE.at(word.origin, _severity(argument), message, f"Make each an item: {items}")


def _hides_an_option(argument: Argument, table: OptionTable) -> bool:
    if not argument.text or (argument.option and argument.option.free_text):
        return False
    return any(map(table.find, _SECOND_OPTION.findall(argument.text)))


def _severity(argument: Argument) -> Severity:
    if argument.option is None:
        return "error"
    return argument.fault.severity if argument.fault else "warning"
