import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("apps_catalog", "0002_undo_entry_base_number"),
    ]

    operations = [
        migrations.AddField(
            model_name="app",
            name="source",
            field=models.TextField(blank=True, default="studio", editable=False),
        ),
        migrations.CreateModel(
            name="FailedTrial",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64)),
                ("errors", models.TextField()),
                (
                    "app",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="failed_trials",
                        to="apps_catalog.app",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("app", "digest"), name="one_failed_trial")
                ],
            },
        ),
    ]
