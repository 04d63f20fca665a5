"""`slipway manage`: Django's own commands."""

from django.core.management import execute_from_command_line

from portal import startup


def run(words: list[str]) -> int:
    startup.load_django()
    execute_from_command_line(["manage.py", *words])
    return 0
