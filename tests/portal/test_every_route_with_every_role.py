"""Walks route_table.py: each row with each role, as a page and as an htmx fragment."""

import json
import re
import uuid
from copy import deepcopy
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

import pytest
from django.contrib.admin import site as admin_site
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver, reverse

from apps_catalog.models import SyncSource
from apps_catalog.transfer.imports import import_app
from apps_catalog.versions import draft_files, drafts, listing
from portal.accounts.models import ApiToken, SignInLink
from portal.clusters.models import StoredDryRun
from portal.launch.chosen_app import ChosenApp
from portal.manage.models import SmokeRun
from portal.sessions import actions
from portal.sessions.models import Report, Session
from slipway.model.app import App, AppFile
from tests.portal.route_table import ROLES, TABLE
from tests.services.folders import write_files

APP = {
    "manifest.yml": "name: Solver\n",
    "form.yml": "cluster: local\nform: [folder]\nattributes: {folder: {widget: path_selector}}\n",
    "form.js": "",
    "icon.svg": "<svg xmlns='http://www.w3.org/2000/svg'/>",
    "template/script.sh": "#!/bin/sh\n",
}
METHODS = ("GET", "POST", "DELETE")
NO_PROVIDER = {"accounts:oidc", "accounts:oidc_callback"}  # not found, unless a site has one


def _routes(patterns=None, namespace="", path=""):
    """Each route's name and the whole pattern of its path."""
    for each in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(each, URLResolver):
            inner = f"{each.namespace}:" if each.namespace else namespace
            yield from _routes(each.url_patterns, inner, path + str(each.pattern))
        else:
            yield f"{namespace}{each.name}", path + str(each.pattern)


ROUTES = list(_routes())


class Visits:
    """Every request is rolled back, so each role meets the same state."""

    def __init__(self, users, objects):
        self._objects, self._client = objects, Client()
        self._cookies = {"signed out": self._client.cookies}
        self._tokens = {role: ApiToken.issue(user, "test") for role, user in users.items()}
        objects["token_id"] = users["session's owner"].api_tokens.get().pk
        for role, user in users.items():
            self._cookies[role] = (client := Client()).cookies
            client.force_login(user)

    def url(self, row):
        wanted = re.findall(r"<(?:\w+:)?(\w+)>", dict(ROUTES)[row.name])
        known = self._objects | self._filled(row.arguments)
        query = row.route.partition("?")[2].format(**known)
        return f"{reverse(row.name, kwargs={name: known[name] for name in wanted})}?{query}"

    def send(self, role, method, url, data=None, htmx=False):
        """The answer, and what was written to the database."""
        client, headers = self._client, {"HX-Request": "true"} if htmx else {}
        client.cookies = deepcopy(self._cookies[role])
        data = self._filled(data or {})
        body, kind = urlencode(data), "application/x-www-form-urlencoded"
        if url.startswith("/api/"):
            headers["Authorization"] = f"Bearer {self._tokens.get(role)}"
            body, kind = json.dumps(data), "application/json"
        if method == "GET":
            url, body = url + ("&" if "?" in url else "?") + urlencode(data), ""
        with transaction.atomic(), CaptureQueriesContext(connection) as queries:
            answer = client.generic(method, url, body, kind, headers=headers)
            transaction.set_rollback(True)
        writes = (
            re.match(r'(?:INSERT.*?INTO|UPDATE|DELETE FROM) "(\w+)', q["sql"]) for q in queries
        )
        return answer, {found[1] for found in writes if found} - {ApiToken._meta.db_table}

    def _filled(self, values):
        return {name: value.format(**self._objects) for name, value in values.items()}


def _is_refusal(answer):
    sign_in = ("/accounts/sign-in/?next=", "/admin/login/?next=")
    return answer.status_code in (401, 403, 404) or answer.get("Location", "").startswith(sign_in)


@pytest.fixture
def users(make_user, researcher, author, admin):
    users = [researcher, make_user("member", "licensed"), author, make_user("owner", "authors")]
    for user in (*users, admin):
        user.set_password("any")
        user.save()
    return dict(zip(ROLES[1:], (*users, admin), strict=True))


def _session(user, version, **columns):
    plan = ChosenApp(user, version).plan({}, str(uuid.uuid4()))
    write_files(Path(plan.folder), {"connection.yml": "host: localhost\nport: 5901\n"})
    session = actions.launch(user, version, plan, {}, "")
    Session.objects.filter(pk=session.pk).update(template="vnc", **columns)
    return session


