from typing import Any

from django.db import migrations


def tell_sources(apps: Any, schema_editor: Any) -> None:
    """The audit log tells imported apps from the studio's, but not where an import came from."""
    database = schema_editor.connection.alias
    entries = apps.get_model("apps_catalog", "AuditEntry").objects.using(database)
    imports = entries.filter(action="import", app__isnull=False).order_by("pk")
    last_messages = dict(imports.values_list("app", "detail"))
    catalog = apps.get_model("apps_catalog", "App").objects.using(database)
    for pk, message in last_messages.items():
        catalog.filter(pk=pk).update(source="starter" if message == "Comes with Slipway" else "")


class Migration(migrations.Migration):
    dependencies = [("apps_catalog", "0003_app_source_and_failed_trials")]

    operations = [migrations.RunPython(tell_sources, migrations.RunPython.noop)]
