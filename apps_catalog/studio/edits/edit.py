from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import TypeVar

import msgspec
from django.core.exceptions import BadRequest
from django.core.files.uploadedfile import UploadedFile
from django.http import QueryDict

from apps_catalog import builder
from apps_catalog.models import AppVersion
from apps_catalog.people import Account

_Shape = TypeVar("_Shape")


@dataclass
class Edit:
    """One request to change a draft. It may leave a `note`, and turn the page to `show` more."""

    draft: AppVersion
    user: Account
    revision: int  # the one that the page has
    said: QueryDict
    uploads: Sequence["UploadedFile[bytes]"] = ()
    note: str = ""
    show: dict[str, str] = field(default_factory=dict)

    def __getitem__(self, key: str) -> str:
        return str(self.said.get(key, "")).replace("\r\n", "\n")

    def json(self, key: str, shape: type[_Shape]) -> _Shape:
        try:
            return msgspec.json.decode(self[key], type=shape)
        except msgspec.DecodeError as error:
            raise BadRequest(f"{key} cannot be read: {error}") from None

    def building(self) -> AbstractContextManager[builder.AppText]:
        return builder.editing(self.draft, self.revision)
