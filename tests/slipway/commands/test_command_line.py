import json
import subprocess
import sys

import pytest

from portal.cli import main

pytestmark = pytest.mark.slow

FORM = "attributes:\n  gpu: {widget: check_box}\nform: [gpu]\n"
SUBMIT = "script:\n  native:\n    - --nice\n<%- if gpu == 1 -%>\n    - --gres=gpu:1\n<%- end -%>\n"


@pytest.fixture
def write_app(tmp_path):
    def write(name="app", submit=SUBMIT):
        folder = tmp_path / "apps" / name
        folder.mkdir(parents=True)
        (folder / "form.yml").write_text(FORM)
        (folder / "submit.yml.erb").write_text(submit)
        return str(folder)

    return write


def test_preview_shows_values_command_and_the_mistake_under_its_line(write_app, capsys):
    assert main(["preview", write_app(), "--set", "gpu=1"]) == 0

    shown = capsys.readouterr().out
    assert 'gpu      "1"  String' in shown
    assert "--nice" in shown
    assert "4 | <%- if gpu == 1 -%>\n    |        ^^^^^^^^" in shown


def test_preview_takes_values_from_json_and_exits_1_on_an_error(write_app, tmp_path, capsys):
    (tmp_path / "values.json").write_text('{"gpu": "maybe"}', encoding="utf-8-sig")
    assert main(["preview", write_app(), "--values", str(tmp_path / "values.json"), "--json"]) == 1

    answer = json.loads(capsys.readouterr().out)
    assert (answer["scheduler"], answer["native"]) == ("slurm", ["--nice"])


@pytest.mark.parametrize(
    "words", [["--set", "gpu"], ["--cluster", "nowhere"], ["--clusters", "/none"]]
)
def test_a_wrong_call_exits_2_and_names_the_word(write_app, capsys, words):
    with pytest.raises(SystemExit, match="2"):
        main(["preview", write_app(), *words])
    assert words[1] in capsys.readouterr().err


def test_preview_and_check_start_without_django_or_celery(write_app):
    code = (
        "import sys; from portal.cli import main\n"
        "for name in ('preview', 'check'): main([name, sys.argv[1]])\n"
        "sys.exit(len({'django', 'celery'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code, write_app()]).returncode == 0


def test_check_reports_how_ready_each_app_of_a_folder_is(write_app, tmp_path, capsys):
    sound = SUBMIT.replace("== 1", '== "1"')
    write_app("a", sound)
    write_app("b", sound + "<%= File.read('/etc/ood/partial.erb') %>")
    write_app("c", sound + "batch_connect: {template: wayvnc}")
    assert main(["check", str(tmp_path / "apps"), "--json"]) == 1

    assert [
        (app["status"], app["grants"]) for app in json.loads(capsys.readouterr().out)["apps"]
    ] == [
        ("ready", []),
        ("needs-grant", ["SLIPWAY_READ_ONLY_PATHS"]),
        ("not-supported", []),
    ]


def test_check_prints_github_annotations(write_app, capsys):
    app = write_app()
    main(["check", app, "--github"])
    assert capsys.readouterr().out.startswith(
        f"::warning file={app}/submit.yml.erb,line=4,col=8,endColumn=15,title="
    )


def test_a_difference_is_no_error(write_app, capsys):
    new = write_app("new", SUBMIT.replace("== 1", '== "1"'))
    assert main(["diff", write_app("old"), new]) == 0
    assert "with gpu ticked: adds --gres=gpu:1" in capsys.readouterr().out


def test_live_asks_the_real_scheduler(write_app, slurm, capsys):
    app = write_app(submit="script:\n  queue_name: debug\n  wall_time: 14400\n")
    assert main(["preview", app, "--clusters", str(slurm.clusters), "--live"]) == 1

    shown = capsys.readouterr().out
    assert "debug allows 1 hour" in shown
    assert "scheduler-refuses" in shown