@pytest.fixture
def visits(users, admin, monkeypatch):
    monkeypatch.setenv("SLIPWAY_LIMIT_PREVIEWS_PER_SECOND", "1000")
    member, owner = users["session's owner"], users["app's owner"]
    files = {name: AppFile(text.encode()) for name, text in APP.items()}
    version = import_app(App("solver", files)).version
    listing.set_owners(version.app, admin, [owner])
    listing.set_groups(version.app, admin, ["licensed"])
    drafts.start(owner, "unpublished", files)
    draft = drafts.open_draft(version.app, owner)
    draft_files.add(draft, draft.revision, "README")
    running, failed = (_session(member, version, state=state) for state in ("running", "failed"))
    Report.objects.create(
        pk=failed.pk, sender=member, version=version, stored_plan=failed.stored_plan
    )
    StoredDryRun.objects.create(user=member, asked_at=0)
    # No worker runs, so a launch need not wait for one.
    monkeypatch.setattr(actions, "wait_for_outcome", lambda session, seconds: session)
    in_urls = {"slug": "solver", "number": 1, "pk": draft.pk, "session_id": running.pk}
    named = {"draft": draft.pk, "revision": draft.revision, "version": version.pk}
    named |= {"failed": failed.pk, "new_id": uuid.uuid4(), "sign_in_code": SignInLink.issue(member)}
    in_urls |= {"user_id": member.pk, "group_id": member.groups.get().pk}
    in_urls["source_id"] = SyncSource.objects.create(location="/nowhere").pk
    in_urls["run_id"] = SmokeRun.objects.create(user=admin, asked_by="admin").pk
    return Visits(users, in_urls | named)


def test_every_route_has_a_row():
    names = {name for name, _ in ROUTES if not name.startswith("admin:")}
    assert names == {row.name for row in TABLE}


def _faults(visits, row):
    url = visits.url(row)
    names = {name for name, path in ROUTES if path == dict(ROUTES)[row.name]}
    same_url = [each for each in TABLE if each.name in names and visits.url(each) == url]
    for role in ROLES:
        send = partial(visits.send, role, url=url, data=row.data)
        for htmx in (False, True):
            answer, writes = send(row.method, htmx=htmx)
            if role not in row.admitted:
                is_right = _is_refusal(answer) and not writes
            else:
                is_right = not _is_refusal(answer) and answer.status_code in (*range(400), 422)
            if not (is_right or (row.name in NO_PROVIDER and answer.status_code == 404)):
                yield f"{row}, {role}, htmx={htmx}: {answer.status_code}, wrote {writes}"
        if not any(role in each.admitted for each in same_url):
            for method in set(METHODS) - {row.method}:
                answer, writes = send(method)
                if writes or not (_is_refusal(answer) or answer.status_code == 405):
                    yield f"{method} {row.route}, {role}: {answer.status_code}, wrote {writes}"


@pytest.mark.slow
@pytest.mark.parametrize("namespace", sorted({row.name.partition(":")[0] for row in TABLE}))
def test_a_route_admits_its_roles_and_changes_nothing_for_others(visits, namespace):
    rows = [row for row in TABLE if row.name.startswith(f"{namespace}:")]
    faults = [fault for row in rows for fault in _faults(visits, row)]
    assert not faults, "\n".join(faults)


@pytest.mark.slow
def test_lists_show_no_app_or_session_of_others(visits):
    lists = (
        "/",
        "/sessions/",
        "/sessions/reports/",
        "/studio/",
        "/api/v1/apps",
        "/api/v1/sessions",
    )
    for url in lists:
        shown = {
            role for role in ROLES if "solver" in visits.send(role, "GET", url)[0].text.lower()
        }
        assert shown and not shown & {"signed out", "researcher", "author"}, url


@pytest.mark.slow
def test_djangos_admin_is_for_admins_alone(visits):
    patterns = {path for name, path in ROUTES if name.startswith("admin:")}
    urls = {"/" + re.sub(r"\(\?P<.*?\)|<.*?>", "1", path).strip("^$") for path in patterns}
    for role in ("signed out", "session's owner", "app's owner"):
        for url in sorted(urls):
            for method in ("GET", "POST"):
                answer, writes = visits.send(role, method, url)
                assert not writes, (role, url)
                assert _is_refusal(answer) or url == reverse("admin:logout"), (role, url)
    for model in admin_site._registry:
        url = reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
        assert visits.send("admin", "GET", url)[0].status_code == 200, url
