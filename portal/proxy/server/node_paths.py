"""/node/HOST/PORT/… keeps its path on the way to the app; /rnode/HOST/PORT/… loses the prefix."""

import re
from typing import NamedTuple
from urllib.parse import unquote

_ROUTE = re.compile(r"(/(r?)node/([\w.:%-]{1,255})/([0-9]{1,5}))(/.*)?", re.ASCII)


class Route(NamedTuple):
    prefix: str
    is_stripped: bool
    host: str
    port: int
    rest: str

    @property
    def app_path(self) -> str:
        return (self.rest or "/") if self.is_stripped else self.prefix + self.rest


def route_of(path: str) -> Route | None:
    if not (found := _ROUTE.fullmatch(path)):
        return None
    return Route(found[1], bool(found[2]), unquote(found[3]), int(found[4]), found[5] or "")
