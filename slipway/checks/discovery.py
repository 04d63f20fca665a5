"""Every rule, found by looking in `rules` folders for modules that define `RULE`."""

from importlib import import_module
from pathlib import Path

from slipway.model.rule import Rule

_PACKAGE = Path(__file__).parent.parent


def all_rules() -> dict[str, list[Rule]]:
    """By group, which is the name of the nearest folder other than `rules`."""
    groups: dict[str, list[Rule]] = {}
    for path in sorted(_PACKAGE.glob("**/rules/**/[!_]*.py")):
        *folders, name = path.relative_to(_PACKAGE.parent).with_suffix("").parts
        if rule := getattr(import_module(".".join([*folders, name])), "RULE", None):
            group = next(folder for folder in reversed(folders) if folder != "rules")
            groups.setdefault(group, []).append(rule)
    return groups
