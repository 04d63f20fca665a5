"""Every page needs a signed-in user, unless its view says `login_not_required`."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse
from django_htmx.middleware import HtmxDetails


class SignInRequiredMiddleware(LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        if HtmxDetails(request):
            # A redirect would put the sign-in page in a fragment, or lose what the user typed.
            text = "You are signed out. Sign in again in another tab, then carry on here."
            return HttpResponse(text, content_type="text/plain", status=401)
        return super().handle_no_permission(request, view_func)
