"""The page where a user chooses which mails they get, and where."""

from typing import cast

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from apps_catalog.access.roles import is_author
from portal.accounts.mail import outbox
from portal.accounts.models import MailKind, User

_FOR_AUTHORS = (MailKind.REVIEWS, MailKind.REPORTS)


class _Address(forms.Form):
    address = forms.EmailField(
        required=False, max_length=254, widget=forms.EmailInput({"class": "form-control"})
    )


@require_http_methods(["GET", "HEAD", "POST"])
def page(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    offered = [kind for kind in MailKind if kind not in _FOR_AUTHORS or is_author(user)]
    form = _Address(initial={"address": user.mail_address})
    if request.method == "POST":
        form, wanted = _Address(request.POST), request.POST.getlist("kinds")
        user.muted_mail = [
            kind
            for kind in MailKind
            if kind not in wanted
            if kind in offered or kind in user.muted_mail
        ]
        if form.is_valid():
            user.mail_address = form.cleaned_data["address"]
            user.save(update_fields=["mail_address", "muted_mail"])
            messages.success(request, "Saved.")
            return redirect("accounts:mail")
    context = {
        "form": form,
        "is_set_up": outbox.is_set_up(),
        "kinds": [(kind.value, kind.label, kind not in user.muted_mail) for kind in offered],
    }
    return render(request, "accounts/mail.html", context, status=422 if form.errors else 200)
