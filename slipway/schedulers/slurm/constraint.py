"""The language of --constraint: `a&b`, `a|b`, `(a|b)&c`, `[a|b]` and `[a*2&b*1]`."""

import re
from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from slipway.schedulers.arguments.options import BadValue

_TOKEN = re.compile(r"[&,|()\[\]]|\*\d{0,9}|[^&,|()\[\]*]+", re.ASCII)
_CLOSES = {"(": ")", "[": "]"}
_DEEPEST = 20
_FIX = "Join features with & for all of them or | for any, as in intel&(ib|opa)."


@dataclass(frozen=True, slots=True)
class Term:
    part: "str | Constraint"
    either: bool = False  # joined to what stands before it by |
    count: int | None = None  # only this many of the job's nodes need it

    def holds(self, features: Collection[str]) -> bool:
        return self.part in features if isinstance(self.part, str) else self.part.holds(features)


@dataclass(frozen=True, slots=True)
class Constraint:
    terms: tuple[Term, ...]
    bracketed: bool = False

    def holds(self, features: Collection[str]) -> bool:
        """For one of the job's nodes. Slurm reads from left to right: & binds no tighter than |."""
        so_far = True
        for term in self.terms:
            this = term.count is not None or term.holds(features)
            so_far = (so_far or this) if term.either else (so_far and this)
        return so_far

    def walk(self) -> Iterator[Term]:
        for term in self.terms:
            yield term
            if isinstance(term.part, Constraint):
                yield from term.part.walk()

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(t.part for t in self.walk() if isinstance(t.part, str)))

    @property
    def is_plain(self) -> bool:
        """Whether it only lists features that every node must have."""
        return not any(term.either or term.count for term in self.walk())

    def choices(self) -> list["Constraint"]:
        """`[a|b]` asks for a on all nodes or b on all nodes, which makes two constraints."""
        for index, term in enumerate(self.terms):
            inner = term.part
            if isinstance(inner, Constraint) and inner.bracketed and inner._is_choice():
                before, after = self.terms[:index], self.terms[index + 1 :]
                return [
                    Constraint((*before, replace(option, either=term.either), *after))
                    for option in inner.terms
                ]
        return [self]

    def _is_choice(self) -> bool:
        return all(term.either for term in self.terms[1:])


def read_constraint(text: str) -> Constraint:
    if any(letter.isspace() for letter in text):
        raise BadValue("has a space, which no feature's name has", _FIX)
    return _read(deque(_TOKEN.findall(text)), closer=None, depth=0)


def _read(tokens: deque[str], closer: str | None, depth: int) -> Constraint:
    if depth > _DEEPEST:
        raise BadValue(f"is nested deeper than the limit of {_DEEPEST}", _FIX, "warning")
    terms: list[Term] = []
    either = False
    while tokens and (token := tokens.popleft()) != closer:
        if token in ("&", ",", "|"):
            either = token == "|" and bool(terms)
        elif token in _CLOSES:
            terms.append(Term(_read(tokens, _CLOSES[token], depth + 1), either))
        elif token in _CLOSES.values():
            raise BadValue(f"has a {token} that closes nothing", _FIX, "warning")
        elif not token.startswith("*"):
            terms.append(Term(token, either))
        elif terms and token != "*":
            terms[-1] = replace(terms[-1], count=int(token[1:]))
        else:
            raise BadValue(
                "has a * without a feature and a count", "Write it as in ib*2.", "warning"
            )
    return Constraint(tuple(terms), bracketed=closer == "]")
