"""Random builder edits to commented files change what they should, and nothing else."""

import re

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from apps_catalog.builder.form_text import FormText
from apps_catalog.versions.field_rows import plain_option

KEYS = ["label", "help", "value", "min"]
TRICKY = ["no", "010", "1:30", "1,000", "=", "a: b", "# x", "- a", "~", "", "two\nlines\n", "é😀"]
VALUES = st.one_of(st.sampled_from(TRICKY), st.text(max_size=8), st.integers(-5, 99), st.booleans())
LISTS = [
    "form:\n  # c1\n  - a  # c2\n\n  - b\n  - c\n",
    "form: # c1\n- a\n# c2 é\n- [b, c]\n",
    "form: [a, b, c]  # c1\n",
    "form: [\n  a,\n  # c1\n  'b',\n  c\n]\n",
    "form:\n    - - a\n      - b\n    # c1\n    - c\n",
]
DEFINITIONS = [
    "  NAME:\n    label: One   # on the line\n    unknown: [1, {x: y}]\n",
    "  NAME:\n      help: |\n        Some\n        help\n\n      min: 1\n",
    '  NAME: {label: "One", min: 1, value: }  # on the line\n',
    "  NAME:\n    <<: *shared\n    value: >-\n      folded\n      text\n",
    "  NAME: *shared\n",
    "  NAME:\n    options:\n    - x\n    - - Why\n      - y\n    label:\n",
    "  NAME:\n    options: [[Ex, x, data-hide-z: true], y]\n",
    "",
]


@st.composite
def forms(draw):
    text = "---\n# c0 😀\nshared: &shared {label: Shared, min: 2}\n" + draw(st.sampled_from(LISTS))
    blocks = {name: draw(st.sampled_from(DEFINITIONS)).replace("NAME", name) for name in "abc"}
    text += "attributes:\n  z: 1\n" + "".join(f"  # c{n}\n{block}" for n, block in blocks.items())
    text += draw(st.sampled_from(["", "# c9\nlast: 1\n", "last: 1"]))
    newline = draw(st.sampled_from(["\n", "\r\n"]))
    return text.replace("\n", newline), {n: b.replace("\n", newline) for n, b in blocks.items()}


def definitions(form):
    found = {name: dict(form.get(form.attributes_path(name), {})) for name in form.names()}
    for name, said in found.items():
        said["options"] = [plain_option(option)[:2] for option in form.options(name)] or None
    return {n: {k: v for k, v in said.items() if v is not None} for n, said in found.items()}


def edit(draw, form, expected, fresh):
    """Makes one edit to the text and to the plain model of it, and gives the field's name."""
    name, order = draw(st.sampled_from(list(expected))), list(expected)
    other = draw(st.sampled_from([None, *(each for each in order if each != name)]))
    match draw(
        st.sampled_from(["set", "set", "clear", "options", "add", "remove", "move", "name"])
    ):
        case "set":
            key, value = draw(st.sampled_from(KEYS)), draw(VALUES)
            form.set_attribute(name, key, value)
            expected[name][key] = value
        case "clear":
            form.set_attribute(name, key := draw(st.sampled_from(KEYS)), None)
            expected[name].pop(key, None)
        case "options":
            words = st.sampled_from(["x", "y", "Why", "Ex", *TRICKY])
            options = draw(
                st.lists(st.lists(words, min_size=2, max_size=2), min_size=1, max_size=4)
            )
            form.set_options(name, options)
            expected[name]["options"] = options
        case "add":
            expected[name := fresh] = {"label": draw(VALUES)}
            form.add_field(name, expected[name], before=other)
            order.insert(order.index(other) if other else len(order), name)
        case "remove" if other:
            form.remove_field(name)
            order.remove(name)
        case "move":
            form.move_field(name, before=other)
            order.remove(name)
            order.insert(order.index(other) if other else len(order), name)
        case "name":
            form.rename_field(name, fresh)
            expected[fresh] = expected[name]
            order[order.index(name)] = fresh
    return name, {each: expected[each] for each in order}


@pytest.mark.slow
@settings(max_examples=300)
@given(forms(), st.data())
def test_nothing_else_changes(start, data):
    text, untouched = start
    form = FormText(text, "form.yml")
    expected = definitions(form)
    for number in range(data.draw(st.integers(1, 6))):
        name, expected = edit(data.draw, form, expected, f"new{number}")
        untouched.pop(name, None)
        assert list(definitions(form).items()) == list(expected.items())

    assert all(block in form.text for block in untouched.values())
    assert all(comment in form.text for comment in re.findall(r"(?m)^ *(# c.*?)\r?$", text))
    assert form.text.startswith(text[: text.index("form:")])
    assert ("last: 1" in form.text) == ("last: 1" in text)
    assert form.text.count("\r\n") == (form.text.count("\n") if "\r" in text else 0)
    assert yaml.safe_load(form.text) == form.get(())
