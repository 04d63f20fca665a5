import http.client

ENDLESS = {
    "manifest.yml": "name: Endless\n",
    "form.yml": "cluster: local\nform: []\n",
    "submit.yml.erb": "<% sleep %>",
    "template/script.sh": "#!/bin/bash\n",
}


def test_one_users_endless_templates_leave_threads_for_others(start_portal):
    portal = start_portal(
        environment={"SLIPWAY_WEB_THREADS": "4", "SLIPWAY_LIMIT_RENDER_SECONDS": "600"}
    )
    portal.import_app("endless", ENDLESS)
    headers = {
        "Authorization": f"Bearer {portal.slipway('token', '--user', portal.add_user('busy'))}"
    }
    stuck = [http.client.HTTPConnection("127.0.0.1", portal.port) for _ in range(8)]
    for number, connection in enumerate(stuck):
        another_cookie = {"Cookie": f"slipway_session={number}"}
        connection.request("POST", "/api/v1/apps/endless/preview", "{}", headers | another_cookie)

    assert portal.api("POST", "apps/gpu-check/preview", json={"cluster": "local"}).json()["argv"]
    assert portal.stop() == 0
