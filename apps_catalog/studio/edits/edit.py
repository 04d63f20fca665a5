from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

import msgspec
from django.core.exceptions import BadRequest
from django.core.files.uploadedfile import UploadedFile
from django.http import QueryDict

from apps_catalog import builder
from apps_catalog.access.people import Account
from apps_catalog.builder.effects import Behaviour
from apps_catalog.models import AppVersion

_Shape = TypeVar("_Shape")


class NeedsConsent(Exception):
    """The edit does more than was asked. Nothing is saved until its author has agreed."""

    def __init__(self, title: str, effects: Sequence[str]) -> None:
        super().__init__(title)
        self.title, self.effects = title, effects


@dataclass
class Edit:
    """One request to change a draft. It may set a `note`, and what the page should `show`."""

    draft: AppVersion
    user: Account
    revision: int  # the one that the page has
    post: QueryDict
    uploads: Sequence["UploadedFile[bytes]"] = ()
    note: str = ""
    show: dict[str, str] = field(default_factory=dict)

    def __getitem__(self, key: str) -> str:
        return str(self.post.get(key, "")).replace("\r\n", "\n")

    def json(self, key: str, shape: type[_Shape]) -> _Shape:
        try:
            return msgspec.json.decode(self[key], type=shape)
        except msgspec.DecodeError as error:
            raise BadRequest(f"{key} cannot be read: {error}") from None

    def building(self) -> AbstractContextManager[builder.AppText]:
        return builder.editing(self.draft, self.revision)

    @contextmanager
    def confirming(self, question: str) -> Iterator[tuple[builder.AppText, list[str]]]:
        """As `building`, but asks first if the edit has side effects, such as a lost rule."""
        with self.building() as app:
            before, effects = Behaviour(app), list[str]()
            yield app, effects
            self.ask(question, [*before.lost_in(Behaviour(app)), *effects])

    def ask(self, question: str, effects: Sequence[str]) -> None:
        if effects and not self["agreed"]:
            raise NeedsConsent(question, effects)
