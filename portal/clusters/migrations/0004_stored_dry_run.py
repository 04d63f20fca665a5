from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("clusters", "0003_question_must_wait"),
        ("launches", "0005_rewrite_database_files"),  # which uses the table's old name
    ]

    operations = [migrations.RenameModel("Question", "StoredDryRun")]
