from dataclasses import replace

from slipway.model.diagnostics import Diagnostic
from slipway.model.rule import Rule
from slipway.model.wording import listed
from slipway.schedulers.arguments.options import Argument, OptionTable
from slipway.schedulers.arguments.rules import example

RULE = Rule(
    name="empty-argument",
    why="A field that is left blank leaves an empty item, or an option with no value. The "
    "scheduler refuses most of these, and takes an empty item for the name of the script.",
    bad=example("--nodes", ""),
    good=example("--nodes", "1"),
)

_MOST_NAMED = 3


def find(argument: Argument, before: Argument | None, table: OptionTable) -> Diagnostic | None:
    if argument.text is None or argument.text.strip():
        return None
    if not argument.spelling:
        message = f"An item of native is empty, and {table.program} takes it for the script's name."
    elif argument.option and not argument.option.may_be_empty:
        message = f"{argument.spelling} has an empty value, which {table.program} refuses."
    else:
        return None
    found = RULE.at(argument.origin, "error", message, "Give it a value, or leave it out.")
    return blaming_fields(found, argument.origin.fields, blank=True)


def blaming_fields(found: Diagnostic, fields: tuple[str, ...], *, blank: bool) -> Diagnostic:
    """Names the fields that a bad value was made from."""
    # A value that is put together in a loop has every field behind it, which tells nothing.
    if not fields or len(fields) > _MOST_NAMED:
        return found
    names = listed(list(fields), "or")
    if not blank:
        return replace(found, message=f"{found.message} It is made from {listed(list(fields))}.")
    fix = (
        f"Fill in {names}. In the app, make it required, "
        "or leave the argument out while it is blank."
    )
    return replace(found, fix=fix, field=fields[0] if len(fields) == 1 else None)
