import hashlib
from typing import Any

from django.conf import settings
from django.db import migrations


def seed(apps: Any, schema_editor: Any) -> None:
    """Ids came from Django's `salted_hmac`. Its derived key keeps them, and hides SECRET_KEY."""
    value = hashlib.sha256(f"idempotency-key{settings.SECRET_KEY}".encode()).hexdigest()
    secrets = apps.get_model("accounts", "IdempotencySecret").objects
    secrets.get_or_create(pk=1, defaults={"value": value})


class Migration(migrations.Migration):
    dependencies = [("accounts", "0002_token_lifetimes_and_idempotency_secret")]

    operations = [migrations.RunPython(seed, migrations.RunPython.noop)]
