import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("launches", "0007_ending"),
    ]

    operations = [
        migrations.CreateModel(
            name="Usage",
            fields=[
                (
                    "session",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="usage",
                        serialize=False,
                        to="launches.session",
                    ),
                ),
                ("run_started_at", models.DateTimeField(null=True)),
                ("requested_cores", models.FloatField(null=True)),
                ("requested_memory_bytes", models.FloatField(null=True)),
                ("requested_gpus", models.FloatField(null=True)),
                ("read_at", models.DateTimeField(null=True)),
                ("watched_until", models.DateTimeField(null=True)),
                ("is_final", models.BooleanField(default=False)),
                ("sampled_at", models.DateTimeField(null=True)),
                ("cpu_cores", models.FloatField(null=True)),
                ("memory_bytes", models.BigIntegerField(null=True)),
                ("gpu_percent", models.FloatField(null=True)),
                ("seconds", models.FloatField(null=True)),
                ("core_seconds", models.FloatField(null=True)),
                ("gpu_seconds", models.FloatField(null=True)),
                ("gpus", models.PositiveIntegerField(default=0)),
                ("peak_cores", models.FloatField(null=True)),
                ("peak_memory_bytes", models.BigIntegerField(null=True)),
                ("memory_limit_bytes", models.BigIntegerField(null=True)),
                ("memory_kills", models.PositiveIntegerField(default=0)),
                ("worked_at", models.DateTimeField(null=True)),
                ("points", models.JSONField(default=list)),
            ],
        ),
    ]
