"""A link is a stranger's text, which must not run as the user who opens it."""

import re
from html import unescape
from urllib.parse import urlencode

import pytest

from apps_catalog.transfer import starters

pytestmark = pytest.mark.slow

FILES = {
    "form.yml": """
cluster: alpha
form: [note, title, queue, pick, loud]
attributes:
  queue: {options_from: queues, include_blank: Any}
  pick: {widget: select, options: [plain, a$b]}
  loud: {widget: check_box}
""",
    "submit.yml.j2": "batch_connect:\n  header: echo {{ queue }}\n",
    "template/script.sh": None,
    "template/script.sh.erb": """#!/bin/bash
<% if context.loud == "1" %>echo "<%= context.note %>"<% end %>
echo <%= context.title.shellescape %> '<%= context.pick %>'
""",
}
COMMAND = "hi$(touch planted)"


@pytest.fixture(autouse=True)
def _app(publish):
    publish(FILES)


def link(**values):
    return "?" + urlencode({f"fill.{name}": value for name, value in values.items()})


def test_shell_text_is_left_out_where_it_could_run_and_kept_where_it_is_escaped(open_form):
    form = open_form(link(note=COMMAND, title=COMMAND, queue=COMMAND, pick="a$b"))
    assert [form.values[name] for name in ("note", "queue")] == ["", ""]
    assert [form.values[name] for name in ("title", "pick")] == [COMMAND, "a$b"]
    assert re.findall(r"<li>(\w+): ", form.html) == ["Note", "Queue"]


def test_plain_words_go_into_any_field(open_form):
    form = open_form(link(note="Zoë run 2, data/set_1.csv"))
    assert form.values["note"] == "Zoë run 2, data/set_1.csv"
    assert "Left out" not in form.html


def test_the_sharer_is_told_what_the_link_leaves_out(open_form, client):
    form = open_form()
    form.values |= {"note": "it's", "title": "it's"}
    answer = unescape(client.post("/apps/notebook/share/", form.body()).text)
    assert "fill.title=it%27s" in answer
    assert "fill.note" not in answer
    assert "Note: This app could run its text" in answer


def test_the_users_own_text_is_not_restricted(open_form):
    open_form().launch(note=COMMAND)
    assert open_form().values["note"] == COMMAND


def test_jupyter_takes_any_folder_from_a_link(open_form, publish):
    app = starters.starter_apps()["jupyter"]
    publish({path: app.text(path) for path in app.files}, slug="lab")
    assert open_form(link(folder="~/it's (new)"), slug="lab").values["folder"] == "~/it's (new)"
