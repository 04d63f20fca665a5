"""The deployment files, with this test's names, ports and folders in the place of a site's."""

import re
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
PATH = f"{Path(sys.executable).parent}:/usr/sbin:/usr/bin:/bin"


def shipped(name, replacements):
    """In one pass, so that no replacement is replaced again."""
    pattern = "|".join(map(re.escape, replacements))
    text = (CHECKOUT / name).read_text()
    return re.sub(pattern, lambda found: str(replacements[found[0]]), text)
