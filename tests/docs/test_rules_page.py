"""Its examples are run by tests/slipway/checks/test_rule_examples.py."""

import re

from scripts import write_rules_page
from slipway.checks.discovery import all_rules
from tests.docs.manual import sources

ENGINE = "".join(path.read_text() for path in sources("slipway"))
OTHERS = {name for names in write_rules_page.OTHER_DIAGNOSTICS for name in names.split()}


def test_it_is_up_to_date():
    is_current = write_rules_page.PAGE.read_text(encoding="utf-8") == write_rules_page.page()
    assert is_current, "Run: .venv/bin/python scripts/write_rules_page.py"


def test_it_names_the_diagnostics_that_are_not_rules():
    made = re.findall(r'(?:Diagnostic\(|found_at\(\s*[^,]+,)\s*"([a-z-]+)",', ENGINE)
    rules = {rule.name for group in all_rules().values() for rule in group}

    assert made
    assert set(made) - rules - OTHERS == set()


def test_it_names_none_that_the_engine_lacks():
    assert [name for name in OTHERS if f'"{name}"' not in ENGINE] == []
