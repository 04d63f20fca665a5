"""What the portal and a worker say to each other: one line of JSON for each message.

A request names several templates, and gets one answer for each. Template code can forge answers,
so they are decoded into these types and checked before anything believes them.
"""

from typing import Any, Literal

from msgspec import Struct

from slipway.model.command import Question, Result
from slipway.model.inventory import Inventory
from slipway.render.outline import Outline
from slipway.render.rendered import Piece, Role, SchedulerCall

Task = Literal["render", "trace", "outline", "names"]  # names: only those of the outline


class SentFile(Struct):
    content: bytes
    mode: int
    link: str | None


class Setup(Struct):
    """Sent once, when a new worker is given to a user and an app."""

    app: str
    root: str | None
    user: dict[str, Any]
    group_ids: dict[str, int]
    read_only_paths: list[str]
    clusters: dict[str, Any]
    settings: dict[str, Any]
    environment: dict[str, str]
    initializers: dict[str, str]  # source by path
    locales: list[str]  # the YAML of the site's I18n texts
    site_access: bool


class WorkerRequest(Struct, omit_defaults=True):
    serial: int
    task: Task
    seconds: int
    templates: list[tuple[str, Role]]
    values: dict[str, Any]
    session: dict[str, Any]
    connection: dict[str, Any]
    cluster: str | None = None
    setup: Setup | None = None
    sources: dict[str, str] | None = None  # of the templates that changed
    files: dict[str, SentFile | None] | None = None  # those that changed; None is removed
    inventory: tuple[Inventory | None] | None = None  # sent where it changed
    forget: bool = False  # clear the cache of commands' output
    replies: list[tuple[Question, Result]] | None = None


class Failure(Struct, frozen=True):
    kind: Literal[
        "syntax",
        "raised",
        "name",
        "constant",
        "library",
        "cluster",
        "path",
        "command",
        "initializer",
        "unsupported",
        "change",
        "text",
        "unquotable",
        "memory",
        "output",
        "no-library",
    ]
    message: str = ""
    file: str | None = None  # set where it is another file of the app than the template
    line: int | None = None
    subject: str = ""  # the name, path or command that it is about
    known: tuple[str, ...] = ()  # names that could have been meant
    in_context: tuple[str, ...] = ()  # those of them that must be written `context.NAME`


class Answer(Struct, omit_defaults=True):
    serial: int
    wants: Literal["files", "inventory"] | None = None  # send these, and ask again
    text: str | None = None
    pieces: tuple[Piece, ...] = ()
    output: str = ""
    failure: Failure | None = None
    missed: tuple[Failure, ...] = ()  # paths and commands of the site that it went on without
    fields_read: frozenset[str] = frozenset()
    lines_not_run: tuple[int, ...] = ()
    asked: tuple[SchedulerCall, ...] = ()
    outline: Outline | None = None  # Jinja also gives its names with the first render of a text
