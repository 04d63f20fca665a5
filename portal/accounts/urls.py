from django.contrib.auth.views import LogoutView
from django.urls import include, path

from portal.accounts import links, tokens, views
from portal.accounts.mail import choices

app_name = "accounts"
_routes = [
    path("sign-in/", views.SignIn.as_view(), name="sign_in"),
    path("sign-out/", LogoutView.as_view(), name="sign_out"),
    path("link/", links.follow, name="link"),
    path("oidc/", views.through_provider, name="oidc"),
    path("oidc/callback/", views.through_provider, {"returning": True}, name="oidc_callback"),
    path("password/", views.ChangePassword.as_view(), name="password"),
    path("mail/", choices.page, name="mail"),
    path("tokens/", tokens.page, name="tokens"),
    path("tokens/<int:token_id>/revoke/", tokens.revoke, name="revoke_token"),
]
urlpatterns = [path("accounts/", include(_routes))]
