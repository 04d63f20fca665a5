import re

import pytest

from portal.cli import _COMMANDS, main
from tests.docs.manual import PAGES, page_named, table_rows

OPTION = r"(?<![\w-])--[a-z][a-z-]*"


def listed_options():
    """By command: the options in the table of its section, and in that of its group."""
    options = {}
    for group in page_named("command-line.md").text.split("\n## ")[1:]:
        shared, *sections = group.split("\n### ")
        for section in sections:
            cells = " ".join(row[0] for row in table_rows(f"{shared}\n{section}"))
            for command in section.partition("\n")[0].split(", "):
                options[command] = set(re.findall(OPTION, cells))
    return options


LISTED = listed_options()


def test_it_has_a_section_for_each_command_and_no_other():
    assert set(LISTED) == set(_COMMANDS)


@pytest.mark.parametrize("command", sorted(set(_COMMANDS) - {"manage"}))
def test_it_lists_the_options_that_a_command_has_and_no_others(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])

    usage = capsys.readouterr().out.partition("\n\n")[0]
    assert LISTED[command] == set(re.findall(OPTION, usage))


def test_calls_on_every_page_use_only_those():
    calls = [
        call
        for page in PAGES
        for code in (*page.code_spans, *page.blocks("sh", "console", "yaml"))
        for call in re.findall(r"(?:^|: |\$ |bin/|web )slipway ([a-z][a-z-]*)(.*)", code, re.M)
    ]

    assert calls
    for command, arguments in calls:
        assert set(re.findall(OPTION, arguments)) <= LISTED[command], command + arguments
