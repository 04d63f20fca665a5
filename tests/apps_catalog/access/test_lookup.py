from datetime import timedelta

from django.contrib.sessions.models import Session
from django.utils import timezone

from apps_catalog.access.lookup import column_with, insert, row_with, update_with
from apps_catalog.models import App
from apps_catalog.transfer.imports import import_app
from tests.services.planning import app_of


def columns_of(row):
    return [repr(getattr(row, field.attname)) for field in row._meta.concrete_fields]


def test_a_row_is_the_same_as_the_orm_gives(researcher):
    version = import_app(app_of({"local/small.yml": ""})).version

    for row in (researcher, version, version.app):
        row.refresh_from_db()
        assert columns_of(row_with(type(row), "id", row.pk)) == columns_of(row)


def test_a_value_is_never_read_as_sql(db):
    import_app(app_of({}))

    assert row_with(App, "slug", "example")
    assert row_with(App, "slug", "' OR ''='") is None


def test_rows_are_written_and_chosen_as_the_orm_would(db):
    now = timezone.now()
    for days, key in enumerate(["a", "b", "%s'"]):
        insert(Session(session_key=key, session_data="", expire_date=now + timedelta(days)))

    assert update_with(Session, {"expire_date__gt": now}, session_data="later") == 2
    assert update_with(Session, {"session_data": None}, session_data="never") == 0

    assert column_with(Session, "expire_date", session_key__in=["a", "z"]) == [now]
    later = Session.objects.filter(session_data="later")
    assert {each.session_key for each in later} == {"b", "%s'"}


def test_an_expired_sign_in_opens_nothing(client, researcher):
    client.force_login(researcher)
    assert client.get("/").status_code == 200

    Session.objects.update(expire_date=timezone.now())

    assert client.get("/").status_code == 302
