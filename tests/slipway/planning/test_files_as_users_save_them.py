"""What the job gets of an app's files, however they were saved."""

import codecs
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slipway.app_folder import read_app
from slipway.model.limits import Limits
from slipway.model.session_files import JOB_SCRIPT
from slipway.planning.submit.scripts import as_runnable, names_read_by
from slipway.runners.this_user import ThisUser
from tests.services.folders import write_files
from tests.services.planning import only

PYTHON = "#!/usr/bin/env python3\nprint('a')\n"
SHELL = "#!/bin/bash\necho a\n"
APPLE_DOUBLE = b"\0\5\x16\7\0\2\0\0Mac OS X        \xb0\xff"


def staged(engine, files):
    plan = engine.plan(files)
    assert plan.launchable, plan.diagnostics
    return {file.path: file for file in plan.files}


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("template/script.sh", "echo a\n"),
        ("template/script.sh.erb", SHELL),
        ("template/bin/helper", PYTHON),
        ("template/plot.R", "print(1)\n"),
        ("template/site.env", "A=1\n"),
        ("form.yml", "form: []\n"),
    ],
)
def test_a_script_in_utf_16_is_refused_with_its_cause(engine, path, text, encoding):
    files = {"template/before.sh": ". ./site.env\n", path: text.encode(encoding)}
    assert not engine.plan(files).launchable
    found = only(engine.check(files).diagnostics, "not-utf-8")
    assert (found.file, found.fix) == (path, "Save it as UTF-8.") and "UTF-16" in found.message


@pytest.mark.parametrize("text", [PYTHON, SHELL, "#!/usr/bin/env zsh\necho a\n"])
@pytest.mark.parametrize("start", [b"", codecs.BOM_UTF8])
@pytest.mark.parametrize("newline", ["\r\n", "\r", "\n"])
@pytest.mark.parametrize("ending", ["", ".erb"])
def test_a_helper_is_staged_clean_and_executable(engine, text, start, newline, ending):
    saved = start + text.replace("\n", newline).encode()
    helper = staged(engine, {f"template/helper{ending}": saved})["helper"]
    assert (helper.content or saved, helper.mode) == (text.encode(), 0o744)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("table.csv", codecs.BOM_UTF8 + b"a,b\r\n1,2\r\n"),
        ("table.txt", "a\tb\r\n".encode("utf-16")),
        ("genes.gtf", b"#!genome-build GRCh38\r\n1\tensembl\r\n"),
        ("script.sh.orig", SHELL.encode("utf-16")),
    ],
)
def test_data_reaches_the_job_unchanged(engine, name, content):
    files = {f"template/{name}": content, "template/script.sh": f"cp -r /in .\ncat {name}\n"}
    file = staged(engine, files)[name]
    assert (file.source, file.mode) == (f"template/{name}", 0o644)


@pytest.mark.parametrize("path", ["form.js", "view.html.erb"])
def test_a_page_in_utf_16_is_found_by_the_check(engine, path):
    assert only(engine.check({path: "text".encode("utf-16")}).diagnostics, "not-utf-8").file == path


def test_a_job_runs_helpers_that_were_saved_on_windows(engine, tmp_path):
    saved = {
        "script.sh.erb": "#!/bin/bash\n. site.env\n./helper.py && ./plain.sh && ./compiled\n",
        "site.env": "export A=1\n",
        "helper.py": PYTHON,
        "plain.sh": 'echo "[$A]"\n',
    }
    files = {
        f"template/{name}": text.replace("\n", "\r\n").encode("utf-8-sig")
        for name, text in saved.items()
    } | {"template/compiled": Path("/bin/true").read_bytes()}
    plan = engine.at(sessions_root=str(tmp_path)).plan(files)
    ThisUser().stage(
        plan.folder,
        [
            replace(each, content=files[each.source], source=None) if each.source else each
            for each in plan.files
        ],
    )
    job = subprocess.run([f"{plan.folder}/{JOB_SCRIPT}"], capture_output=True, timeout=90)
    assert job.returncode == 0 and b"a\n[1]\n" in job.stdout


def test_an_archive_at_the_end_of_a_script_is_left_alone():
    assert as_runnable("tool", b"#!/bin/python\r\nPK\0\r\n") == b"#!/bin/python\nPK\0\r\n"


def test_blank_lines_before_a_shebang_are_dropped():
    assert as_runnable("helper.py", b"\r\n\r\n" + PYTHON.encode()) == PYTHON.encode()


@given(st.binary().filter(lambda content: b"#!" not in content))
def test_a_file_without_a_shebang_is_data(content):
    assert as_runnable("data", content) == content


@pytest.mark.parametrize(
    "line",
    [
        b"source site.env",
        b'. "$(dirname "$0")/site.env" # the modules',
        b"if true; then bash -l '<%= session.staged_root %>/site.env' now; fi",
        b"[ -e site.env ] && . {{ staged_root }}/site.env\r",
    ],
)
def test_a_file_that_the_shell_reads_is_known_by_its_name(line):
    assert names_read_by([line]) == {"site.env"}


def test_a_sourced_file_loses_its_carriage_returns(engine):
    files = {"template/script.sh": "source site.env\n", "template/site.env": "A=1\r\n"}
    assert staged(engine, files)["site.env"].content == b"A=1\n"


def test_the_main_script_runs_in_any_letter_case(engine):
    assert staged(engine, {"template/Script.sh": SHELL})["script.sh"].link == "Script.sh"


def test_what_macos_and_windows_leave_is_neither_read_nor_staged(engine, tmp_path):
    litter = ["._script.sh.erb", "._before.sh", ".DS_Store", "Thumbs.db", "Icon\r", "__MACOSX/a"]
    own = {"form.yml": "", "template/script.sh.erb": SHELL}
    files = own | {f"template/{name}": APPLE_DOUBLE for name in litter}

    assert read_app(write_files(tmp_path, files), Limits()).files.keys() == own.keys()
    assert staged(engine, files).keys() == staged(engine, own).keys()
    assert engine.check(files).diagnostics == []
