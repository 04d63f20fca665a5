import sys

from django.template.loader import render_to_string
from django.utils.html import escape
from hypothesis import given
from hypothesis import strategies as st

from portal.launch.showing.frames import framed


@given(st.text(max_size=8), st.text(max_size=8))
def test_a_filled_frame_is_what_its_template_gives(file, text):
    whole = render_to_string("plan/yaml.html", {"file": file, "text": text})

    assert framed("plan/yaml.html", {"file": file}, text=escape(text)) == whole


def test_a_long_text_is_shown_but_not_kept():
    file = "&" * 60_000
    holders = sys.getrefcount(file)

    assert escape(file) in framed("plan/yaml.html", {"file": file}, text=escape("a"))
    assert sys.getrefcount(file) == holders
