"""Only a token opens the API. Cookies do not, so it needs no CSRF token."""

from django.http import HttpRequest
from ninja.security import HttpBearer

from portal.accounts.admission import admit
from portal.accounts.models import ApiToken, User


class ApiRequest(HttpRequest):
    auth: User


class Token(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if user := ApiToken.user_of(token):
            admit(user)
        return user
