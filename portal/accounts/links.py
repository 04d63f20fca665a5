"""Single-use sign-in links. People share login nodes, so loopback alone proves nothing."""

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from portal.accounts.backend import sign_in
from portal.accounts.models import SignInLink, User


def issue(user: User, origin: str | None = None) -> str:
    # In the query, which no log of the portal records.
    query = {"code": SignInLink.issue(user)}
    return (origin or settings.SLIPWAY_ORIGIN) + reverse("accounts:link", query=query)


@login_not_required
@never_cache
@require_GET
def follow(request: HttpRequest) -> HttpResponse:
    if user := SignInLink.redeem(request.GET.get("code", "")):
        sign_in(request, user)
    elif not request.user.is_authenticated:
        return render(request, "accounts/link_used.html", status=403)
    return redirect(settings.LOGIN_REDIRECT_URL)
