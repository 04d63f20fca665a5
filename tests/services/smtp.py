"""A real SMTP server on loopback, which keeps what it is sent."""

import email
import email.policy

import pytest
from aiosmtpd.controller import Controller

from tests.services.ports import free_port


class MailServer:
    def __init__(self):
        self.port, self.mails, self.refusals = free_port(), [], {}
        self.url = f"smtp://127.0.0.1:{self.port}"

    def start(self):
        self._controller = Controller(self, "127.0.0.1", self.port, ready_timeout=60)
        self._controller.start()

    def stop(self):
        self._controller.stop()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refusals:
            return self.refusals[address]
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    @property
    def subjects(self):
        return [(mail["To"], mail["Subject"]) for mail in self.mails]


@pytest.fixture
def smtp(settings):
    """The portal in this process uses it. Give `smtp.url` to any other as EMAIL_URL."""
    server = MailServer()
    server.start()
    settings.EMAIL_URL, settings.SLIPWAY_MAIL_DOMAIN = server.url, "example.org"
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", server.port
    yield server
    server.stop()
