"""The branches that depend on the form's fields alone, so that trying values can judge them."""

from collections.abc import Collection, Iterator
from typing import Literal

from jinja2 import nodes

from slipway.render.jinja.instrument import field_of, walk
from slipway.render.outline import Branch

_JOINING = (nodes.And, nodes.Or, nodes.Not, nodes.List, nodes.Tuple, nodes.Operand, nodes.Compare)
_CONVERTING = ("int", "float", "string")


def branches(
    body: list[nodes.Node], not_fields: Collection[str], tests: tuple[nodes.Node, ...] = ()
) -> Iterator[Branch]:
    for statement in (node for node in body if isinstance(node, nodes.If)):
        known = tests
        for clause in (statement, *statement.elif_):
            if not _is_plain(clause.test, not_fields):
                break
            known += (clause.test,)
            yield from _branch("if", statement, clause.test.lineno, clause.body, known)
            yield from branches(clause.body, not_fields, known)
        else:
            kind: Literal["else", "fallback"] = "fallback" if statement.elif_ else "else"
            yield from _branch(kind, statement, statement.lineno, statement.else_, known)
            yield from branches(statement.else_, not_fields, known)


def _is_plain(node: nodes.Node, not_fields: Collection[str]) -> bool:
    if name := field_of(node):
        return name not in not_fields
    children = list(node.iter_child_nodes())
    if isinstance(node, nodes.Compare) and sum(bool(_fields(side)) for side in children) > 1:
        return False
    is_converting = isinstance(node, nodes.Filter) and node.name in _CONVERTING
    is_known = is_converting or isinstance(node, (nodes.Const, *_JOINING))
    return is_known and all(_is_plain(child, not_fields) for child in children)


def _fields(node: nodes.Node) -> list[str]:
    if name := field_of(node):
        return [name]
    return [name for child in node.iter_child_nodes() for name in _fields(child)]


def _branch(
    kind: Literal["if", "else", "fallback"],
    statement: nodes.If,
    line: int,
    body: list[nodes.Node],
    tests: tuple[nodes.Node, ...],
) -> Iterator[Branch]:
    lines = {number for node in body for number in _lines(node)} - {line}
    fields = tuple(dict.fromkeys(name for test in tests for name in _fields(test)))
    constants = (n.value for test in tests for n in walk(test) if isinstance(n, nodes.Const))
    numbers = tuple(n for n in constants if type(n) in (int, float) and abs(n) < 2**53)
    if lines and fields:
        yield Branch(kind, statement.lineno, line, min(lines), max(lines), fields, numbers)


def _lines(node: nodes.Node) -> list[int]:
    if isinstance(node, nodes.Output):
        return [number for part in node.nodes for number in _lines(part)]
    if isinstance(node, nodes.TemplateData):
        return [at for at, line in enumerate(node.data.split("\n"), node.lineno) if line.strip()]
    return [node.lineno]
