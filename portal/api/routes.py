"""The routes. Each docstring is its text in the OpenAPI document."""

from typing import Annotated, Any
from uuid import UUID, uuid4

from django.db.models import QuerySet
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from ninja import Header, Path, Router, Status
from ninja.pagination import paginate
from ninja.responses import codes_4xx

from apps_catalog.models import App
from portal.accounts.models import IdempotencySecret, User
from portal.api import refusals, schemas
from portal.api.auth import ApiRequest
from portal.api.strictness import check_query, strict_plan
from portal.launch import rate_limit
from portal.launch.chosen_app import ChosenApp
from portal.launch.posted import page_values
from portal.sessions import actions
from portal.sessions.models import Session, State
from portal.usage.reading import note_watched
from slipway.model.diagnostics import errors_in

router = Router()
_REFUSED = {codes_4xx: schemas.Refusal}
_IN_PATH: Any = Path(..., example=schemas.EXAMPLE_APP, description="The app's slug.")  # type: ignore[type-arg]
_PAGING = tuple(schemas.Pages.Input.model_fields)
_WAIT_FOR_JOB_SECONDS = 1


@router.get("apps", response=list[schemas.App], tags=["apps"])
@paginate(schemas.Pages)
def list_apps(request: ApiRequest) -> QuerySet[App]:
    """The apps of your catalog."""
    check_query(request, *_PAGING)
    return App.objects.listed_for(request.auth)


@router.post("apps/{slug}/preview", response={200: schemas.Preview, **_REFUSED}, tags=["apps"])
def preview(
    request: ApiRequest,
    slug: Annotated[schemas.Slug, _IN_PATH],
    choices: schemas.Choices,
) -> HttpResponse:
    """What a launch with these values would submit. Mistakes come as `diagnostics`."""
    check_query(request)
    rate_limit.count(request.auth, "previews")
    chosen = ChosenApp.named(request.auth, slug, choices.sub_app or "")
    return JsonResponse(strict_plan(chosen, choices, str(uuid4())).as_json())


@router.post(
    "sessions", response={frozenset({200, 201}): schemas.Session, **_REFUSED}, tags=["sessions"]
)
def launch(
    request: ApiRequest,
    order: schemas.Launch,
    key: str = Header("", alias="Idempotency-Key"),  # type: ignore[type-arg]
) -> Any:
    """Launches an app. The same `Idempotency-Key` again gives the first session, with status 200.

    The session may still be `submitting`: ask for it again to learn its job id.
    """
    check_query(request)
    user = request.auth
    session_id = IdempotencySecret.session_id(user, key) if key else uuid4()
    if key and (first := Session.objects.filter(pk=session_id, user=user).first()):
        return Status(200, first)
    rate_limit.count(user, "refused launches")
    chosen = ChosenApp.named(user, order.app, order.sub_app or "")
    plan = strict_plan(chosen, order, str(session_id))
    if errors := errors_in(plan.diagnostics):
        return refusals.of_diagnostics(errors, 422)
    session = actions.launch(user, chosen.version, plan, page_values(plan.form), order.sub_app)
    return Status(201, actions.wait_for_outcome(session, _WAIT_FOR_JOB_SECONDS))


@router.get("sessions", response=list[schemas.Session], tags=["sessions"])
@paginate(schemas.Pages)
def list_sessions(request: ApiRequest, state: State | None = None) -> QuerySet[Session]:
    """Your sessions, newest first."""
    check_query(request, "state", *_PAGING)
    sessions = _sessions_of(request.auth)
    return sessions.filter(state=state) if state else sessions


@router.get(
    "sessions/{uuid:session_id}", response={200: schemas.Session, **_REFUSED}, tags=["sessions"]
)
def get_session(request: ApiRequest, session_id: UUID) -> Session:
    """One of your sessions, as it was last seen. This never calls the scheduler."""
    check_query(request)
    session = get_object_or_404(_sessions_of(request.auth), pk=session_id)
    note_watched([session])
    return session


@router.delete(
    "sessions/{uuid:session_id}", response={200: schemas.Session, **_REFUSED}, tags=["sessions"]
)
def cancel(request: ApiRequest, session_id: UUID) -> Session:
    """Cancels a session. Its state becomes `cancelled` once the scheduler has agreed."""
    check_query(request)
    return actions.cancel(get_object_or_404(_sessions_of(request.auth), pk=session_id))


def _sessions_of(user: User) -> QuerySet[Session]:
    return Session.objects.of(user).select_related("usage", "version__app")
