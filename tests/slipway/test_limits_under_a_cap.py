"""Input far past each default limit, given to a `slipway preview` with little memory and time.

The cap is on processor time, which a busy machine does not stretch as it does the clock.
"""

import json
import os
import subprocess

import pytest

from slipway.model.limits import MB
from tests.services.folders import write_files
from tests.services.portal import SLIPWAY

pytestmark = pytest.mark.slow

CAP = ("prlimit", f"--data={700 * MB}", "--cpu=8")  # for each process, its start included
NOTE = "form: [note]\n"


def aliases(levels):
    lines = (f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, levels))
    return "a0: &a0 [text]\n" + "\n".join(lines)


def names(count):
    return f"[{','.join(f'n{number}' for number in range(count))}]"


def refusals(folder, files, values=None):
    has_form = any(name.startswith("form.") for name in files)
    write_files(folder / "app", files if has_form else {"form.yml": NOTE, **files})
    (folder / "values.json").write_text(json.dumps(values or {}))
    options = ("--cluster", "slurm", "--json", "--values", folder / "values.json")
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    ended = subprocess.run(
        [*CAP, *SLIPWAY, "preview", folder / "app", *options],
        capture_output=True,
        text=True,
        env=environment,
    )
    assert (ended.returncode, ended.stderr) == (1, "")
    found = json.loads(ended.stdout)["diagnostics"]
    return " ".join(f"{x['message']} {x['fix']}" for x in found if x["rule"] == "limit")


CASES = {
    "a template that never ends": ("RENDER_SECONDS", "submit.yml.erb", "<% loop {} %>"),
    "memory in Ruby": ("RENDER_MEMORY_BYTES", "submit.yml.erb", "<% 'x' * 2**33 %>"),
    "memory in Jinja": ("RENDER_MEMORY_BYTES", "submit.yml.j2", "{{ ('x' ~ note) * 2**33 }}"),
    "output of Ruby": ("RENDER_OUTPUT_BYTES", "submit.yml.erb", "<% loop do %>text<% end %>"),
    "output of Jinja": (
        "RENDER_OUTPUT_BYTES",
        "submit.yml.j2",
        "{% for a in range(9999) %}{% for b in range(9999) %}text{% endfor %}{% endfor %}",
    ),
    "a large template": ("TEMPLATE_BYTES", "submit.yml.erb", "<%= 1 %>" * 2 * MB),
    "a large plain form": ("TEMPLATE_BYTES", "form.yml", "- a\n" * 4 * MB),
    "fields": ("FORM_FIELDS", "form.yml", f"form: {names(20_000)}"),
    "options": (
        "FIELD_OPTIONS",
        "form.yml",
        f"{NOTE}attributes: {{note: {{widget: select, options: {names(50_000)}}}}}",
    ),
    "nested lists": ("YAML_DEPTH", "form.yml", "form: " + "[" * 400_000 + "]" * 400_000),
    "nested blocks": ("YAML_DEPTH", "submit.yml", "- " * 400_000 + "a"),
    "aliases": ("YAML_ALIAS_BYTES", "form.yml", aliases(30)),
    "aliases in a submit file": ("YAML_ALIAS_BYTES", "submit.yml", aliases(30)),
}


@pytest.mark.parametrize(("setting", "path", "text"), CASES.values(), ids=CASES)
def test_a_file_past_a_limit_is_refused(tmp_path, setting, path, text):
    assert f"SLIPWAY_LIMIT_{setting}" in refusals(tmp_path, {path: text})


def test_a_huge_app_is_refused_unread(tmp_path):
    write_files(tmp_path / "app", {"data": ""})
    os.truncate(tmp_path / "app" / "data", 8000 * MB)
    assert "SLIPWAY_LIMIT_APP_BYTES" in refusals(tmp_path, {})


def test_an_app_of_too_many_files_is_refused(tmp_path):
    files = {f"template/{number}": "" for number in range(5000)}
    assert "SLIPWAY_LIMIT_APP_FILES" in refusals(tmp_path, files)


def test_a_huge_value_is_refused(tmp_path):
    assert "SLIPWAY_LIMIT_VALUE_BYTES" in refusals(tmp_path, {}, {"note": "x" * 15 * MB})
