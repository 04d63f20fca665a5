"""The page where users make and revoke their API tokens."""

from typing import cast

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from apps_catalog import audit
from portal.accounts.models import ApiToken, User


class _TokenForm(forms.Form):
    name = forms.CharField(max_length=100)


@never_cache
def page(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    form = _TokenForm(request.POST or None)
    secret = None
    if form.is_valid():
        secret = ApiToken.issue(user, form.cleaned_data["name"])
        audit.record(user, "made an API token", form.cleaned_data["name"])
        form = _TokenForm()
    context = {"form": form, "secret": secret, "tokens": user.api_tokens.all()}
    return render(request, "accounts/tokens.html", context)


@require_POST
def revoke(request: HttpRequest, token_id: int) -> HttpResponse:
    token = get_object_or_404(ApiToken, pk=token_id, user=request.user)
    token.delete()
    audit.record(token.user, "revoked an API token", token.name)
    messages.success(request, f"The token “{token.name}” no longer works.")
    return redirect("accounts:tokens")
