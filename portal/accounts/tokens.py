"""The page where users make and revoke their API tokens."""

from typing import cast
from uuid import uuid4

from django import forms
from django.contrib import messages
from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from apps_catalog.versions import audit
from portal.accounts.models import ApiToken, User

_LIFETIMES = {1: "1 day", 7: "7 days", 30: "30 days", 90: "90 days", ApiToken.MOST_DAYS: "1 year"}


class _TokenForm(forms.Form):
    name = forms.CharField(max_length=100)
    days = forms.TypedChoiceField(
        choices=_LIFETIMES,
        coerce=int,
        required=False,
        initial=ApiToken.USUAL_DAYS,
        empty_value=ApiToken.USUAL_DAYS,  # type: ignore[arg-type]
        widget=forms.Select({"class": "form-select"}),
    )
    form_id = forms.UUIDField(required=False)


@never_cache
def page(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    form = _TokenForm(request.POST or None)
    secret = None
    if form.is_valid():
        name, days = form.cleaned_data["name"], form.cleaned_data["days"]
        try:
            with transaction.atomic():
                secret = ApiToken.issue(user, **form.cleaned_data)
                audit.record(user, "made an API token", name, f"It lasts {_LIFETIMES[days]}.")
        except IntegrityError:
            messages.info(
                request,
                "This form has made its token already, and a token is shown only once. "
                "If you did not copy it, revoke it and make another.",
            )
            return redirect("accounts:tokens")
        form = _TokenForm()
    context = {"form": form, "form_id": uuid4(), "secret": secret, "tokens": user.api_tokens.all()}
    return render(request, "accounts/tokens.html", context)


@require_POST
def revoke(request: HttpRequest, token_id: int) -> HttpResponse:
    token = get_object_or_404(ApiToken, pk=token_id, user=request.user)
    token.delete()
    audit.record(token.user, "revoked an API token", token.name)
    messages.success(request, f"The token “{token.name}” no longer works.")
    return redirect("accounts:tokens")
