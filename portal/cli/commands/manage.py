"""`slipway manage`: Django's own commands."""

import shlex

from django.core.management import execute_from_command_line

from portal.cli import startup

_CHANGE_ACCOUNTS = ("changepassword", "createsuperuser", "axes_reset")


def run(words: list[str]) -> int:
    startup.load_django()
    execute_from_command_line(["manage.py", *words])
    if words and words[0].startswith(_CHANGE_ACCOUNTS):
        from apps_catalog.versions import audit

        audit.record(None, "ran a command", shlex.join(words))
    return 0
