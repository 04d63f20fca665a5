import json
import re
from html import unescape

import pytest

from tests.portal.launch.conftest import OpenForm
from tests.portal.usage.conftest import GB

pytestmark = pytest.mark.slow


class Advice:
    def __init__(self, client, **values):
        self.form = OpenForm(client, "/apps/solver/?defaults=1")
        self.form.values |= values
        answer = client.post("/apps/solver/right-size/", self.form.body())
        assert answer.status_code == 200
        self.text, found = answer.text, re.search(r'data-moves="([^"]*)"', answer.text)
        self.moves = {move[0]: move[1] for move in json.loads(unescape(found[1]))} if found else {}


def app_with(attributes, script, cluster="alpha"):
    form = {"cluster": cluster, "form": list(attributes), "attributes": attributes}
    return {"form.yml": json.dumps(form), "submit.yml.j2": f"script: {script}"}


def number(value, **more):
    return {"widget": "number_field", "value": value, "min": 1, **more}


def test_the_form_names_the_peaks_of_the_last_five_runs_and_changes_nothing(runs, client):
    assert "peaked" not in Advice(client).form.html
    for memory in (20, 3, 6, 2, 1, 4):
        runs.finished(memory=memory)
    advice = Advice(client)
    assert "Your last 5 runs peaked at 6 GB and 1 core." in advice.form.html
    assert (advice.form.plan.request.cores, advice.form.plan.request.memory_mb) == (8, 32 * 1024)
    assert "Ask for 8 GB and 2 cores" in advice.text
    assert advice.moves == {"cores": "2", "memory": "8"}


def test_values_that_fit_get_no_button(runs, client):
    runs.finished()
    advice = Advice(client, cores="2", memory="9")
    assert (advice.moves, "These values suit" in advice.text) == ({}, True)


def test_other_users_runs_do_not_count(runs, client, make_user):
    runs.finished({"user": make_user("other")})
    assert "peaked" not in Advice(client).form.html


@pytest.mark.parametrize(
    ("attributes", "script", "cluster", "moves"),
    [
        ({"a": number(64000)}, "{native: ['--mem={{ a }}']}", "alpha", {"a": "8192"}),
        ({"a": {"value": "64G"}}, "{native: ['--mem={{ a }}']}", "alpha", {"a": "8G"}),
        ({"a": number(60, min=10, step=5)}, "{native: ['--mem={{ a }}G']}", "alpha", {"a": "10"}),
        (
            {"a": number(16), "b": number(8)},
            "{native: ['-c', '{{ a }}', '--mem-per-cpu={{ b }}G']}",
            "alpha",
            {"a": "2", "b": "4"},
        ),
        (
            {"a": number(16)},
            "{native: ['-c', '{{ a }}', '--mem-per-cpu=2G']}",
            "alpha",
            {"a": "4"},
        ),
        ({"a": number(1)}, "{native: ['-c', '{{ a }}', '--mem-per-cpu=2G']}", "alpha", {"a": "4"}),
        # Its memory comes with its cores, in an amount that is not known.
        ({"a": number(16)}, "{native: ['-c', '{{ a }}']}", "alpha", {"a": "8"}),
        (
            {"a": {"widget": "select", "options": ["64", "4", "12", "32"]}},
            "{native: ['--mem={{ a }}G']}",
            "alpha",
            {"a": "12"},
        ),
        (
            {"a": {"widget": "select", "options": ["64", "12"]}},
            "{native: ['--mem={{ a }}G', '-p', 'queue{{ a }}']}",
            "alpha",
            {},
        ),
        (
            {"a": number(16), "b": number(64)},
            "{resources: {cores: {{ a }}, memory: '{{ b }}G'}}",
            "pool",
            {"a": "2", "b": "8"},
        ),
    ],
)
def test_the_fields_are_found_in_any_unit(runs, client, attributes, script, cluster, moves):
    runs.finished()
    runs.publish(app_with(attributes, script, cluster))
    assert Advice(client).moves == moves


@pytest.mark.parametrize(
    ("latest", "words"),
    [
        ({"seconds": 60}, "too short to tell"),
        ({"end": {"state": "failed"}}, "may have needed more"),
        ({"end": {"hosts": ["n1", "n2"]}}, "only the first was measured"),
        ({"points": []}, "was not measured"),
        ({"at": 1}, "less than half of its time"),
    ],
)
def test_a_run_that_cannot_tell_shrinks_nothing(runs, client, latest, words):
    runs.finished()
    runs.finished(**latest)
    advice = Advice(client)
    assert words in advice.form.html
    assert (advice.moves, "suit" in advice.text) == ({}, False)


@pytest.mark.parametrize(
    "death",
    [
        {"end": {"state": "failed", "ending": "memory"}},
        {"end": {"state": "failed", "ending": "memory"}, "points": []},
        {"end": {"state": "failed"}, "peak_memory": 31 * GB},
        {"memory_kills": 1},
    ],
)
def test_after_running_out_of_memory_it_only_grows(runs, client, death):
    runs.finished(**death)
    runs.finished()
    assert "ran out of memory" in Advice(client).form.html
    assert Advice(client).moves == {"memory": "48"}
    assert Advice(client, memory="200").moves == {}
