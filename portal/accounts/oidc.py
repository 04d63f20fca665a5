"""Sign-in through an OpenID Connect provider."""

import logging
from functools import cache
from typing import Any

import jwt
import requests
from django.conf import settings
from django.contrib import messages
from django.core.exceptions import SuspiciousOperation
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from mozilla_django_oidc import auth, views
from mozilla_django_oidc.utils import import_from_settings

from portal.accounts import admission
from portal.accounts.backend import sign_in
from portal.accounts.models import User
from portal.accounts.unix import AccountRefused

logger = logging.getLogger(__name__)

_DISCOVERED = {
    "OIDC_OP_AUTHORIZATION_ENDPOINT": "authorization_endpoint",
    "OIDC_OP_TOKEN_ENDPOINT": "token_endpoint",
    "OIDC_OP_USER_ENDPOINT": "userinfo_endpoint",
    "OIDC_OP_JWKS_ENDPOINT": "jwks_uri",
}
_TROUBLE = (requests.RequestException, jwt.PyJWTError, SuspiciousOperation, KeyError)


@cache
def _discover(issuer: str) -> dict[str, Any]:
    url = f"{issuer.rstrip('/')}/.well-known/openid-configuration"
    answer = requests.get(url, timeout=settings.OIDC_TIMEOUT)
    answer.raise_for_status()
    return dict(answer.json())


def _setting(name: str, *default: object) -> Any:
    if name in _DISCOVERED:
        return _discover(settings.SLIPWAY_OIDC_ISSUER)[_DISCOVERED[name]]
    return import_from_settings(name, *default)


class _Provider(auth.OIDCAuthenticationBackend):  # type: ignore[misc]
    get_settings = staticmethod(_setting)

    def get_or_create_user(self, access_token: str, id_token: str, payload: Any) -> User:
        # The library has checked the signature and the nonce, but not whom the token is for.
        audience = _as_list(payload.get("aud"))
        issuer = _discover(settings.SLIPWAY_OIDC_ISSUER)["issuer"]
        if settings.OIDC_RP_CLIENT_ID not in audience or payload.get("iss") != issuer:
            raise jwt.InvalidTokenError("The ID token is for another client or issuer.")
        details = self.get_userinfo(access_token, id_token, payload)
        if details["sub"] != payload["sub"]:
            raise jwt.InvalidTokenError("The user's details are about another subject.")
        return _user_for(payload | details)


def _as_list(claim: object) -> list[str]:
    return [str(each) for each in (claim if isinstance(claim, list) else [claim]) if each]


def _user_for(claims: dict[str, Any]) -> User:
    claim, subject = settings.SLIPWAY_OIDC_USER_CLAIM, str(claims["sub"])
    if not claims.get(claim):
        raise AccountRefused(
            f"The provider sent no “{claim}”. Ask an admin to check SLIPWAY_OIDC_USER_CLAIM."
        )
    # Some providers send this claim as text.
    if claim == "email" and str(claims.get("email_verified")).lower() == "false":
        raise AccountRefused("The provider has not verified your email address. Do that first.")
    # The subject never changes, whereas some providers let people choose another name.
    user = User.objects.filter(oidc_subject=subject).first()
    user = user or admission.vouched_user(admission.username_for(str(claims[claim])))
    if user.oidc_subject not in ("", subject):
        raise AccountRefused(f"“{user}” belongs to another identity. Ask an admin about it.")
    admission.admit(user, _as_list(claims.get(settings.SLIPWAY_OIDC_GROUPS_CLAIM)))
    user.oidc_subject, user.email = subject, str(claims.get("email") or user.email)[:254]
    user.save(update_fields=["oidc_subject", "email"])
    return user


class _Start(views.OIDCAuthenticationRequestView):  # type: ignore[misc]
    get_settings = staticmethod(_setting)


def start(request: HttpRequest) -> HttpResponse:
    try:
        response: HttpResponse = _Start.as_view()(request)
    except _TROUBLE as trouble:
        return _failed(request, trouble)
    return response


def finish(request: HttpRequest) -> HttpResponse:
    """Not the library's view: Django's `authenticate` would swallow the reason for a refusal."""
    attempt = request.session.get("oidc_states", {}).pop(request.GET.get("state"), None)
    request.session.modified = True
    if not request.GET.get("code"):
        return _back_to_sign_in(request, "The provider did not sign you in.")
    if not attempt:
        return _back_to_sign_in(request, "This sign-in has expired. Start it again.")
    try:
        user = _Provider().authenticate(
            request, nonce=attempt["nonce"], code_verifier=attempt["code_verifier"]
        )
    except AccountRefused as refusal:
        return _back_to_sign_in(request, str(refusal))
    except _TROUBLE as trouble:
        return _failed(request, trouble)
    if not user:
        return _failed(request, ValueError("Its answer was not accepted."))
    target = request.session.pop("oidc_login_next", None)
    sign_in(request, user)
    return redirect(target or settings.LOGIN_REDIRECT_URL)


def _failed(request: HttpRequest, trouble: Exception) -> HttpResponse:
    logger.error("Sign-in through %s failed: %r", settings.SLIPWAY_OIDC_ISSUER, trouble)
    text = "The provider gave no usable answer. Try again; the cause is in the portal's log."
    return _back_to_sign_in(request, text)


def _back_to_sign_in(request: HttpRequest, text: str) -> HttpResponse:
    messages.error(request, text)
    return redirect(settings.LOGIN_URL)
