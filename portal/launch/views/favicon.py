"""Browsers ask for this on pages that name no icon, such as those of Django's admin."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.templatetags.static import static


@login_not_required
def favicon(request: HttpRequest) -> HttpResponse:
    return redirect(static("img/mark.svg"))
