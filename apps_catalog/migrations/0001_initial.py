import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Banner",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField(help_text="Markdown.")),
                (
                    "level",
                    models.CharField(
                        choices=[("info", "Info"), ("warning", "Warning"), ("danger", "Danger")],
                        default="info",
                        max_length=10,
                    ),
                ),
                ("posted_at", models.DateTimeField(auto_now=True)),
            ],
        ),
        migrations.CreateModel(
            name="Content",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("data", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="GitHost",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        help_text="Such as git.example.org, with :PORT where the URL has one.",
                        max_length=255,
                        unique=True,
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="App",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.CharField(max_length=100, unique=True)),
                ("name", models.CharField(max_length=200)),
                ("description", models.TextField(blank=True, help_text="Markdown.")),
                ("category", models.CharField(blank=True, max_length=200)),
                ("subcategory", models.CharField(blank=True, max_length=200)),
                (
                    "icon",
                    models.CharField(
                        blank=True,
                        help_text="A file of the app, or a name such as fa://desktop.",
                        max_length=200,
                    ),
                ),
                (
                    "restricted",
                    models.BooleanField(
                        default=False,
                        help_text="Only its groups, its owners and admins may launch it.",
                    ),
                ),
                ("pinned", models.BooleanField(default=False)),
                (
                    "hidden",
                    models.BooleanField(
                        default=False, help_text="Not listed; its link still works."
                    ),
                ),
                (
                    "retired",
                    models.BooleanField(default=False, help_text="Nobody can launch it any more."),
                ),
                (
                    "notice",
                    models.TextField(blank=True, help_text="Markdown, shown above the form."),
                ),
                (
                    "drafts_have_site_access",
                    models.BooleanField(
                        default=False,
                        help_text="Owners' templates run as themselves, in their own drafts.",
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "owners",
                    models.ManyToManyField(
                        blank=True, related_name="apps", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "ordering": ["name", "slug"],
            },
        ),
        migrations.CreateModel(
            name="AppVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("published", "Published"),
                            ("frozen", "Frozen copy of a draft"),
                        ],
                        default="draft",
                        max_length=10,
                    ),
                ),
                ("number", models.PositiveIntegerField(blank=True, null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("updated_at", models.DateTimeField(auto_now=True)),
                ("revision", models.PositiveIntegerField(default=0)),
                ("ready_for_review", models.BooleanField(default=False)),
                ("holds_others_work", models.BooleanField(default=False)),
                ("message", models.TextField(blank=True)),
                ("published_by_admin", models.BooleanField(default=False)),
                (
                    "override_reason",
                    models.TextField(blank=True, help_text="Why it was published with errors."),
                ),
                (
                    "site_access",
                    models.BooleanField(
                        default=False,
                        help_text="Its templates run as the user, outside the sandbox.",
                    ),
                ),
                ("digest", models.CharField(blank=True, max_length=64)),
                ("sub_apps", models.JSONField(blank=True, default=list)),
                ("form_problem", models.TextField(blank=True)),
                ("layout", models.JSONField(blank=True, default=dict)),
                (
                    "app",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to="apps_catalog.app",
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "based_on",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="apps_catalog.appversion",
                    ),
                ),
                (
                    "publisher",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "last_good_form",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="forms",
                        to="apps_catalog.content",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.AddField(
            model_name="app",
            name="current",
            field=models.ForeignKey(
                blank=True,
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="apps_catalog.appversion",
            ),
        ),
        migrations.CreateModel(
            name="AuditEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(auto_now_add=True, db_index=True)),
                ("actor_name", models.CharField(max_length=200)),
                ("action", models.CharField(db_index=True, max_length=100)),
                ("subject", models.TextField(blank=True)),
                ("detail", models.TextField(blank=True)),
                (
                    "actor",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "app",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="audit_entries",
                        to="apps_catalog.app",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "audit entries",
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="AppFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("path", models.CharField(max_length=1024)),
                ("mode", models.PositiveSmallIntegerField(default=420)),
                ("link", models.CharField(blank=True, max_length=1024)),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="files",
                        to="apps_catalog.appversion",
                    ),
                ),
                (
                    "content",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="files",
                        to="apps_catalog.content",
                    ),
                ),
            ],
            options={
                "ordering": ["path"],
            },
        ),
        migrations.CreateModel(
            name="Field",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField()),
                ("position", models.PositiveIntegerField()),
                ("row", models.PositiveIntegerField()),
                ("widget", models.TextField(blank=True)),
                ("label", models.TextField(blank=True)),
                ("default", models.TextField(blank=True)),
                ("help", models.TextField(blank=True)),
                ("fixed", models.BooleanField(default=False)),
                ("options", models.JSONField(blank=True, default=list)),
                ("attributes", models.JSONField(blank=True, default=dict)),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="fields",
                        to="apps_catalog.appversion",
                    ),
                ),
            ],
            options={
                "ordering": ["position"],
            },
        ),
        migrations.CreateModel(
            name="LaunchGroup",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=150)),
                (
                    "app",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="launch_groups",
                        to="apps_catalog.app",
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="UndoEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("path", models.CharField(max_length=1024)),
                ("mode", models.PositiveSmallIntegerField(default=420)),
                ("link", models.CharField(blank=True, max_length=1024)),
                ("step", models.PositiveIntegerField()),
                ("undone", models.BooleanField(default=False)),
                (
                    "content",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="undo_entries",
                        to="apps_catalog.content",
                    ),
                ),
                (
                    "draft",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="undo_entries",
                        to="apps_catalog.appversion",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "undo entries",
            },
        ),
        migrations.AddConstraint(
            model_name="appversion",
            constraint=models.UniqueConstraint(
                fields=("app", "number"), name="one_version_per_number"
            ),
        ),
        migrations.AddConstraint(
            model_name="appversion",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "draft")),
                fields=("app", "author"),
                name="one_draft_per_author",
            ),
        ),
        migrations.AddConstraint(
            model_name="appfile",
            constraint=models.UniqueConstraint(fields=("version", "path"), name="one_per_path"),
        ),
        migrations.AddConstraint(
            model_name="launchgroup",
            constraint=models.UniqueConstraint(fields=("app", "name"), name="one_launch_group"),
        ),
    ]
