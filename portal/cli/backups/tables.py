"""The tables as they were after some migrations, whatever the models are now."""

from collections.abc import Iterable

from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

FORMAT = "slipway-backup-1"


def tables_after(
    migrations: Iterable[tuple[str, str]], loader: MigrationLoader
) -> dict[str, type[Model]]:
    """These models are private copies, so a caller may change them."""
    models = loader.project_state(list(migrations)).apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in models if not model._meta.proxy}
