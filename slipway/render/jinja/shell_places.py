"""Reads a shell script far enough to say how bash will treat each place where a value goes."""

import re
from typing import Literal, NamedTuple

SLOT = "\0"  # stands for a value; bash cannot hold this character

# fragile: backquotes, ${…}, or just after $ or a backslash, where no quoting holds for all text.
Quoting = Literal[
    "bare", "double", "single", "ansi", "comment", "document", "verbatim", "arithmetic", "fragile"
]


class ShellPlace(NamedTuple):
    quoting: Quoting
    delimiters: tuple[str, ...] = ()  # of the here-documents around it


_EXPANSION = r"\\.|\$\(\(|\$[({\[\0]|\$\$|`|\0"
_WORD_START = r"(?<![^\s;&|()<>])"
_IN_COMMANDS = re.compile(
    rf"""{_EXPANSION}|\$'|['"\n)]|\(\(?|<<<|<<-?|{_WORD_START}(?:\#|(?:case|esac)(?![^\s;)]))""",
    re.S,
)
_IN_DOUBLE_QUOTES = re.compile(rf'{_EXPANSION}|"', re.S)
_IN_DOCUMENT = re.compile(_EXPANSION, re.S)
_IN_BRACKETS = re.compile(rf"""{_EXPANSION}|['"()\[\]}}]""", re.S)
_DELIMITER = re.compile(r"""[ \t]*((?:'[^']*'|"[^"]*"|\\.|[^\s;&|()<>'"\\])+)""")
_UNTIL = {
    "'": re.compile(r"[^']*'?"),
    "$'": re.compile(r"(?:\\.|[^'\\])*'?", re.S),
    "`": re.compile(r"(?:\\.|[^`\\])*`?", re.S),
    "#": re.compile(r"[^\n]*"),
}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


def places(script: str) -> tuple[ShellPlace, ...]:
    """One for each SLOT in the script."""
    reader = _ShellReader(script, ())
    reader.commands(is_nested=False)
    return tuple(reader.places)


class _ShellReader:
    def __init__(self, text: str, delimiters: tuple[str, ...]) -> None:
        self.places: list[ShellPlace] = []
        self._text = text
        self._at = 0
        self._delimiters = delimiters
        self._documents: list[tuple[str, bool]] = []  # those that begin after this line

    def commands(self, *, is_nested: bool) -> None:
        parentheses = cases = 0
        while token := self._next(_IN_COMMANDS):
            if token == ")" and is_nested and not parentheses and not cases:
                return
            parentheses = max(parentheses + (token == "(") - (token == ")"), 0)
            cases = max(cases + (token == "case" and self._starts_command()) - (token == "esac"), 0)
            if token == "\n":
                self._read_documents()
            elif token in ("<<", "<<-"):
                self._announce_document(strips_tabs=token == "<<-")
            elif token == "((":
                self._brackets("))", "arithmetic")
            elif token == '"':
                self._expanding(_IN_DOUBLE_QUOTES, "double")
            elif token in _LITERAL:
                self._literal(token, _LITERAL[token])
            else:
                self._expansion(token, "bare")

    def _starts_command(self) -> bool:
        before = self._text[: self._at - len("case")].rstrip(" \t")
        return not before or before.endswith((*"\n;&|(){", "then", "do", "else"))

    def _next(self, tokens: re.Pattern[str]) -> str:
        found = tokens.search(self._text, self._at)
        self._at = found.end() if found else len(self._text)
        return found[0] if found else ""

    def _add(self, quoting: Quoting, text: str) -> None:
        self.places += [ShellPlace(quoting, self._delimiters)] * text.count(SLOT)

    def _literal(self, opener: str, quoting: Quoting) -> None:
        found = _UNTIL[opener].match(self._text, self._at)
        assert found
        self._at = found.end()
        if quoting != "ansi":
            self._add(quoting, found[0])
            return
        for token in re.findall(r"\\.|\0", found[0], re.S):
            self._add(quoting if token == SLOT else "fragile", token)

    def _expanding(self, tokens: re.Pattern[str], quoting: Quoting) -> None:
        while (token := self._next(tokens)) and token != '"':
            self._expansion(token, quoting)

    def _expansion(self, token: str, quoting: Quoting) -> None:
        if token == "$(":
            self.commands(is_nested=True)
        elif token in ("$((", "$["):
            self._brackets("))" if token == "$((" else "]", "arithmetic")
        elif token == "${":
            is_default = re.match(r"\w+:?[-=+]", self._text[self._at : self._at + 200])
            self._brackets("}", "bare" if is_default and quoting == "bare" else "fragile")
        elif token == "`":
            self._literal(token, "fragile")
        else:
            self._add(quoting if token == SLOT else "fragile", token)

    def _brackets(self, closers: str, quoting: Quoting) -> None:
        waiting = list(closers)
        while waiting and (token := self._next(_IN_BRACKETS)):
            if token == waiting[-1]:
                waiting.pop()
            elif token in _CLOSERS and quoting == "arithmetic":
                waiting.append(_CLOSERS[token])
            elif token == '"':
                self._expanding(_IN_DOUBLE_QUOTES, "double" if quoting == "bare" else quoting)
            elif token == "'":
                self._literal(token, "single" if quoting == "bare" else quoting)
            else:
                self._expansion(token, quoting)

    def _announce_document(self, strips_tabs: bool) -> None:
        if found := _DELIMITER.match(self._text, self._at):
            self._at = found.end()
            self._add("fragile", found[1])
            self._documents.append((found[1], strips_tabs))

    def _read_documents(self) -> None:
        documents, self._documents = self._documents, []
        for word, strips_tabs in documents:
            delimiter = re.sub(r"""['"\\]""", "", word)
            last_line = re.compile(
                ("^\t*" if strips_tabs else "^") + re.escape(delimiter) + "$", re.M
            )
            end = last_line.search(self._text, self._at)
            body = self._text[self._at : end.start() if end else None]
            self._at = end.end() if end else len(self._text)
            inner = _ShellReader(body, (*self._delimiters, delimiter))
            if delimiter == word:
                inner._expanding(_IN_DOCUMENT, "document")
            else:
                inner._add("verbatim", body)
            self.places += inner.places


_LITERAL: dict[str, Quoting] = {"'": "single", "$'": "ansi", "#": "comment"}
