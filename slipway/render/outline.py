"""What a template does with names, as its language's own parser sees it. Rules judge this."""

from typing import Literal

from msgspec import Struct


class Use(Struct, frozen=True):
    """One place where a name is used as it was given, or through a variable that only holds it."""

    # read: anywhere. guarded: in a way that expects it to be missing. condition: alone, as a test.
    # built_in: the language has that name too, so it need not be a field.
    # operation: with a literal on the other side of `operator` ("when" and "in" among them).
    kind: Literal["read", "guarded", "built_in", "condition", "operation"]
    name: str
    line: int
    written: str = ""  # the name as the template spells it here, such as `context.cores`
    code: str = ""  # the whole expression, where it is on one line
    operator: str = ""
    literal: str | int | float | bool | None = None
    literal_code: str = ""
    literal_first: bool = False


class Outline(Struct, frozen=True):
    uses: tuple[Use, ...] = ()
    dynamic: bool = False  # it may read fields that it does not name
