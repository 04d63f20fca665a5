"""A database keeps the bytes of changed rows in its files, so those are written anew."""

from typing import Any

from django.db import OperationalError, migrations

_TABLES = ("launches_session", "launches_sessionevent", "launches_report", "clusters_question")


def rewrite_files(apps: Any, schema_editor: Any) -> None:
    connection = schema_editor.connection
    if connection.in_atomic_block:  # a restore is making empty tables for a newer backup
        return
    # Only the latest answer of "Ask the scheduler" is kept, and it may quote a password.
    apps.get_model("clusters", "Question").objects.update(answer="")
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(f"VACUUM (FULL, ANALYZE) {', '.join(_TABLES)}")
        elif connection.vendor == "sqlite":
            cursor.execute("VACUUM")
            is_busy, *_ = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            if is_busy:
                raise OperationalError("Another process is reading it. Stop that, and try again.")


class Migration(migrations.Migration):
    atomic = False  # VACUUM cannot run in a transaction

    dependencies = [
        ("launches", "0004_take_passwords_out"),
        ("clusters", "0001_initial"),
    ]

    operations = [migrations.RunPython(rewrite_files, migrations.RunPython.noop)]
