"""Every page needs a signed-in user, unless its view says `login_not_required`."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth import logout
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse
from django_htmx.middleware import HtmxDetails

from portal.accounts import admission, front
from portal.accounts.models import User
from portal.accounts.unix import AccountRefused


class SignInRequiredMiddleware(LoginRequiredMiddleware):
    def process_view(
        self, request: HttpRequest, view_func: Callable[..., Any], *arguments: Any
    ) -> Any:
        if getattr(view_func, "login_required", True):
            _identify(request)
        return super().process_view(request, view_func, *arguments)

    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        if HtmxDetails(request):
            # A redirect would put the sign-in page in a fragment, or lose what the user typed.
            text = "You are signed out. Sign in again in another tab, then carry on here."
            return HttpResponse(text, content_type="text/plain", status=401)
        return super().handle_no_permission(request, view_func)


def _identify(request: HttpRequest) -> None:
    try:
        if settings.SLIPWAY_USER_HEADER:
            front.follow_header(request)
        if isinstance(request.user, User):
            admission.admit(request.user)
    except AccountRefused:
        logout(request)
        raise
