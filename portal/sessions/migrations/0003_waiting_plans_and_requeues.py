import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("launches", "0002_sessions_of_user_by_state"),
    ]

    operations = [
        migrations.CreateModel(
            name="WaitingPlan",
            fields=[
                (
                    "session",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="launches.session",
                    ),
                ),
                ("sealed", models.BinaryField()),
            ],
        ),
        migrations.AddField(
            model_name="session",
            name="cancelled_by",
            field=models.CharField(blank=True, max_length=150),
        ),
        migrations.AddField(
            model_name="session",
            name="has_passwords",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="session",
            name="left_files",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="session",
            name="staged",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="session",
            name="job_run",
            field=models.CharField(blank=True, max_length=255),
        ),
        migrations.AddField(
            model_name="session",
            name="notice",
            field=models.TextField(blank=True),
        ),
    ]
