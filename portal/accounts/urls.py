from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from portal.accounts import tokens

app_name = "accounts"
urlpatterns = [
    path(
        "accounts/sign-in/",
        LoginView.as_view(template_name="accounts/sign_in.html"),
        name="sign_in",
    ),
    path("accounts/sign-out/", LogoutView.as_view(), name="sign_out"),
    path("accounts/tokens/", tokens.page, name="tokens"),
    path("accounts/tokens/<int:token_id>/revoke/", tokens.revoke, name="revoke_token"),
]
