import pytest
from django.template import Context, Template

from apps_catalog.text.markup import inline_markdown, markdown, sanitized


@pytest.mark.parametrize(
    "text",
    [
        "<script>attack()</script>",
        "<img src=x onerror=attack()>",
        '<a href="javascript:attack()">x</a>',
        '<p style="color: attack">x</p>',
        '<div hx-post="/attack" data-hx-get="/attack" id="attack">x</div>',
        '<form action="/attack"><button>x</button></form>',
    ],
)
def test_nothing_that_acts_survives(text):
    assert "attack" not in markdown(text)


def test_classes_that_colour_are_kept_and_those_that_position_are_not():
    assert markdown('<div class="alert fixed-top">x</div>') == '<div class="alert">x</div>'


def test_inline_markdown_has_no_paragraph():
    assert inline_markdown("a `b`") == "a <code>b</code>"


def test_the_filter_is_not_escaped_again():
    page = Template("{% load markup %}{{ text|markdown }}").render(Context({"text": "*a* & b"}))
    assert page == "<p><em>a</em> &amp; b</p>\n"


def test_long_texts_do_not_pile_up_in_memory():
    def html_of(number):
        return markdown(f"<div>{number} {'a' * 500_000}</div>")

    first = html_of(0)
    assert html_of(0) is first
    for number in range(1, 10):
        html_of(number)
    assert html_of(0) is not first


def test_a_megabyte_is_cut_at_the_limit_and_says_so():
    html = markdown("<div>" + "word " * 200_000)
    assert len(html) < 70_000
    assert "SLIPWAY_LIMIT_MARKDOWN_BYTES" in html


COSTLY = {
    "brackets": "![" * 32_000,
    "table": "|a" * 250 + "\n" + "|-" * 250 + "\n" + "a\n" * 250,
    "reference": f"[a]: /{'x' * 30_000}\n\n" + "[a]" * 2000,
    "nesting": "<div>" * 13_000,
    "copied tags": f'<div><p><b title="{"x" * 30_000}">' + "<p>x" * 8000,
    "end in a comment": f'<div><p><b title="{"x" * 30_000}"><!-- </b> -->' + "<p>x</p>" * 4000,
}


@pytest.mark.parametrize("name", COSTLY)
def test_costly_text_is_shown_as_typed_says_so_and_is_converted_once(name):
    html = markdown(COSTLY[name] + "<script>")
    assert "Shown without formatting" in html
    assert html.endswith("&lt;script&gt;")
    assert markdown(COSTLY[name] + "<script>") is html


def test_a_short_text_gets_a_small_allowance_since_a_form_has_many():
    assert "Shown without formatting" in markdown("![" * 60)
    assert "Shown without formatting" in markdown("|a" * 20 + "\n" + "|-" * 20 + "\n" + "a\n" * 20)


def test_html_is_held_to_the_same_bounds():
    assert "Shown without formatting" in sanitized(COSTLY["nesting"])
    assert "SLIPWAY_LIMIT_MARKDOWN_BYTES" in sanitized("&" * 2**20)


@pytest.mark.parametrize(
    "text",
    [
        "|a|b|c|\n|-|-|-|\n" + "|1|2||\n" * 100,
        "- **a** [b](https://example.org/c) `d`\n" * 100,
        "<ul>" + "<li>An item without its end tag<br>" * 100 + "</ul><!-- <b>old</b> -->",
        "> " * 8 + "a < b",
        "",
    ],
    ids=["table", "list", "loose HTML", "quotes", "empty"],
)
def test_ordinary_text_is_formatted(text):
    assert "Shown without formatting" not in markdown(text)
