"""Whatever a launch would ignore is refused, and the preview says the same."""

import pytest

from apps_catalog.transfer.imports import import_app
from portal.core.site import current_site
from portal.sessions.models import Session
from slipway.model.app import App, AppFile

pytestmark = pytest.mark.slow

FORM = """\
cluster: [batch, other]
attributes:
  cores: {widget: number_field, value: 1}
  queue: short
form: [cores, queue]
"""


@pytest.fixture
def publish(app, tmp_path):
    (tmp_path / "other.yml").write_text("v2: {job: {adapter: slurm}}")
    current_site.cache_clear()

    def publish(**more):
        texts = {
            "form.yml": more.get("form", FORM),
            "submit.yml.erb": more.get("submit", "script: {}"),
            "local/large.yml": "title: Large",
            "template/script.sh": "#!/bin/bash\n",
        }
        import_app(App("solver", {path: AppFile(text.encode()) for path, text in texts.items()}))

    return publish


def _refusal(api, choices):
    launch = api("POST", "sessions", {"app": "solver", **choices})
    preview = api("POST", "apps/solver/preview", choices).json()
    assert (launch.status_code, Session.objects.count()) == (422, 0)
    errors = [each for each in preview["diagnostics"] if each["severity"] == "error"]
    assert errors == launch.json()["diagnostics"]
    return launch.json()["detail"]


@pytest.mark.parametrize(
    ("choices", "said"),
    [
        ({"values": {"core": 4}}, "no field core. Did you mean cores?"),
        ({"values": {"memory": 4}}, "Its fields are: "),
        ({"values": {"cores": 4, "Cores": 2}}, "given twice"),
        ({"values": {"queue": "long"}}, "queue is fixed"),
        ({"cluster": "batch", "values": {"cluster": "other"}}, "beside `values` chooses batch"),
        ({"cluster": "batch", "values": {"cluster": "othr"}}, "names the cluster othr"),
        ({"sub_app": "larg"}, "no sub-app larg. Did you mean large?"),
    ],
)
def test_a_choice_that_would_be_ignored_is_refused(api, publish, choices, said):
    publish()
    assert said in _refusal(api, choices)


def test_a_cluster_that_the_submit_file_overrules_is_refused(api, publish):
    publish(submit="cluster: batch")
    assert "the app chooses batch" in _refusal(api, {"values": {"cluster": "other"}})


def test_an_apps_own_name_for_a_cluster_is_taken(api, publish):
    form = "attributes: {cluster: {widget: select, options: [big, small]}}\nform: [cluster]"
    publish(form=form, submit="cluster: <%= cluster == 'small' ? 'other' : 'batch' %>")
    answer = api("POST", "sessions", {"app": "solver", "values": {"cluster": "small"}})
    assert (answer.status_code, answer.json().get("cluster")) == (201, "other")


def test_the_context_of_a_preview_launches_as_it_is(api, publish):
    publish()
    choices = {"values": {"Cores": 4, "cluster": "other"}, "sub_app": "large"}
    context = api("POST", "apps/solver/preview", choices).json()["context"]
    assert context == {"cores": "4", "cluster": "other", "queue": "short"}
    answer = api("POST", "sessions", {"app": "solver", "values": context})
    assert (answer.status_code, answer.json()["cluster"]) == (201, "other")


@pytest.mark.parametrize(
    ("method", "route", "said"),
    [
        ("GET", "sessions?stat=running", "Did you mean state?"),
        ("GET", "sessions?state=running&state=queued", "repeated"),
        ("GET", "apps?page=2", "limit, offset"),
        ("POST", "sessions?dry_run=1", "no query parameter dry_run"),
        ("POST", "apps/count/preview?cluster=batch", "no query parameter cluster"),
        ("GET", f"sessions/{'0' * 8}-0000-0000-0000-{'0' * 12}?wait=1", "wait"),
        ("DELETE", f"sessions/{'0' * 8}-0000-0000-0000-{'0' * 12}?force=1", "force"),
    ],
)
def test_a_query_parameter_that_would_be_ignored_is_refused(api, app, method, route, said):
    body = {"POST": {"app": "count"} if route.startswith("sessions") else {}}.get(method, "")
    answer = api(method, route, body)
    assert (answer.status_code, Session.objects.count()) == (422, 0)
    assert said in answer.json()["detail"]


def test_a_file_field_takes_only_whole_paths_on_the_cluster(api, publish):
    publish(form="cluster: batch\nform: [seeds]\nattributes: {seeds: {widget: file_attachments}}")
    assert "uploads no files" in _refusal(api, {"values": {"seeds": ["/data/a", "b.txt"]}})
    launch = api("POST", "sessions", {"app": "solver", "values": {"seeds": ["/data/a"]}})
    assert launch.status_code == 201
