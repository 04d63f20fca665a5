"""Log lines, as JSON for a site's collector or as text for a terminal."""

import json
import logging
import re
from datetime import UTC, datetime

# Only these extras are written: Django attaches whole requests, and Celery whole messages.
_DETAILS = ("session_id", "cluster", "user", "method", "route", "status", "milliseconds")
# Nothing logs a secret on purpose, but a library's error may quote a URL or a header.
_SECRETS = re.compile(
    r"(?<=Bearer )[\w.~+/=-]{16,}"
    r"|\bslipway_[\w-]{43}"
    r"|(?P<kept>://[^\s/:@]*:)[^\s/@]+(?=@)"
    r"|(?P<name>[?&](?:code|token|ticket|password)=)[^\s&\"']+"
)


def _without_secrets(text: str) -> str:
    return _SECRETS.sub(r"\g<kept>\g<name>********", text)


def _details(record: logging.LogRecord) -> dict[str, object]:
    return {name: vars(record)[name] for name in _DETAILS if vars(record).get(name) is not None}


class Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": _without_secrets(record.getMessage()),
            **_details(record),
        }
        if record.exc_info:
            line["exception"] = _without_secrets(self.formatException(record.exc_info))
        return json.dumps(line, default=str)


class Text(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        details = [f"{name}={value}" for name, value in _details(record).items()]
        time = self.formatTime(record, "%H:%M:%S")
        return " ".join([time, record.levelname.lower(), record.message, *details])

    def format(self, record: logging.LogRecord) -> str:
        return _without_secrets(super().format(record))
