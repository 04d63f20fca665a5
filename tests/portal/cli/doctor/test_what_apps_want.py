import pytest

from apps_catalog.transfer.imports import import_app
from portal.cli.doctor.wanted import wanted_by_apps
from portal.core.site import current_site
from tests.services.planning import app_of

FORM = """
cluster: main
form: [project, fast]
attributes:
  project: {required: true}
  fast: {widget: check_box}
"""
PBS = """
script:
  native: ["-l", "select=1:ncpus=1{{ ':switch=10gBE' if fast }}"]
"""
HTCONDOR = """
script:
  native:
    requirements: {{ 'GPU_NAME == "Tesla"' if fast else 'Memory > 1' }}
"""


@pytest.mark.parametrize(
    ("adapter", "submit", "wanted"),
    [("pbspro", PBS, "switch=10gBE"), ("htcondor", HTCONDOR, "GPU_NAME")],
    ids=["PBS", "HTCondor"],
)
def test_it_is_found_behind_a_box_a_required_field_and_a_clusters_acl(
    db, tmp_path, monkeypatch, adapter, submit, wanted
):
    acl = "[{adapter: group, groups: [physics]}]"
    (tmp_path / "main.yml").write_text(f"v2: {{acls: {acl}, job: {{adapter: {adapter}}}}}")
    monkeypatch.setenv("SLIPWAY_CLUSTERS", str(tmp_path))
    import_app(app_of({"form.yml": FORM, "submit.yml.j2": submit, "template/script.sh": "true"}))
    assert wanted in wanted_by_apps(list(current_site().clusters.values()))["main"]
