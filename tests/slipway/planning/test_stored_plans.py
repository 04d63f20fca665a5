import json

import pytest

from slipway.plan import MASK, Plan

FILES = {
    "form.yml": "attributes:\n  key: {widget: password_field}\nform: [key, bc_num_hours]\n",
    "submit.yml.erb": (
        "<% puts key -%>\nscript:\n  native: [--comment, <%= key.reverse.to_json %>]\n"
        "  job_environment: {KEY: <%= key.to_json %>}\n"
    ),
    "template/script.sh.erb": "#!/bin/bash\nlogin <%= context.key.shellescape %>\n",
    "template/before.sh": b"\xef\xbb\xbfport=1\r\n",
    "template/data/notes.txt": "as\r\nsaved\r\n",
}


def test_a_plan_comes_back_whole_from_storage(engine):
    plan = engine.plan(FILES, {"key": "hunter2"})
    assert Plan.loads(plan.dumps()) == plan


def test_the_session_folder_gets_oods_files_and_scripts_that_run(engine):
    plan = engine.plan(FILES, {"key": "hunter2"})
    staged = {file.path: file for file in plan.files}

    assert staged["script.sh"].mode & 0o100
    assert staged["before.sh"].content == b"port=1\n"
    assert staged["data/notes.txt"].source == "template/data/notes.txt"
    assert staged["job_script_content.sh"].content.decode() == plan.script
    assert json.loads(staged["job_script_options.json"].content)["wall_time"] == 3600
    assert json.loads(staged["user_defined_context.json"].content)["key"] == MASK


@pytest.mark.parametrize("password", ['hunter"2', "hunter$(2)"])
def test_a_masked_plan_holds_no_password_that_htcondor_escaped(engine, password):
    submit = "script:\n  job_environment:\n    KEY: {{ key }}\n"
    files = {"form.yml": FILES["form.yml"], "submit.yml.j2": submit}
    plan = engine.plan(files, {"key": password}, cluster="htcondor")

    assert "hunter" in plan.command.stdin
    assert b"hunter" not in plan.masked().dumps()


def test_a_masked_plan_holds_no_password_even_where_a_template_changed_it(engine):
    plan = engine.plan(FILES, {"key": "hunter'2"})
    stored = plan.masked().dumps()

    assert b"hunter" in plan.dumps()
    assert b"hunter" not in stored
    assert b"retnuh" not in stored
    assert Plan.loads(stored).request == plan.request
