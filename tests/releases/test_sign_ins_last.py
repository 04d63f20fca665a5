"""An upgrade signs nobody out."""

from datetime import timedelta

from django.contrib.sessions.models import Session
from django.utils import timezone

from portal.accounts.models import User

# As the first release stored it, for the user and the secret key below.
STORED = (
    ".eJxVjMEKwyAQRP_Fc5GsWTX21i-RdVUsLUmJegr99yaQQ8ocBt5jZhOeeiu-17T6ZxR3YcXtygLxK82H-Cxro7ck5qXPrc"
    "rTyMcJ_neFajneYLQOSE2ahqzB7GFAxL0icjSkkzIGFEEYAdll0BodTpnZ2qSC-P4AnpAzvA"
    ":1xibKi:iM8dZYUw7GgOYqaoef5fzMOBT6MWw7hasx8cxDXvOG4"
)


def test_a_sign_in_from_the_first_release_still_holds(db, client, settings):
    settings.SECRET_KEY = "a-key-for-this-test-only"
    user = User.objects.create(pk=7, username="early", password="!")
    tomorrow = timezone.now() + timedelta(days=1)
    Session.objects.create(session_key="k" * 32, session_data=STORED, expire_date=tomorrow)
    client.cookies[settings.SESSION_COOKIE_NAME] = "k" * 32

    assert client.get("/accounts/tokens/").context["user"] == user
