"""No value of the user's gives way to another without a word."""

from html import unescape

import pytest

from portal.sessions.models import Session

pytestmark = pytest.mark.slow

FORM = """
cluster: [alpha, beta]
form: [size, cores, toolkit, memory, extras]
attributes:
  size:
    widget: select
    options:
      - [Large, large]
      - [Small, small, data-max-cores: 4]
      - [Fat, fat, data-set-memory: 512]
  cores: {widget: number_field, value: 2}
  memory: {widget: number_field, value: 8}
  toolkit:
    widget: select
    options:
      - [None, none]
      - [CUDA, cuda, data-option-for-size-small: false, data-option-for-cluster-beta: false]
  extras:
    widget: select
    multiple: true
    options: [a, [b, b, data-option-for-size-small: false]]
"""


@pytest.fixture(autouse=True)
def _app(publish):
    publish({"form.yml": FORM})


def left_out(form):
    return unescape(form.html.partition('id="left-out"')[2].partition("</div>")[0])


def test_what_a_rule_withdraws_or_lowers_is_said_beside_each_field(open_form):
    form = open_form()
    form.preview(cores="16", toolkit="cuda", extras="a\nb")
    assert form.changes["notices"] == {}
    form.preview(size="small")
    assert form.changes["values"] == {"cores": "4", "toolkit": "none", "extras": "a"}
    assert form.changes["notices"] == {
        "cores": "Changed from 16 to 4 when you changed Size: the most with that choice is 4.",
        "toolkit": 'Changed from "CUDA" to "None" when you changed Size: '
        '"CUDA" is not offered with that choice.',
        "extras": 'Changed from "a" and "b" to "a" when you changed Size: '
        '"b" is not offered with that choice.',
    }


def test_a_change_of_cluster_says_what_it_loses_and_so_does_the_comparison(open_form):
    form = open_form()
    form.state["known"]["compares"] = True
    assert 'Here Toolkit would be "None"' in unescape(form.preview(toolkit="cuda").text)
    form.preview(cluster="beta")
    assert "when you changed Cluster" in form.changes["notices"]["toolkit"]


def test_a_click_that_comes_before_the_answer_launches_nothing_until_the_next(open_form):
    form = open_form()
    form.preview(toolkit="cuda")
    assert "Toolkit changed just as you clicked" in form.launch(size="small").text
    assert "toolkit" in form.changes["notices"]
    assert not Session.objects.exists()
    form.launch()
    assert Session.objects.get().values["toolkit"] == "none"


def test_a_rule_may_fill_in_an_untouched_field_but_not_a_typed_one_at_the_click(open_form):
    assert open_form().launch({"own": "memory"}, size="fat").status_code == 422
    open_form().launch(size="fat")
    assert Session.objects.get().values["memory"] == "512"


def test_a_field_that_a_new_version_lacks_is_named_before_the_launch(open_form, publish):
    form = open_form()
    publish({"form.yml": FORM.replace("memory, extras]", "extras]")})
    assert form.launch({"app_digest": form.state["appDigest"]}).status_code == 422
    assert 'no longer asks for "memory"' in form.changes["notices"][""]


@pytest.mark.parametrize("asked", ["", "?preset=mine", "?relaunch={}"])
def test_stored_values_name_the_option_field_and_cluster_that_are_gone(
    open_form, publish, client, asked
):
    form = open_form()
    form.launch(toolkit="cuda", cores="3")
    client.post("/apps/notebook/presets/", form.body() | {"preset": "mine"})
    query = asked.format(Session.objects.get().pk)
    assert left_out(open_form(query)) == ""

    changed = FORM.replace("[alpha, beta]", "beta").replace("memory, extras]", "extras]")
    publish({"form.yml": changed})
    form = open_form(query)
    assert form.values["cores"] == "3"
    assert 'Cluster: "Alpha" is not on offer, so it is "Beta".' in left_out(form)
    assert 'Toolkit: "CUDA" is not on offer, so it is "None".' in left_out(form)
    assert 'The form has no field "memory".' in left_out(form)


def test_the_last_launch_names_a_cluster_that_was_the_only_one(open_form, publish):
    publish()
    open_form().launch()
    publish({"form.yml": "cluster: beta\nform: [cores, note]"})
    assert '"Alpha" is not on offer' in left_out(open_form())


def test_a_link_names_what_it_dropped_even_if_that_is_everything(open_form):
    said = left_out(open_form("?fill.cluster=gamma&fill.size=huge&fill.cores=many&fill.core=2"))
    assert all(f'"{word}"' in said for word in ("gamma", "huge", "many", "core"))


def test_a_second_click_with_other_values_says_that_the_first_one_launched(open_form):
    form = open_form()
    form.launch()
    Session.objects.update(state="queued", job_id="1")
    answer = form.launch(cores="7").text
    assert "Your first click already launched" in answer
    assert "Cores 2, not 7" in answer
    assert Session.objects.count() == 1

    form.session_id = answer.partition('name="session_id" value="')[2][:36]
    form.launch()
    assert sorted(each.values["cores"] for each in Session.objects.all()) == ["2", "7"]


def test_a_second_click_after_the_session_was_removed_says_so(open_form):
    form = open_form()
    form.launch()
    Session.objects.update(state="cancelled", job_id="1", removed=True)
    assert "You have since removed it" in form.launch().text
