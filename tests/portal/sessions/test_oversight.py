import pytest
from django.urls import reverse

from apps_catalog.models import AuditEntry
from portal.sessions import pauses


@pytest.fixture
def session(launches, client, admin):
    client.force_login(admin)
    return launches.launch(secret="open-sesame")


def test_an_admin_finds_a_session_by_its_user_app_or_id(client, session):
    def finds(**query):
        return f"all/{session.pk}/" in client.get(reverse("sessions:all"), query).text

    assert finds(q="Researcher sleeper", state="live")
    assert finds(q=str(session.pk)) and finds(q=str(session.pk)[:13])
    assert not finds(q="researcher matlab") and not finds(state="failed")


def test_an_admin_reads_the_masked_plan_and_that_is_audited(client, session):
    page = client.get(reverse("sessions:inspect", args=[session.pk])).text
    assert "--comment &#x27;********" in page
    assert "open-sesame" not in page
    assert AuditEntry.objects.get(action="read plan").subject == str(session.pk)


def test_djangos_admin_shows_a_session_without_its_password(client, session):
    page = client.get(reverse("admin:launches_session_change", args=[session.pk])).text
    assert "Sleeper" in page
    assert "open-sesame" not in page


def test_an_admins_cancel_is_audited_and_the_user_can_see_who_it_was(client, session):
    client.post(reverse("sessions:cancel_any", args=[session.pk]))
    session.refresh_from_db()
    assert session.state == "cancelled"
    assert session.events.filter(text__contains="by admin")
    assert AuditEntry.objects.get(action="cancel session").actor_name == "admin"
    client.force_login(session.user)
    assert "admin, an admin, cancelled this session" in client.get("/sessions/").text


def test_an_admin_pauses_and_resumes_a_cluster(client, session):
    client.post(reverse("sessions:pause"), {"cluster": "slurm", "message": "Back at noon."})
    assert pauses.message_for("slurm") == "Back at noon."
    client.post(reverse("sessions:pause"), {"cluster": "slurm", "resume": ""})
    assert pauses.message_for("slurm") is None


def test_others_may_do_none_of_this(client, session, author):
    client.force_login(author)
    assert not client.get(reverse("sessions:all")).context["page"]  # they do not own its app
    answers = [
        client.post(reverse("sessions:cancel_many"), {"sessions": [session.pk]}),
        client.get(reverse("sessions:inspect", args=[session.pk])),
        client.post(reverse("sessions:cancel_any", args=[session.pk])),
        client.post(reverse("sessions:pause"), {"cluster": "slurm", "message": "No."}),
    ]
    assert {answer.status_code for answer in answers} == {403}
