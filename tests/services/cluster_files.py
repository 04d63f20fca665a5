import pytest


@pytest.fixture
def files_count_at_once(monkeypatch):
    """This process takes a changed cluster file without waiting for it to stand still."""
    monkeypatch.setattr("portal.core.site.LOOK_SECONDS", 0)
    monkeypatch.setattr("portal.core.cluster_files.SETTLE_SECONDS", 0)
    monkeypatch.setattr("portal.core.site.current_site._look_at", 0)
