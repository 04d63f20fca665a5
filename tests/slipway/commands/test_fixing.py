"""`slipway check --fix` applies what is certain, and changes no job that works."""

import json
import os
import resource
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from portal.cli import main
from slipway.commands import fix
from slipway.model.app import App, AppFile
from slipway.model.diagnostics import Diagnostic, Refused, Replacement
from slipway.model.ranges import cured, located
from tests.services.folders import write_files

pytestmark = pytest.mark.slow

FORM = (
    "form: [gpu, cores]\nattributes:\n  gpu: {widget: check_box, display: true}\n"
    "  cores: {widget: number_field, value: 2, min: 1, required: true, display: true}\n"
)
BROKEN = """\ufeffscript:  # é
  priority: <%= cores - 1 %>
  native:
    - --nodes=1
     - "--mem 4G"
    - --exclusive
""".replace("\n", "\r\n")
MENDED = BROKEN.replace("cores -", "cores.to_i -").replace('     - "--mem 4G"', '    - "--mem=4G"')
NEVER_TRUE = "script:\n  qos: low\n<%- if gpu == 1 -%>\n  gpus_per_node: 1\n<%- end -%>\n"


@pytest.fixture
def check(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def check(files, *options):
        write_files(tmp_path / "app", {"form.yml": FORM} | files if files else {})
        main(["check", "app", "--json", *options])
        return json.loads(capsys.readouterr().out)["apps"][0]

    return check


def submit(tmp_path):
    return (tmp_path / "app/submit.yml.erb").read_bytes().decode()


def test_one_cure_uncovers_the_next_and_no_other_byte_changes(check, tmp_path):
    answer = check({"submit.yml.erb": BROKEN}, "--fix")
    assert submit(tmp_path) == MENDED
    assert (len(answer["cures"]), answer["diagnostics"]) == (3, [])
    assert check(None, "--fix")["cures"] == []


def test_diff_changes_nothing_and_gives_a_patch_that_applies(check, tmp_path, capsys):
    write_files(tmp_path / "app", {"form.yml": FORM, "submit.yml.erb": BROKEN})
    assert main(["check", "app", "--diff"]) == 1
    assert submit(tmp_path) == BROKEN
    subprocess.run(["git", "apply"], input=capsys.readouterr().out.encode(), check=True)
    assert submit(tmp_path) == MENDED


def test_a_cure_that_changes_a_working_job_has_to_be_asked_for(check, tmp_path):
    [left] = check({"submit.yml.erb": NEVER_TRUE}, "--fix")["cures_left"]
    assert "With gpu ticked: adds --gpus-per-node 1" in left["why"]
    assert submit(tmp_path) == NEVER_TRUE
    check(None, "--fix", "--change-jobs")
    assert "gpu.to_i == 1" in submit(tmp_path)


@pytest.mark.parametrize(
    "files",
    [
        {"submit.yml.erb": NEVER_TRUE.replace("if ", "if ENV['USER'] == 'other' && ")},
        {"submit.yml.erb": "script:\n  wall_tme: 60\n"},
        {"submit.yml.erb": "script:\n  job_nmae: <%= ENV['PROJECT'] %>\n"},
        {"submit.yml.erb": "script:\n  nativ:\n<% if ENV['FAST'] %>\n  - --exclusive\n<% end %>\n"},
        {"submit.yml.erb": "script:\n  wall_tme: soon\n  cores: 0\n"},
        {"form.yml": "form: [a]\nattributes:\n  a: {value: b, display: true, patern: '[^@]*'}\n"},
        {"submit.yml.erb": BROKEN, "form.yml": f"cluster: elsewhere\n{FORM}"},
        {"submit.yml.j2": "script:\n  priority: {{ n_cores }}\n"},
        {
            "../blocks/b/submit.yml.erb": BROKEN,
            "../blocks/b/form.yml": FORM,
            "form.yml": "form: [block: b]",
        },
    ],
    ids=[
        *("for other users", "a key that would count", "a key whose value is code"),
        *("a key with code under it", "one more error", "a limit that the samples pass"),
        *("without its cluster", "a guess", "shared"),
    ],
)
def test_what_is_not_known_to_be_safe_stays(check, files):
    answer = check(files, "--fix")
    assert any(each["edit"] for each in answer["diagnostics"])
    assert not answer["cures"]


def test_a_slip_of_a_key_is_certain(check, tmp_path):
    check({"submit.yml.j2": "script:\n  cores: {{ coers }}\n"}, "--fix")
    assert "cores: {{ cores }}" in (tmp_path / "app/submit.yml.j2").read_text()


def test_a_slip_in_a_card_or_beside_code_changes_no_job(check):
    form = FORM.replace("form: [gpu, cores]", "titel: Mine\nform: [gpu, cores] # <%= 1 %>")
    answer = check({"form.yml.erb": form, "info.md.erb": "<%= job_di %>"}, "--fix")
    assert {each["edit"] for each in answer["cures"]} == {"title", "job_id"}


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_file_that_another_app_links_to_stays(check, tmp_path, link):
    write_files(tmp_path, {"app/submit.yml.erb": BROKEN, "other/form.yml": FORM})
    link(tmp_path / "app/submit.yml.erb", tmp_path / "other/submit.yml.erb")
    [left] = check({"form.yml": FORM}, "--fix")["cures_left"]
    assert "share this file" in left["why"]
    assert submit(tmp_path) == BROKEN


def test_a_patch_has_a_block_of_two_apps_once(check, tmp_path, capsys):
    block = {"blocks/b/submit.yml.erb": BROKEN, "blocks/b/form.yml": FORM}
    write_files(tmp_path, block | dict.fromkeys(["a/form.yml", "b/form.yml"], "form: [block: b]"))
    main(["check", ".", "--diff", "--change-jobs"])
    subprocess.run(["git", "apply"], input=capsys.readouterr().out.encode(), check=True)
    assert (tmp_path / "blocks/b/submit.yml.erb").read_bytes().decode() == MENDED


def test_diff_says_why_it_fails(check, tmp_path, capsys):
    write_files(tmp_path, {"app/form.yml": "form: [\n"})
    assert main(["check", "app", "--diff"]) == 1
    said = capsys.readouterr()
    assert (said.out, "app/form.yml:1 (yaml-syntax)" in said.err) == ("", True)


def test_a_read_only_file_keeps_every_file_as_it_is(check, tmp_path):
    files = {"form.yml": f"titel: Mine\n{FORM}", "submit.yml.erb": BROKEN}
    (write_files(tmp_path / "app", files) / "submit.yml.erb").chmod(0o444)
    [found] = check(None, "--fix")["diagnostics"]
    assert "submit.yml.erb: it is read-only" in found["message"]
    assert {name: (tmp_path / "app" / name).read_bytes().decode() for name in files} == files


def test_a_write_that_runs_out_of_room_damages_no_file(tmp_path):
    def app(texts):
        files = {name: AppFile(text.encode()) for name, text in texts.items()}
        return App("app", files, root=str(tmp_path))

    old, new = {"a": "one", "b": "two"}, {"a": "1", "b": "two and more"}
    write_files(tmp_path, old)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (5, limits[1]))
    try:
        with pytest.raises(Refused, match="because of b"):
            fix._write(app(old), app(new), {tmp_path / name: name for name in old})
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert {name: (tmp_path / name).read_text() for name in old} == old


def test_a_random_value_in_a_script_is_not_blamed_on_the_cure(check):
    script = {"template/before.sh.erb": "export token=<%= SecureRandom.uuid %>\n"}
    [left] = check(script | {"form.yml": f"titel: Mine\n{FORM}"}, "--fix")["cures_left"]
    assert "differs at each launch" in left["why"]


@given(st.text("ab é😀<%{}>\t", max_size=12), st.sampled_from(["\n", "\r\n", "\r"]), st.booleans())
def test_an_edit_replaces_just_its_range(line, newline, has_mark):
    def saved(text):
        return AppFile(f"{chr(0xFEFF) * has_mark}{text}{newline}ab{newline}".encode())

    found = Diagnostic("rule", "error", "", None, "f", 1, replacement=Replacement("ab", "X"))
    found = located(found, App("app", {"f": saved(line)}))
    if found.replacement:
        start, end = found.columns
        assert line[start:end] == "ab"
        assert cured(saved(line), 1, start, "ab", "X") == saved(f"{line[:start]}X{line[end:]}")
    else:
        assert line.count("ab") != 1
