"""The sign-in page, and the routes to and from an OIDC provider."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from apps_catalog.versions import audit
from portal.accounts import admission, lockouts
from portal.accounts.unix import AccountRefused


class _SignInForm(AuthenticationForm):
    error_messages = {"invalid_login": "The username or the password is wrong."}

    def confirm_login_allowed(self, user: Any) -> None:
        try:
            admission.admit(user)
        except AccountRefused as refusal:
            raise ValidationError(str(refusal)) from None


class SignIn(views.LoginView):
    template_name = "accounts/sign_in.html"
    form_class = _SignInForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(**kwargs) | {
            "passwords": settings.SLIPWAY_PASSWORDS,
            "provider": settings.SLIPWAY_OIDC_ISSUER and settings.SLIPWAY_OIDC_NAME,
            "has_front": bool(settings.SLIPWAY_USER_HEADER),
            "is_personal": not settings.SLIPWAY_SITE,
        }

    def form_valid(self, form: Any) -> HttpResponse:
        return lockouts.remember_browser(super().form_valid(form), form.get_user())


class ChangePassword(views.PasswordChangeView):
    template_name = "accounts/password.html"
    success_url = "/"

    def get_form(self, form_class: Any = None) -> Any:
        form = super().get_form(form_class)
        if not (settings.SLIPWAY_PASSWORDS and form.user.has_usable_password()):
            raise PermissionDenied("You sign in without a password, so there is none to change.")
        for field in form.fields.values():
            field.widget.attrs["class"] = "form-control"
        return form

    def form_valid(self, form: Any) -> HttpResponse:
        messages.success(self.request, "Your password is changed.")
        audit.record(form.user, "changed their password", form.user)
        return lockouts.remember_browser(super().form_valid(form), form.user)


@login_not_required
@never_cache
@require_GET
def through_provider(request: HttpRequest, returning: bool = False) -> HttpResponse:
    if not settings.SLIPWAY_OIDC_ISSUER:
        raise Http404
    from portal.accounts import oidc  # its cryptography takes memory that most portals can spare

    return oidc.finish(request) if returning else oidc.start(request)
