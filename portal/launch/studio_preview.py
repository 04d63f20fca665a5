"""The live form for the studio, which cannot import the portal and finds this by a setting."""

import uuid
from functools import cached_property
from typing import Any

from apps_catalog.access.people import Account
from apps_catalog.models import AppVersion
from apps_catalog.versions.engine import last_good_app
from portal.launch.chosen_app import ChosenApp
from portal.launch.display.page import live_context
from slipway.model.app import App


class _LastGood(ChosenApp):
    @cached_property
    def app(self) -> App:
        return last_good_app(self.version, self.user, self.sub_app)


def live_form(user: Account, draft: AppVersion, sub_app: str) -> dict[str, Any]:
    """It opens with the last form that parsed. The page's first preview says what is wrong."""
    chosen = _LastGood(user, draft, sub_app)
    return live_context(chosen, chosen.plan({}, str(uuid.uuid4())))
