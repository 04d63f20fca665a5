"""The portal's settings, on a data folder that lasts as long as the test run."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

from portal.core import data_folder

for _name in list(os.environ):
    if _name.startswith("SLIPWAY_") or _name in ("DATABASE_URL", "REDIS_URL", "EMAIL_URL"):
        del os.environ[_name]

_ROOT = Path(tempfile.mkdtemp(prefix="slipway-tests-"))
atexit.register(shutil.rmtree, _ROOT, ignore_errors=True)
os.environ["SLIPWAY_DATA"] = str(_ROOT / "data")
os.environ["SLIPWAY_SESSIONS_ROOT"] = str(_ROOT / "sessions")
# Without a file of their own, Slurm's programs would search the network for a cluster.
os.environ["SLURM_CONF"] = os.devnull
data_folder.create(data_folder.location())

from portal.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # the real one is slow
WHITENOISE_AUTOREFRESH = True  # or each test client would scan the static files
# In a file, so that threads wait for each other as they do in a real portal.
DATABASES["default"]["TEST"] = {"NAME": str(_ROOT / "tests.sqlite3")}  # noqa: F405
DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"  # noqa: F405
