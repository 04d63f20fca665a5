"""What a template does with names, as its language's own parser sees it. Rules judge this."""

from typing import Literal

from msgspec import Struct


class NameUse(Struct, frozen=True):
    """One place where a name is used as it was given, or through a variable that only holds it."""

    # read: anywhere. guarded: in a way that expects it to be missing. condition: alone, as a test.
    # built_in: the language has that name too, so it need not be a field.
    # operation: with a literal on the other side of `operator` ("when" and "in" among them).
    # converted: the same, once it is made a number. calculation: with something that is no
    # literal, and then `literal` is the name of the field on the other side, if that is one.
    # slip: a literal that a condition assigns (`=`) or takes alone (`||`), and does not compare.
    kind: Literal[
        "read", "guarded", "built_in", "condition", "operation", "converted", "calculation", "slip"
    ]
    name: str
    line: int
    written: str = ""  # the name as the template spells it here, such as `context.cores`
    code: str = ""  # the whole expression, where it is on one line
    operator: str = ""
    literal: str | int | float | bool | None = None
    literal_code: str = ""
    literal_first: bool = False
    is_symbol: bool = False


class Branch(Struct, frozen=True):
    """Lines that run or not by the form's fields alone, with all the conditions on the way."""

    kind: Literal["if", "else", "fallback"]  # fallback: the `else` that ends a chain of cases
    statement: int  # the line of the first `if`, or of the `case`
    line: int  # of its own condition
    first: int
    last: int
    fields: tuple[str, ...]
    numbers: tuple[int | float, ...] = ()  # that the fields are compared with
    matches_text: bool = False  # a condition looks at parts of a value


# shell, json: escaped for that. safe: Jinja's filter. changed: no longer escaped, if it was.
# joined: to plain words of the author's. mixed: with any text of the author's.
Step = Literal["shell", "json", "safe", "changed", "joined", "mixed"]
ANY_FIELD = "*"


class Flow(Struct, frozen=True):
    """Where a text can go. With neither `variable` nor `output`, it can go anywhere."""

    source: str  # a field's name, `$` and a variable's name, or ANY_FIELD
    steps: tuple[Step, ...] = ()
    variable: str | None = None  # with its `$`
    output: int | None = None  # a position in `Outline.outputs`
    unless_field: str | None = None  # with ANY_FIELD: void if the form has a field of this name


class TemplateOutput(Struct, frozen=True):
    text: str | None  # None for the result of an expression
    blocks: tuple[int, ...] = ()  # numbers for the branches and loops around it, outermost first


class Outline(Struct, frozen=True):
    uses: tuple[NameUse, ...] = ()
    dynamic: bool = False  # it may read fields that it does not name
    branches: tuple[Branch, ...] = ()
    flows: tuple[Flow, ...] = ()
    outputs: tuple[TemplateOutput, ...] = ()  # those of all branches, in the order of the text
