import base64
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slipway.model.form import Field, Form
from slipway.plan import MASK, Plan
from slipway.plan.mask import Masking, mask
from tests.services.planning import app_of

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


def test_only_what_is_known_to_be_public_is_kept_of_a_command(engine):
    submit = (
        "<% turned = key.reverse -%>\n"
        "batch_connect: {before_script: login <%= turned %>}\n"
        "script:\n  accounting_id: <%= turned %>\n"
        "  native: [--comment=<%= turned %>, --mem=<%= 4 * 4 %>G, --exclusive]\n"
    )
    files = FILES | {"submit.yml.erb": submit}
    masking = Masking(engine.plan(files, {"key": "huntertwo"}), app_of(files).files)

    assert b"owtretnuh" not in masking.plan.dumps()
    assert {"--mem=16G", "--exclusive", "-t", "01:00:00"} <= set(masking.plan.command.argv)
    assert mask("bad account owtretnuh", masking.spellings) == f"bad account {MASK}"


@given(st.binary(max_size=5), st.text(min_size=8).filter(str.strip), st.binary(max_size=5))
def test_a_password_is_found_anywhere_inside_base64(before, password, after):
    form = Form("form.yml", fields=(Field("key", "password_field", value=password),))
    spellings = Masking(Plan("id", "/folder", "digest", form=form)).spellings
    encoded = base64.b64encode(before + password.encode() + after).decode()
    assert len(mask(encoded, spellings).replace(MASK, "")) <= 20
    assert MASK in mask(encoded, spellings)
