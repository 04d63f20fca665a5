"""Django's settings, all from the environment. Importing them writes nothing."""

from typing import TYPE_CHECKING

from portal.settings.environment import *  # noqa: F403
from portal.settings.logs import *  # noqa: F403
from portal.settings.packages import own_settings
from portal.settings.pages import *  # noqa: F403
from portal.settings.security import *  # noqa: F403
from portal.settings.sign_in import *  # noqa: F403
from portal.settings.storage import *  # noqa: F403
from portal.settings.workers import *  # noqa: F403

if TYPE_CHECKING:  # mypy cannot follow the last line
    from portal.clusters.settings import *  # noqa: F403
    from portal.monitoring.settings import *  # noqa: F403
    from portal.proxy.settings import *  # noqa: F403
    from portal.sessions.settings import *  # type: ignore[has-type]  # noqa: F403

globals().update(own_settings())
