"""Who may use each route. A new route needs a row here.

The app is restricted to a group that only the session's owner is in. The draft is the app
owner's. The session, the API token and the question to the scheduler are the session owner's.
"""

from dataclasses import dataclass, field

ROLES = ("signed out", "researcher", "session's owner", "author", "app's owner", "admin")
ANYONE = frozenset(ROLES)
USERS = ANYONE - {"signed out"}
ADMINS = frozenset({"admin"})
DRAFTS_AUTHOR = frozenset({"app's owner"})
SESSIONS_OWNER = frozenset({"session's owner"})
EDITORS = DRAFTS_AUTHOR | ADMINS
AUTHORS = EDITORS | {"author"}
LAUNCHERS = EDITORS | SESSIONS_OWNER


@dataclass(frozen=True)
class Row:
    """`data` is the query or the body. In it and in `route`, {names} are the fixture's objects."""

    method: str
    route: str
    admitted: frozenset[str]
    data: dict = field(default_factory=dict)
    arguments: dict = field(default_factory=dict)  # of the URL, where not the usual ones

    @property
    def name(self):
        return self.route.partition("?")[0]

    def __str__(self):
        return f"{self.method} {self.route}"


def _rows(method, namespace, names, admitted, data=None, **arguments):
    routes = (f"{namespace}:{name}" for name in names.split())
    return [Row(method, route, admitted, data or {}, arguments) for route in routes]


def _of_the_form(method, names, data):
    """Naming a version, such as a draft, is for those who may edit the app."""
    in_draft = " ".join(f"{name}?version={{draft}}" for name in names.split())
    return [
        *_rows(method, "launch", names, LAUNCHERS, data),
        *_rows(method, "launch", in_draft, EDITORS, data),
    ]


_FORM = {"session_id": "{new_id}", "preset": "mine", "field": "folder"}
_DECISION = {"decision": "ask", "message": "Please", "revision": "{revision}"}
_FAILED = {"session_id": "{failed}"}
_PUBLISHED = {"pk": "{version}"}

TABLE = [
    *_rows("GET", "accounts", "sign_in oidc oidc_callback", ANYONE),
    *_rows("GET", "accounts", "link", ANYONE, {"code": "{sign_in_code}"}),
    *_rows("GET", "accounts", "password tokens mail", USERS),
    *_rows("POST", "accounts", "sign_out tokens mail", USERS),
    *_rows("POST", "accounts", "revoke_token", SESSIONS_OWNER),
    *_rows("GET", "monitoring", "alive ready", ANYONE),
    *_rows("GET", "monitoring", "metrics", ADMINS),
    *_rows("GET", "launch", "favicon", ANYONE),
    *_rows("GET", "launch", "catalog", USERS),
    *_rows("GET", "launch", "icon", LAUNCHERS),
    *_of_the_form("GET", "form tile", {}),
    *_rows("GET", "launch", "script", LAUNCHERS, {"file": "form.js"}),
    *_rows("GET", "launch", "script?version={draft}", DRAFTS_AUTHOR, {"file": "form.js"}),
    *_of_the_form("POST", "preview submit one_click paths save_preset delete_preset share", _FORM),
    *_of_the_form("POST", "suggestions right_size", _FORM),
    *_rows("GET", "launch", "waiting", SESSIONS_OWNER),
    *_rows("GET", "clusters", "list", USERS),
    *_rows("POST", "launch", "ask", USERS),
    *_rows("GET", "launch", "answer", SESSIONS_OWNER),
    *_rows("GET", "sessions", "list", USERS),
    *_rows("GET", "sessions", "detail log command history notes files zip", SESSIONS_OWNER),
    *_rows("GET", "sessions", "download", SESSIONS_OWNER, {"path": "connection.yml"}),
    *_rows("GET", "sessions", "last_lines", SESSIONS_OWNER),
    *_rows("POST", "sessions", "cancel add_an_hour keep", SESSIONS_OWNER),
    *_rows("GET", "sessions", "send_report", SESSIONS_OWNER, **_FAILED),
    *_rows("POST", "sessions", "remove send_report", SESSIONS_OWNER, **_FAILED),
    *_rows("GET", "sessions", "reports all", AUTHORS),
    *_rows("GET", "sessions", "report", EDITORS, **_FAILED),
    *_rows("POST", "sessions", "close_report", EDITORS, **_FAILED),
    *_rows("GET", "sessions", "inspect", ADMINS),
    *_rows("POST", "sessions", "cancel_many", ADMINS),
    *_rows("POST", "sessions", "pause cancel_any", ADMINS, {"cluster": "local", "message": "Why"}),
    *_rows("GET", "connect", "open desktop sharing warnings", SESSIONS_OWNER),
    *_rows("POST", "connect", "ticket share revoke", SESSIONS_OWNER),
    *_rows("GET", "connect", "watch", USERS),  # an empty frame, until a link's secret is posted
    *_rows("GET", "studio", "home", AUTHORS),
    *_rows("POST", "studio", "home", AUTHORS, {"source": "starter:matlab", "name": "Another"}),
    *_rows("GET", "studio", "editor history review check_result job_changes", EDITORS),
    *_rows("POST", "studio", "delete_app", EDITORS, slug="unpublished"),
    *_rows("POST", "studio", "review", EDITORS, _DECISION),
    *_rows("GET", "studio", "look check", DRAFTS_AUTHOR),
    *_rows("POST", "studio", "check complete vouch", DRAFTS_AUTHOR),
    *_rows("POST", "studio", "edit", DRAFTS_AUTHOR, {"edit": "undo", "revision": "{revision}"}),
    *_rows("GET", "studio", "version download export_for_ood", EDITORS, **_PUBLISHED),
    *_rows("POST", "studio", "restore", EDITORS, **_PUBLISHED),
    *_rows("GET", "manage", "usage", AUTHORS),
    *_rows("GET", "manage", "catalog app import audit", ADMINS),
    *_rows("POST", "manage", "app pin site_access git_hosts import", ADMINS, {"name": "Solver"}),
    *_rows("POST", "manage", "banner", ADMINS, {"text": "News", "level": "info"}),
    *_rows("GET", "studio", "patch", EDITORS),
    *_rows("GET", "manage", "sources source smoke smoke_run", ADMINS),
    *_rows("POST", "manage", "release sources source sync sync_token forget_source", ADMINS),
    *_rows("POST", "manage", "smoke smoke_nightly smoke_run", ADMINS),
    *_rows("POST", "manage", "smoke_draft", DRAFTS_AUTHOR),
    *_rows("GET", "manage", "people add_person person delete_person", ADMINS),
    *_rows("POST", "manage", "add_person person password unlock delete_person", ADMINS),
    *_rows("GET", "manage", "groups group delete_group", ADMINS),
    *_rows("POST", "manage", "revoke_token groups group delete_group", ADMINS),
    *_rows("POST", "manage", "add_members remove_member", ADMINS),
    *_rows("GET", "api", "get_sync", frozenset()),  # these take a source's token
    *_rows("POST", "api", "start_sync", frozenset()),
    *_rows("GET", "api", "openapi-json openapi-view", ANYONE),
    *_rows("GET", "api", "api-root", frozenset()),
    *_rows("GET", "api", "list_apps list_sessions", USERS),
    *_rows("POST", "api", "preview", LAUNCHERS),
    *_rows("POST", "api", "launch", LAUNCHERS, {"app": "solver"}),
    *_rows("GET", "api", "get_session", SESSIONS_OWNER),
    *_rows("DELETE", "api", "cancel", SESSIONS_OWNER),
]
