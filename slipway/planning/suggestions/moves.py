"""A move gives one field a new value. Both searches try moves as a user would make them."""

from dataclasses import replace

from slipway.plan import Plan
from slipway.planning.form.changes import after_change
from slipway.planning.stages import Inputs

Moves = tuple[tuple[str, str], ...]  # fields with their new values, in the order of the changes


def after_move(inputs: Inputs, name: str, value: str) -> Inputs:
    """With whatever the form's dynamic rules change in turn."""
    values = {key: str(each) for key, each in inputs.values.items()} | {name: value}
    values = after_change(
        inputs.app, values, name, inputs.surroundings, session_id=inputs.session_id
    )
    return replace(inputs, values=values)


def keeps_moves(plan: Plan, moves: Moves) -> bool:
    """False where a dynamic rule has replaced one of the new values."""
    return bool(plan.form and all(plan.form.context.get(name) == value for name, value in moves))
