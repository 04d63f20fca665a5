"""Every rule, found by looking for modules that define `RULE`."""

from importlib import import_module
from pathlib import Path

from slipway.rule import Rule

_PACKAGE = Path(__file__).parent.parent


def all_rules() -> dict[str, list[Rule]]:
    """By group: the folder under `checks/rules`, or the scheduler's own."""
    groups: dict[str, list[Rule]] = {}
    for pattern in ("checks/rules/*/[!_]*.py", "schedulers/*/rules/[!_]*.py"):
        for path in sorted(_PACKAGE.glob(pattern)):
            parts = path.relative_to(_PACKAGE.parent).with_suffix("").parts
            if rule := getattr(import_module(".".join(parts)), "RULE", None):
                group = parts[3] if parts[1] == "checks" else parts[2]
                groups.setdefault(group, []).append(rule)
    return groups
