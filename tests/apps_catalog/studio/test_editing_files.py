import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from slipway.checks.examples import read_examples
from slipway.model.limits import Limits

pytestmark = pytest.mark.slow


def test_a_file_is_added_renamed_made_executable_and_deleted(editor):
    assert editor.do("add_file", path="a.sh")["file"]["path"] == "a.sh"
    editor.do("rename_file", path="a.sh", name="template/before.sh")
    editor.do("set_executable", path="template/before.sh", value="on")
    assert editor.app.files["template/before.sh"].mode == 0o755
    editor.do("delete_file", path="template/before.sh")
    assert not {"a.sh", "template/before.sh"} & set(editor.app.files)


def test_an_upload_that_is_no_text_is_kept_but_not_opened(editor):
    image = SimpleUploadedFile("icon.png", b"\x89PNG\0")
    assert "not text" in editor.do("upload", upload=image)["file"]["why"]
    assert editor.app.files["icon.png"].content == b"\x89PNG\0"


def test_a_path_that_leaves_the_app_is_refused(editor):
    assert "leaves its folder" in editor.post("add_file", path="../other").text


def test_an_old_tab_may_save_a_file_unless_that_very_file_has_changed(editor):
    form, manifest = (editor.app.files[path].digest for path in ("form.yml", "manifest.yml"))
    editor.write("form.yml", "form: [theirs]\n")
    editor.do("save_text", revision=0, path="manifest.yml", base=manifest, text="name: Mine\n")
    late = editor.post("save_text", revision=0, path="form.yml", base=form, text="form: [mine]\n")
    assert late.status_code == editor.post("add_field", revision=0, offer="gpu").status_code == 409
    assert editor.text() == "form: [theirs]\n"


def test_a_run_of_keystrokes_is_one_step_of_undo(editor):
    editor.do("set_attribute", field="cores", key="max", value="8")
    before = editor.text()
    editor.do("set_attribute", field="cores", key="label", value="C")
    for label in ("CP", "CPU"):
        editor.do("set_attribute", field="cores", key="label", value=label, continues=1)
    editor.do("undo")
    assert editor.text() == before
    editor.do("redo")
    assert editor.text() == f"{before}    label: CPU\n"


@pytest.mark.parametrize(
    ("line", "column", "old", "new", "cured"),
    [
        ("  - a  -b", 0, "  -", "    -", "    - a  -b"),
        ("    - a", 0, "  -", "    -", None),
        ("--gres-flags --gres", 13, "--gres", "--gpus", "--gres-flags --gpus"),
        ("mended since", 0, "old", "new", None),
    ],
)
def test_a_cure_changes_its_own_place_on_its_own_line(editor, line, column, old, new, cured):
    editor.write("notes", f"{line}\n{line}\n")
    response = editor.post("cure", path="notes", line=2, column=column, old=old, new=new)
    assert response.status_code == (200 if cured else 422)
    assert editor.text("notes") == f"{line}\n{cured or line}\n"


def test_an_example_keeps_its_arguments_and_saving_it_again_replaces_it(editor):
    editor.do("connect", field="cores", sets="cores")
    for name, cores in (("Big", "4"), ("Small", "1"), ("Big", "8")):
        editor.do("save_example", name=name, values=json.dumps({"cores": cores}))
    saved = [each.plain() for each in read_examples(editor.app, Limits())]
    assert [each["name"] for each in saved] == ["Big", "Small"]
    assert "--cpus-per-task 8" in saved[0]["arguments"]
    for name in ("Small", "Big"):
        editor.do("delete_example", name=name)
    assert "examples.yml" not in editor.app.files


def test_files_that_were_uploaded_together_are_undone_together(editor, files):
    uploads = [SimpleUploadedFile(name, b"true") for name in ("before.sh", "script.sh")]
    assert (
        "Replaced template/script.sh"
        in editor.do("upload", upload=uploads, folder="template")["note"]
    )
    editor.do("undo")
    assert editor.app.files == files
