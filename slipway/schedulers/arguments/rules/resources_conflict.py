from slipway.model.diagnostics import Diagnostic, Origin, Severity
from slipway.model.rule import Rule
from slipway.schedulers.arguments.rules import example

RULE = Rule(
    name="resources-conflict",
    why="`script.resources` becomes the scheduler's own arguments, and `native` adds to them. "
    "Where both ask for the same thing, one of the two is lost or the job is refused.",
    bad=example("--nodes=2", script="  resources:\n    nodes: 1\n"),
    good=example(script="  resources:\n    nodes: 2\n"),
)


def between(key: str, other: str, origin: Origin, severity: Severity = "warning") -> Diagnostic:
    """`key` is one under `resources`; `other` is the argument, at `origin`, that sets it too."""
    message = f"resources.{key} and {other} both set the job's {key.replace('_', ' ')}."
    return RULE.at(origin, severity, message, "Keep only one of them.")
