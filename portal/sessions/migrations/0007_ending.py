from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("apps_catalog", "0004_sources_of_existing_apps"),
        ("launches", "0006_expected_start_and_switching"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="session",
            name="ending",
            field=models.CharField(blank=True, max_length=10),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(fields=["ended_at"], name="sessions_by_end"),
        ),
    ]
