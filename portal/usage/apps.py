from django.apps import AppConfig


class UsageConfig(AppConfig):
    name = "portal.usage"

    def ready(self) -> None:
        from portal.sessions.views.cards import cards_shown
        from portal.sessions.worker.remove import deleting_files
        from portal.usage import reading

        cards_shown.connect(reading.note_watched)
        deleting_files.connect(reading.read_before_removal)
