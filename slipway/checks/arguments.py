"""What a Plan asks of the scheduler, without the parts that differ for every session."""

import shlex

from slipway.plan import Plan
from slipway.submit.own_keys import NAME_PREFIX


def app_arguments(plan: Plan) -> list[str]:
    """Each option with its value, as one shell-quoted text; for HTCondor, each line."""
    if not plan.command:
        return []
    groups: list[list[str]] = []
    words = plan.command.argv[1:]
    for at, word in enumerate(words):
        last = groups[-1] if groups else []
        is_open = bool(last) and last[0].startswith("-") and "=" not in last[0]
        is_script = at == len(words) - 1 and plan.session_id in word
        if is_open and not word.startswith("-") and not is_script:
            last.append(word)
        else:
            groups.append([word])
    lines = [shlex.join(group) for group in groups]
    if plan.command.stdin != plan.script:
        lines += filter(None, (plan.command.stdin or "").splitlines())
    return [line for line in lines if plan.session_id not in line and NAME_PREFIX not in line]
