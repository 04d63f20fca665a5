from importlib import import_module

from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "portal.accounts"

    def ready(self) -> None:
        # Not in portal/__init__.py, as is usual: `slipway preview` must not import Celery.
        import_module("portal.core.celery")

        from apps_catalog.versions.drafts import reviewed
        from portal.accounts.mail import reviews

        reviewed.connect(reviews.tell)
