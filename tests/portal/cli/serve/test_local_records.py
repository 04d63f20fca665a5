from tests.services.waiting import wait_for


def test_a_tests_portal_keeps_its_records_of_local_jobs_in_its_own_folder(portal):
    assert portal.api("POST", "sessions", json={"app": "gpu-check", "cluster": "local"}).ok
    wait_for(lambda: list(portal.folder.glob("home/.local/state/slipway/jobs/*.json")))
