"""Where the text of each field and variable of a Jinja template can go, on any branch."""

from collections.abc import Iterator

from jinja2 import nodes

from slipway.render.jinja.instrument import CONTEXT, OTHER_FILES, field_of, walk
from slipway.render.outline import ANY_FIELD, Flow, Step, TemplateOutput

# What these print can be captured, and used elsewhere.
_CAPTURING = (nodes.Macro, nodes.CallBlock, nodes.FilterBlock, nodes.AssignBlock, nodes.Block)
_TESTS = (nodes.Compare, nodes.Operand, nodes.Test, nodes.Not, nodes.If, nodes.ExprStmt)
_CHOOSING = (nodes.And, nodes.Or, nodes.CondExpr)
_CHANGING = (nodes.Getattr, nodes.Getitem, nodes.List, nodes.Tuple)
_TO_NUMBER = ("int", "float", "length", "count")
_FILTERS: dict[str, Step] = {"quote": "shell", "tojson": "json", "safe": "safe"}
_PLAIN_FILTERS = ("trim", "lower", "upper", "string", "list", "first", "last", "default", "d")


class Flows:
    """Follows only the uses that are listed above. Any other may put the text anywhere."""

    def __init__(self, tree: nodes.Template) -> None:
        self.all: list[Flow] = []
        self.outputs: list[TemplateOutput] = []
        self._blocks = 0
        self._visit(tree, [], ())

    def _visit(self, node: nodes.Node, outer: list[nodes.Node], blocks: tuple[int, ...]) -> None:
        if outer and isinstance(outer[-1], nodes.Output):
            text = node.data if isinstance(node, nodes.TemplateData) else None
            self.outputs.append(TemplateOutput(text, blocks))
        name = field_of(node)
        if isinstance(node, OTHER_FILES) or (name == CONTEXT and not _names_a_field(outer[-1])):
            self.all.append(Flow(ANY_FIELD))
        elif name:
            for source in (name.lower(), f"${name}"):
                self.all += self._follow(source, node, outer)
        for part, children in node.iter_fields():
            inner = blocks
            if part in ("body", "else_") and outer:
                self._blocks += 1
                inner = (*blocks, self._blocks)
            for child in children if isinstance(children, list) else [children]:
                if isinstance(child, nodes.Node):
                    self._visit(child, [*outer, node], inner)

    def _follow(self, source: str, node: nodes.Node, outer: list[nodes.Node]) -> Iterator[Flow]:
        steps: tuple[Step, ...] = ()
        for parent in reversed(outer):
            if _ends_at(parent, node):
                return
            if isinstance(parent, nodes.Output):
                if any(isinstance(each, _CAPTURING) for each in outer):
                    break
                yield Flow(source, steps, output=len(self.outputs) - 1)
                return
            if variables := _variables_set_by(parent):
                yield from (Flow(source, steps, variable=f"${name}") for name in variables)
                return
            if not isinstance(parent, _CHOOSING):
                if not (step := _step(parent, node)):
                    break
                steps += (step,)
            node = parent
        yield Flow(source)


def _names_a_field(node: nodes.Node) -> bool:
    return field_of(node) not in (None, "get", "items", "values")


def _ends_at(parent: nodes.Node, node: nodes.Node) -> bool:
    if isinstance(parent, nodes.CondExpr | nodes.For):
        return parent.test is node
    if isinstance(parent, nodes.Filter):
        return parent.name in _TO_NUMBER and parent.node is node
    if isinstance(parent, nodes.Call):
        return isinstance(parent.node, nodes.Name) and parent.node.name in ("debug", "fail")
    return isinstance(parent, _TESTS)


def _variables_set_by(node: nodes.Node) -> list[str]:
    targets: list[nodes.Node] = []
    if isinstance(node, nodes.Assign | nodes.For):
        targets = [node.target]
    elif isinstance(node, nodes.With):
        targets = [*node.targets]
    every = (each for target in targets for each in walk(target))
    names = [each.name for each in every if isinstance(each, nodes.Name | nodes.NSRef)]
    return [*names, "loop"] if isinstance(node, nodes.For) else names


def _step(parent: nodes.Node, node: nodes.Node) -> Step | None:
    if isinstance(parent, nodes.Filter) and parent.name in _FILTERS:
        return _FILTERS[parent.name]
    if isinstance(parent, nodes.Filter) and parent.name in _PLAIN_FILTERS:
        return "changed"
    if isinstance(parent, nodes.Filter) and parent.name in ("join", "replace", "indent"):
        return "mixed"
    if isinstance(parent, nodes.Call):  # a method of the text, not one that is given the text
        return "mixed" if parent.node is node else None
    if isinstance(parent, nodes.Concat | nodes.Add):
        return "mixed"
    return "changed" if isinstance(parent, _CHANGING) else None
