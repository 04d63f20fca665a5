"""Django's settings, all from the environment. Importing them writes nothing."""

from portal.settings.clusters import *  # noqa: F403
from portal.settings.environment import *  # noqa: F403
from portal.settings.logs import *  # noqa: F403
from portal.settings.mail import *  # noqa: F403
from portal.settings.monitoring import *  # noqa: F403
from portal.settings.pages import *  # noqa: F403
from portal.settings.proxy import *  # noqa: F403
from portal.settings.security import *  # noqa: F403
from portal.settings.sessions import *  # noqa: F403
from portal.settings.sign_in import *  # noqa: F403
from portal.settings.storage import *  # noqa: F403
from portal.settings.workers import *  # noqa: F403
