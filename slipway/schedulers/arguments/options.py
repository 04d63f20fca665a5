"""Reading a command's words into options and values, by a table of what the program takes."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from slipway.model.diagnostics import Origin, Severity
from slipway.model.job import Word


class BadValue(ValueError):
    """Raised by an option's `read`. `cause` follows the option and its value: "is no size"."""

    def __init__(
        self, cause: str, fix: str, severity: Severity = "error", value: Any = None
    ) -> None:
        super().__init__(cause)
        self.cause = cause
        self.fix = fix
        self.severity: Severity = severity
        self.value = value  # what the program makes of it, where it goes on


@dataclass(frozen=True, slots=True, eq=False)
class CommandOption:
    spellings: tuple[str, ...]  # with their dashes; the first is its name
    takes: Literal["value", "nothing", "attached"] = "value"  # attached: optional, after =
    read: Callable[[str], Any] = str  # raises BadValue
    repeats: bool = False  # a second one adds to the first
    may_be_empty: bool = True  # False where the program refuses ""
    free_text: bool = False  # its value may hold curly quotes and long dashes

    @property
    def name(self) -> str:
        return self.spellings[0]


@dataclass(frozen=True, slots=True)
class Argument:
    """An option as it was given, or a word that is none."""

    words: tuple[Word, ...]
    spelling: str  # "" for a word that is no option
    option: CommandOption | None = None
    text: str | None = None  # its value as written
    value: Any = None  # as `read` gave it
    fault: BadValue | None = None

    @property
    def origin(self) -> Origin:
        """That of its value."""
        return self.words[-1].origin

    def __str__(self) -> str:
        return " ".join([word.text or '""' for word in self.words])


class OptionTable:
    """`getopt_long` has abbreviations and `=`; `getopt` only letters; `words` are as in -cwd."""

    def __init__(
        self,
        program: str,
        style: Literal["getopt_long", "getopt", "words"],
        options: Iterable[CommandOption],
        exclusive: Sequence[tuple[str, ...]] = (),  # names that the program refuses together
    ) -> None:
        self.program = program
        self.style = style
        self.exclusive = exclusive
        self.options = {spelling: each for each in options for spelling in each.spellings}

    def parse(self, words: Iterable[Word]) -> "CommandLine":
        """`words` leave out the program and the script."""
        rest, arguments = iter(words), list[Argument]()
        for word in rest:
            arguments += self._read(word, rest)
        return CommandLine(self, tuple(arguments))

    def find(self, spelling: str) -> CommandOption | None:
        if spelling in self.options:
            return self.options[spelling]
        candidates = self.abbreviated_by(spelling)
        return candidates[0] if len(candidates) == 1 else None

    def abbreviated_by(self, spelling: str) -> list[CommandOption]:
        if self.style != "getopt_long" or not spelling.startswith("--") or spelling == "--":
            return []
        found = (each for name, each in self.options.items() if name.startswith(spelling))
        return list(dict.fromkeys(found))

    def _read(self, word: Word, rest: Iterator[Word]) -> Iterator[Argument]:
        text = word.text
        if not text.startswith("-") or text in ("-", "--"):
            yield Argument((word,), "", text=text)
        elif text.startswith("--"):
            spelling, equals, value = text.partition("=")
            yield self._argument(word, spelling, value if equals else None, rest)
        elif self.style == "words" or text in self.options:
            yield self._argument(word, text, None, rest)
        else:
            yield from self._letters(word, rest)

    def _letters(self, word: Word, rest: Iterator[Word]) -> Iterator[Argument]:
        """Flags may share a dash, and the first letter that takes a value takes what is left."""
        flags: dict[str, Argument] = {}
        for end, letter in enumerate(word.text[1:], 2):
            option = self.options.get(spelling := f"-{letter}")
            if option is None:
                yield Argument((word,), word.text)
                return
            if option.takes != "nothing":
                yield from flags.values()
                yield self._argument(word, spelling, word.text[end:] or None, rest)
                return
            flags[letter] = Argument((word,), spelling, option, value=True)
        yield from flags.values()

    def _argument(
        self, word: Word, spelling: str, text: str | None, rest: Iterator[Word]
    ) -> Argument:
        words: tuple[Word, ...] = (word,)
        if (option := self.find(spelling)) is None:
            return Argument(words, spelling, text=text)
        if text is None and option.takes != "value":
            return Argument(words, spelling, option, value=True)
        if text is None and (following := next(rest, None)) is not None:
            words, text = (word, following), following.text
        try:
            return Argument(words, spelling, option, text, _value(option, spelling, text))
        except BadValue as fault:
            return Argument(words, spelling, option, text, fault.value, fault)


def _value(option: CommandOption, spelling: str, text: str | None) -> Any:
    if option.takes == "nothing":
        raise BadValue("takes no value", f"Write {spelling} alone.")
    if text is None:
        raise BadValue("lacks its value", "Put the value in the next item.")
    return option.read(text) if text else None


@dataclass(frozen=True)
class CommandLine:
    table: OptionTable
    arguments: tuple[Argument, ...]

    def every(self, name: str) -> list[Argument]:
        option = self.table.options[name]
        return [each for each in self.arguments if each.option is option]

    def last(self, name: str) -> Argument | None:
        """The one that counts, where an option is given twice."""
        return self._last.get(self.table.options[name].spellings)

    @cached_property
    def _last(self) -> dict[tuple[str, ...], Argument]:
        return {each.option.spellings: each for each in self.arguments if each.option}

    def value(self, name: str) -> Any:
        """None where the option is absent, empty or unreadable."""
        found = self.last(name)
        return found.value if found else None


def single_dashed(names: str, **traits: Any) -> Iterator[CommandOption]:
    """Options that are alike: "cwd V" gives -cwd and -V."""
    return (CommandOption((f"-{name}",), **traits) for name in names.split())


def whole_number(text: str) -> int:
    """A `read` for counts."""
    digits = text.strip().removeprefix("+")
    if not (digits.isascii() and digits.isdecimal() and len(digits) < 19):
        raise BadValue("is no whole number", "Write digits only, such as 2.")
    return int(digits)


def matching(pattern: str, cause: str, fix: str) -> Callable[[str], str]:
    """A `read` for texts of one form."""

    def read(text: str) -> str:
        if not re.fullmatch(pattern, text.strip(), re.ASCII):
            raise BadValue(cause, fix)
        return text

    return read


def lenient(read: Callable[[str], Any], text: object) -> Any:
    """The value, or None where it is absent or unreadable."""
    try:
        return None if text is None else read(str(text))
    except BadValue as fault:
        return fault.value
