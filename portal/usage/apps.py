from django.apps import AppConfig
from django.db.models.signals import pre_delete


class UsageConfig(AppConfig):
    name = "portal.usage"

    def ready(self) -> None:
        from portal.sessions.views.cards import cards_shown
        from portal.sessions.worker.remove import deleting_files
        from portal.usage import ledger, reading

        cards_shown.connect(reading.note_watched)
        deleting_files.connect(reading.read_before_removal)
        pre_delete.connect(ledger.enter_before_deletion, "launches.Session")
