from django.db import connection
from django.test.utils import CaptureQueriesContext

from portal.launch import rate_limit
from portal.launch.display import attributes

SIZES = """
cluster: [alpha, beta]
form: [size, cores, gpus]
attributes:
  size:
    widget: select
    options:
      - [Small, small, data-set-cores: 1, data-hide-gpus: true]
      - [Large, large, data-set-cores: 6]
  cores: {widget: number_field, label: Cores}
  gpus: {widget: number_field, value: 1}
"""
NEVER_TRUE = (
    "script:\n  native:\n<%- if cores == 1 -%>\n    - --exclusive\n<%- end -%>\n    - -N1\n"
)


def test_the_command_follows_a_change_and_names_the_field_and_line(publish, open_form):
    publish()
    answer = open_form().preview(cores="4").text
    assert "--cpus-per-task=4" in answer
    assert 'data-fields="cores"' in answer
    assert "submit.yml.j2:3" in answer


def test_only_the_parts_that_changed_are_sent(publish, open_form):
    publish()
    form = open_form()
    form.preview(note="hello")
    assert list(form.changes["parts"]) == ["values"]
    assert form.changes["fields"] == form.changes["values"] == {}


def test_thousands_of_options_are_not_sent_again(publish, open_form):
    options = ", ".join(f"o{number}" for number in range(10_000))
    pick = f"  pick: {{widget: select, options: [{options}]}}\n"
    publish({"form.yml": f"cluster: alpha\nform: [pick, cores]\nattributes:\n{pick}"})
    answer = open_form().preview(pick="o9999").text
    assert "o9999" in answer
    assert len(answer) < 3000


def test_a_preview_writes_nothing_and_reads_little(publish, open_form):
    publish()
    form = open_form()
    with CaptureQueriesContext(connection) as queries:
        form.preview(cores="3")
    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}
    assert len(queries) <= 4


def test_a_preview_fetches_no_further_column_for_the_apps_author(publish, open_form, author):
    publish().versions.update(author=author, published_by_admin=False)
    form = open_form(user=author)
    with CaptureQueriesContext(connection) as queries:
        form.preview(cores="3")
    assert sum("apps_catalog_appversion" in query["sql"] for query in queries) == 1


def test_long_attributes_are_not_kept_in_memory():
    attributes._flattened.cache_clear()
    assert attributes.as_html({"title": "<" * 5000}) == f' title="{"&lt;" * 5000}"'
    assert attributes.as_html({"title": "<", "required": True}) == ' title="&lt;" required'
    assert attributes._flattened.cache_info().currsize == 1


def test_a_rule_sets_and_shows_other_fields_when_its_own_field_changes(publish, open_form):
    publish({"form.yml": SIZES})
    form = open_form()
    assert form.values["cores"] == "1"
    form.preview(size="large")
    assert form.changes["values"] == {"cores": "6"}
    assert "d-none" not in form.changes["fields"]["gpus"]


def test_what_was_typed_after_a_rule_was_triggered_wins(publish, open_form):
    publish({"form.yml": SIZES})
    form = open_form()
    assert "--cpus-per-task=3" in form.preview(size="large", cores="3").text


def test_clusters_are_compared_on_request(publish, open_form):
    publish({"form.yml": SIZES, "submit.yml.j2": "script:\n  resources: {cores: {{ cores }} }\n"})
    form = open_form()
    assert "qsub" not in form.preview(cores="2").text
    form.state["known"]["compares"] = True
    answer = form.preview().text
    assert "sbatch" in answer
    assert "ncpus=2" in answer


def test_a_researchers_mistake_stands_beside_its_field(publish, open_form):
    publish()
    form = open_form()
    answer = form.preview(cores="99").text
    assert "8" in form.changes["problems"]["cores"]
    assert 'data-focus-field="cores"' in answer


def test_template_warnings_and_their_source_are_for_authors(publish, open_form, author):
    publish({"submit.yml.j2": None, "submit.yml.erb": NEVER_TRUE})
    assert "never true" not in open_form().html
    page = open_form(user=author).html
    assert "never true" in page
    assert "if cores == 1" in page


def test_everyone_reads_an_error_that_blocks_the_launch(publish, open_form):
    publish({"submit.yml.j2": None, "submit.yml.erb": '<% puts "so far"; raise "no licence" %>'})
    page = open_form().html
    assert "no licence" in page
    assert "so far" in page


def test_a_form_that_cannot_be_read_gives_its_reason_and_no_error_page(publish, open_form):
    publish({"form.yml": None, "form.yml.erb": '<% raise "no site file" %>'})
    form = open_form()
    assert "no site file" in form.html
    assert form.launch().status_code == 422


def test_a_users_text_stays_text(publish, open_form):
    publish({"submit.yml.j2": "script:\n  job_name: {{ note }}\n"})
    answer = open_form().preview(note="<img/src=x>").text
    assert "&lt;img/src=x&gt;" in answer
    assert "<img" not in answer


def test_a_password_is_masked_among_the_values(publish, open_form):
    publish()
    assert "hunter2" not in open_form().preview(secret="hunter2").text


def test_a_new_version_redraws_the_open_form_with_its_values(publish, open_form):
    publish()
    form = open_form()
    publish({"form.yml": "cluster: alpha\nform: [cores, extra]\n"})
    form.preview(cores="5")
    assert "batch_connect_session_context_extra" in form.changes["form"]
    assert 'value="5"' in form.changes["form"]


def test_previews_over_the_limit_are_refused_until_the_next_second(publish, open_form, monkeypatch):
    monkeypatch.setenv("SLIPWAY_LIMIT_PREVIEWS_PER_SECOND", "2")
    publish()
    form = open_form()
    monkeypatch.setattr(rate_limit, "time", lambda: 1000.0)
    answers = [form.preview() for _ in range(3)]
    assert [each.status_code for each in answers] == [200, 200, 429]
    assert "limit" in answers[2].text
    monkeypatch.setattr(rate_limit, "time", lambda: 1001.0)
    assert form.preview().status_code == 200


def test_a_session_id_that_is_a_path_is_refused(publish, open_form):
    publish()
    form = open_form()
    form.session_id = "../../elsewhere"
    assert form.preview().status_code == 400


def test_a_researcher_reads_one_error_for_a_value_under_the_fields_label(publish, open_form):
    form_file = "cluster: alpha\nform: [bc_num_hours]"
    submit = "script:\n  resources:\n    cores: {{ bc_num_hours }}\n"
    publish({"form.yml": form_file, "submit.yml.j2": submit})
    form = open_form()
    answer = form.launch(bc_num_hours="1.5").text.partition('id="form-changes"')[0]
    assert form.changes["problems"]["bc_num_hours"].strip() == (
        '<p class="tone-error">Number of hours must be a whole number, not 1.5. </p>'
    )
    assert "whole number" not in answer


def test_authors_see_what_a_template_printed_above_the_tabs(publish, open_form, author):
    publish({"submit.yml.j2": None, "submit.yml.erb": '<% puts "so far" %>'})
    assert "so far" in open_form(user=author).html.partition('role="tablist"')[0]
