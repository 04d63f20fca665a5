"""What a user does to keep a session: ask for another hour, or say that it is not idle."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.http import require_POST

from portal.sessions import actions
from portal.sessions.models import Session
from portal.sessions.views.cards import changed, own_session


@require_POST
def add_an_hour(request: HttpRequest, session_id: UUID) -> HttpResponse:
    """`added` is the number of hours that the page knew of, so a double click adds one."""
    session = own_session(request, session_id)
    _note_input(session)
    if request.POST.get("added") == str(session.added_hours):
        actions.ask_for_an_hour(session)
    return changed(request)


@require_POST
def keep(request: HttpRequest, session_id: UUID) -> HttpResponse:
    _note_input(own_session(request, session_id))
    return changed(request)


def _note_input(session: Session) -> None:
    Session.objects.filter(pk=session.pk).update(input_at=timezone.now())
