from django.apps import AppConfig


class SessionsConfig(AppConfig):
    name = "portal.sessions"
    label = "launches"  # django.contrib.sessions has the obvious one
    verbose_name = "Sessions"
