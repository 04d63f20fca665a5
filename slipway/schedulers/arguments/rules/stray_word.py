from slipway.model.diagnostics import Diagnostic
from slipway.model.rule import Rule
from slipway.schedulers.arguments.options import Argument, OptionTable
from slipway.schedulers.arguments.rules import example

RULE = Rule(
    name="stray-word",
    why="The first word that belongs to no option is taken for the name of the job script, so "
    "the scheduler fails to open it. An option whose value is optional needs `=` before it.",
    bad=example("--exclusive", "user"),
    good=example("--exclusive=user"),
)


def find(argument: Argument, before: Argument | None, table: OptionTable) -> Diagnostic | None:
    if argument.spelling:
        return None
    text = argument.words[0].text
    message = f"{text} belongs to no option, so {table.program} takes it for the script's name."
    fix = "Put its option before it, or remove it."
    if before and before.option and before.option.takes == "attached" and before.text is None:
        fix = f'Write one item: "{before.option.name}={text}"'
    elif f"--{text.partition('=')[0]}" in table.options:
        fix = f"Write: --{text}"
    return RULE.at(argument.origin, "error", message, fix)
