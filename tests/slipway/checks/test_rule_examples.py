import pytest

from slipway.checks.discovery import all_rules

RULES = [
    pytest.param(rule, id=f"{group}/{rule.name}")
    for group, rules in all_rules().items()
    for rule in rules
]


def diagnostics(engine, rule, files):
    if rule.values:
        return engine.plan(files, rule.values, rule.adapter).diagnostics
    return engine.check(files, rule.adapter).diagnostics


@pytest.mark.parametrize("rule", RULES)
def test_the_bad_example_is_reported_with_a_file_and_a_cure(engine, rule):
    found = [each for each in diagnostics(engine, rule, rule.bad) if each.rule == rule.name]

    assert found
    assert all(each.file in rule.bad and (each.fix or each.severity == "note") for each in found)


@pytest.mark.parametrize("rule", RULES)
def test_the_good_example_is_clean(engine, rule):
    found = diagnostics(engine, rule, {**rule.bad, **rule.good})
    assert [each for each in found if each.severity != "note" or each.rule == rule.name] == []
