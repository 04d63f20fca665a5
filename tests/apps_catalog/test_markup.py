import pytest
from django.template import Context, Template

from apps_catalog.markup import inline_markdown, markdown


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
