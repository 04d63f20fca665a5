import pytest
from hypothesis import given
from hypothesis import strategies as st

from slipway.model.diagnostics import Refused
from slipway.model.limits import Limits
from slipway.render.yaml.source_map import SourceMap
from slipway.render.yaml.yaml_files import read_document


def read(text):
    return read_document(SourceMap("submit.yml", text), Limits())[0].root


def refusal(text):
    with pytest.raises(Refused) as caught:
        read(text)
    return caught.value.diagnostic


def test_each_value_knows_its_line():
    root = read("# Zoë\n\nscript:\n  native:\n    - a\n\n    - b\n")
    assert [item.origin.line for item in root.get("script").get("native").items] == [5, 7]


def test_aliases_and_merge_keys_are_followed():
    root = read("base: &base {min: 1, max: 4}\ncores: {<<: *base, max: 8}\n")
    assert root.get("cores").plain() == {"min": 1, "max": 8}


@pytest.mark.parametrize("text", ["", "# only a comment", "---\n", "\n\n"])
def test_a_file_with_nothing_in_it_is_an_empty_mapping(text):
    assert read(text).plain() == {}


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("a:\n\t- b\n", 2, "tab"),
        ('a:\n  - "b"\n   - "c"\n  - "d"\n', 3, "by 3 spaces"),
        ('a:\n  - "b"\n - "c"\n', 3, "by 1 space"),
        ('a:\n   - "b"\n  - "c"\n  - "d"\n', 2, "by 3 spaces"),
        ('a: "open\nb: 1\n', 1, "Close the quote"),
        ("a: 1\n b: 2\n", 2, "indentation"),
        ("é: 1\nb: \x07\n", 2, "control character"),
        ("a: *all\n", 1, "quotes"),
        ("- a\n", 1, "key: value"),
    ],
)
def test_a_syntax_error_names_its_line_and_cause(text, line, words):
    found = refusal(text)
    assert found.line == line
    assert words in f"{found.message} {found.fix}"


def test_deep_nesting_is_refused():
    assert "SLIPWAY_LIMIT_YAML_DEPTH" in refusal("a: " + "[" * 100_000).fix


def test_depth_reached_through_aliases_is_refused():
    chain = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 100))
    assert "SLIPWAY_LIMIT_YAML_DEPTH" in refusal(chain).fix


def test_aliases_that_multiply_are_refused():
    laughs = "a0: &a0 [lol]\n" + "".join(
        f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
    )
    assert "SLIPWAY_LIMIT_YAML_ALIAS_BYTES" in refusal(laughs).fix


@given(st.text(alphabet=" \t\n-:#&*!|>[]{},\"'?a1<\\", max_size=40))
def test_any_text_is_read_or_refused_on_one_of_its_lines(text):
    try:
        assert isinstance(read(text).plain(), dict)
    except Refused as refused:
        assert 1 <= refused.diagnostic.line <= text.count("\n") + 1
