import pytest

from apps_catalog.models import AppVersion
from apps_catalog.versions import drafts
from apps_catalog.versions.engine import files_of

FORM = """
cluster: alpha
form_header: "**Read** <script>alert(1)</script>"
form: [cores, kind]
attributes:
  cores:
    label: Cores <img src=x onerror=alert(1)>
    help: "See [the manual](https://example.org/)"
    placeholder: How "many"
    html_options: {id: num_cores, onclick: alert(1), hx-post: /x, data: {hx-post: /x, max_gpus: 2}}
  kind:
    widget: select
    id: not_for_a_select
    wrapper: {class: advanced}
    options: [["<b>", a, data-max-ppn: 28, data-hx-get: /x, onclick: alert(1)]]
"""


def test_an_apps_attributes_and_markdown_reach_the_page_without_their_scripts(publish, open_form):
    publish({"form.yml": FORM})
    page = open_form().html
    for kept in (
        "<strong>Read</strong>",
        'href="https://example.org/"',
        'placeholder="How &quot;many&quot;"',
        'id="num_cores"',
        '<select id="batch_connect_session_context_kind"',
        'class="mb-3 form-group advanced"',
        'data-max-gpus="2"',
        'data-max-ppn="28"',
        "&lt;b&gt;</option>",
    ):
        assert kept in page
    assert "alert(1)" not in page
    assert '"/x"' not in page


def test_form_js_is_served_in_a_scope_of_its_own_and_no_other_file_is(publish, open_form, client):
    publish({"form.js": "\ufeffconst a = 1 // no newline"})
    assert "jquery" in open_form().html
    script = client.get("/apps/notebook/form.js?file=form.js").text
    assert script == "(function () { const a = 1 // no newline\n})();\n"
    assert client.get("/apps/notebook/form.js?file=form.yml").status_code == 404


def test_only_a_page_with_form_js_has_a_looser_policy(publish, open_form, client):
    publish()
    open_form()
    assert "unsafe" not in client.get("/apps/notebook/")["Content-Security-Policy"]
    publish({"form.js": "1"})
    assert "'unsafe-eval'" in client.get("/apps/notebook/")["Content-Security-Policy"]


def test_form_js_waits_for_an_admin_to_publish_it(publish, open_form, client):
    publish({"form.js": "alert(1)"})
    AppVersion.objects.update(published_by_admin=False)
    assert "form.js" not in open_form().html
    assert client.get("/apps/notebook/form.js?file=form.js").status_code == 403


def test_a_draft_opens_for_its_editors_and_runs_scripts_for_its_author_alone(
    publish, open_form, client, author, admin, researcher
):
    draft = drafts.start(author, "mine", files_of(publish({"form.js": "alert(1)"}).current))
    query = f"?version={draft.pk}"
    assert "form.js?" in open_form(query, "mine", author).html
    assert "form.js?" not in open_form(query, "mine", admin).html
    client.force_login(researcher)
    assert client.get(f"/apps/mine/{query}").status_code == 404


@pytest.mark.slow
def test_the_limit_on_markdown_holds_for_a_forms_fields_together(publish, open_form):
    words, fields = "*word* " * 2000, 20
    attributes = "".join(f"  f{n}: {{help: '{n} {words}'}}\n" for n in range(fields))
    names = ", ".join(f"f{n}" for n in range(fields))
    text = f"cluster: alpha\nform: [cores, {names}]\nattributes:\n  cores: 2\n{attributes}"
    publish({"form.yml": text})
    form = open_form()
    assert 0 < form.html.count("<em>word</em>") <= 64 * 1024 // len("*word* ")
    assert "SLIPWAY_LIMIT_MARKDOWN_BYTES" in form.html
    assert form.plan.launchable
