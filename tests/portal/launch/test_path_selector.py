import re

import pytest

pytestmark = pytest.mark.slow


@pytest.fixture
def browse(publish, open_form, client, tmp_path):
    root = tmp_path / "project"
    (root / "runs").mkdir(parents=True)
    for name in ("a.txt", ".hidden"):
        (root / name).touch()

    def browse(options="", **place):
        attributes = f"  data: {{widget: path_selector, directory: {root}, {options}}}\n"
        publish({"form.yml": f"cluster: alpha\nform: [data, cores]\nattributes:\n{attributes}"})
        body = {"session_id": open_form().session_id, "field": "data", **place}
        return client.post("/apps/notebook/paths/", body)

    browse.root = root
    return browse


def names(answer):
    return re.findall(r'class="dropdown-item".*?</i> ([^<]*)', answer.text)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", ["runs", "a.txt"]),
        ("show_files: false", ["runs"]),
        ("show_hidden: true", ["runs", ".hidden", "a.txt"]),
        (r"file_pattern: '\.t'", ["runs", "a.txt"]),
        (r"file_pattern: '\.py$', show_hidden: true", ["runs", ".hidden"]),
    ],
)
def test_it_lists_the_fields_directory_as_its_options_say(browse, options, expected):
    assert names(browse(options)) == expected


def test_it_opens_where_the_value_is(browse):
    assert browse(value=f"{browse.root}/runs/new.txt").context["listing"].folder.endswith("/runs")


def test_favorites_are_offered_unless_switched_off(browse):
    assert 'data-open="/scratch"' in browse("favorites: [/scratch]").text
    assert "bi-star" not in browse("favorites: false").text


def test_a_folder_that_cannot_be_read_is_named(browse):
    assert "/no/such" in browse(folder="/no/such").context["listing"].problem


def test_only_a_path_selector_lists_folders(browse):
    assert browse(field="cores").status_code == 404


@pytest.mark.parametrize("pattern", ["*.py", "(?au)x", "(?V0V1)x", "(x{999}){999}", "(a|aa)+$"])
def test_a_pattern_that_is_wrong_or_slow_lists_all_files_and_says_so(browse, pattern):
    for number in range(300):
        (browse.root / f"{'a' * 60}-{number}").touch()
    answer = browse(f"file_pattern: '{pattern}'")
    assert len(names(answer)) == 302
    assert "is wrong or too slow" in answer.text
