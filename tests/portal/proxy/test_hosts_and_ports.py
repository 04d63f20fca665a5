from pathlib import Path

import pytest
from websockets import InvalidStatus

from portal.core.site import current_site
from portal.sessions.models import Session
from portal.sessions.worker.ready import watch
from tests.portal.proxy.web_app import WebApp
from tests.services.ports import free_port
from tests.services.waiting import wait_for

pytestmark = pytest.mark.slow


def rewrite(session, host, port):
    Path(session.path("connection.yml")).write_text(f"host: {host}\nport: {port}\n")
    return f"/node/{host}/{port}/"


def card(owner, session):
    return owner.portal.get(session.get_absolute_url()).text


def test_a_port_that_the_file_does_not_name_is_refused_until_it_does(owner, session, node):
    other = WebApp()
    assert owner.send(f"/node/localhost/{other.port}/").status_code == 403
    assert other.requests == []
    assert owner.send(rewrite(session, "localhost", other.port)).ok
    other.close()
    with pytest.raises(InvalidStatus), owner.socket(node):
        pass


def test_a_host_that_the_file_does_not_name_is_refused(owner, web_app):
    assert owner.send(f"/node/127.0.0.1/{web_app.port}/").status_code == 403


def test_a_name_that_resolves_to_a_node_is_allowed(owner, session, web_app):
    Session.objects.update(hosts=["127.0.0.1"])
    assert owner.send(rewrite(session, "localhost", web_app.port)).ok


def test_a_host_outside_the_job_is_refused_and_named_on_the_card(owner, session, node, web_app):
    Session.objects.update(hosts=["127.0.0.2"])
    assert owner.send(node).status_code == 403
    assert web_app.requests == []
    assert "the host localhost, which is not one of its nodes (127.0.0.2)" in card(owner, session)
    assert "v2.slipway.host_regex" in card(owner, session)


@pytest.mark.parametrize(("pattern", "status"), [("local.*", 200), ("local", 403), ("(", 403)])
def test_the_clusters_host_regex_must_match_the_whole_name(clusters, owner, node, pattern, status):
    config = f"v2: {{job: {{adapter: slurm}}, slipway: {{host_regex: '{pattern}'}}}}"
    (clusters / "slurm.yml").write_text(config)
    current_site.cache_clear()
    Session.objects.update(hosts=["127.0.0.2"])
    assert owner.send(node).status_code == status


def test_the_proxy_follows_a_cluster_file_and_outlasts_its_removal(
    files_count_at_once, clusters, owner, node
):
    config = "v2: {job: {adapter: slurm}, slipway: {host_regex: localhost}}"
    (clusters / "slurm.yml").write_text(config)
    current_site()
    (clusters / "slurm.yml").rename(clusters / "renamed.yml")
    Session.objects.update(hosts=["127.0.0.2"])
    assert owner.send(node).status_code == 200


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("SLIPWAY_PORT", int),
        ("SLIPWAY_PROXY_PORT", int),
        ("SLIPWAY_OWN_PORTS", lambda port: [port]),
        ("REDIS_URL", lambda port: f"redis://127.0.0.1:{port}/0"),
    ],
)
def test_the_portals_own_ports_are_refused(owner, session, node, web_app, settings, setting, value):
    setattr(settings, setting, value(web_app.port))
    assert owner.send(node).status_code == 403
    assert web_app.requests == []
    assert "own services" in card(owner, session)


def test_a_host_that_cannot_be_reached_is_on_the_card_until_it_can(owner, session, node, web_app):
    assert owner.send(node).ok
    port = free_port()
    answer = owner.send(rewrite(session, "localhost", port))
    assert answer.status_code == 502
    assert f"cannot reach localhost on port {port} (Connection refused)" in card(owner, session)
    rewrite(session, "localhost", web_app.port)
    wait_for(lambda: owner.send(node).ok and "cannot reach" not in card(owner, session))


def test_a_broken_file_is_explained_as_text(owner, session):
    rewrite(session, "<b>", 1)
    answer = owner.send(f"/slipway/view/{session.id}")
    assert answer.status_code == 502
    assert "&lt;b&gt;" in answer.text and "&lt;b&gt;" in card(owner, session)


def test_the_files_of_the_users_other_sessions_are_left_unread(
    owner, session, node, web_app, make_session
):
    Session.objects.update(connection={"host": "localhost", "port": web_app.port})
    newer = make_session("not: [valid")
    assert owner.send(node).ok
    newer.refresh_from_db()
    assert newer.connect_problem == ""


@pytest.mark.parametrize(("node_name", "is_refused"), [("127.0.0.2", True), ("127.0.0.1", False)])
def test_a_refused_host_is_on_the_card_before_any_click(
    session, researcher, client, web_app, node_name, is_refused
):
    Session.objects.update(state="starting", ready_at=None, hosts=[node_name])
    watch("slurm")
    client.force_login(researcher)
    shown = client.get(session.get_absolute_url()).text
    assert ('data-state="running"' in shown) != is_refused
    assert ("the host localhost, which is not one of its nodes" in shown) == is_refused
    assert not (is_refused and web_app.requests)
