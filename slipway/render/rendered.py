"""What a template is given, and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from slipway.model.cluster import Cluster
from slipway.model.command import Question, Result
from slipway.model.diagnostics import Diagnostic
from slipway.model.inventory import Inventory
from slipway.render.outline import Outline

# form:     form.yml and sub-apps. No values.
# submit:   each value by its own name, with `staged_root`. In ERB an unknown name is nil.
# template: template/*, with `context` and `session`. Jinja also has each value by its name.
# card:     info and completed: the session's attributes by name, with the connection's keys.
# view:     view.html: the keys of connection.yml.
Role = Literal["form", "submit", "template", "card", "view"]


@dataclass(frozen=True, slots=True)
class Scope:
    values: Mapping[str, Any] = field(default_factory=dict)  # for ERB: text, or a list of text
    typed: Mapping[str, Any] = field(default_factory=dict)  # for Jinja: bools, numbers, none
    # id, token, title, cluster_id, staged_root, created_at; once launched also job_id and state.
    session: Mapping[str, Any] = field(default_factory=dict)
    connection: Mapping[str, Any] = field(default_factory=dict)
    cluster: Cluster | None = None  # the chosen one, and its inventory: Jinja's globals
    inventory: Inventory | None = None
    # The scheduler's answers, by `SchedulerCall.question`. With None, templates cannot ask it.
    replies: Mapping[Question, Result] | None = None


@dataclass(frozen=True, slots=True)
class SchedulerCall:
    """A call of a scheduler's program, as the sandbox reports it. It is not to be trusted."""

    argv: tuple[str, ...]
    file: str | None = None
    line: int | None = None
    cluster: str = ""  # `job_adapter` names one; a plain command does not

    @property
    def question(self) -> Question:
        return Question(self.cluster, self.argv)


class Piece(NamedTuple):
    """A stretch of output. It ends where the next begins."""

    start: int  # in characters
    line: int  # where it starts in the template; literal text may span further lines
    # text: the template's own. value: the result of an expression. markup: a Jinja result that is
    # meant as YAML or shell (`tojson`, `safe`, a macro), or a number, bool or none.
    kind: Literal["text", "value", "markup"] = "text"
    fields: tuple[str, ...] = ()  # what the expression read, and what the conditions around it read


@dataclass(frozen=True, slots=True)
class Rendered:
    file: str
    text: str | None  # None where it failed; the diagnostics say why
    pieces: tuple[Piece, ...] = ()
    output: str = ""  # what it printed
    diagnostics: tuple[Diagnostic, ...] = ()
    fields_read: frozenset[str] = frozenset()
    lines_not_run: tuple[int, ...] = ()  # only when traced
    asked: tuple[SchedulerCall, ...] = ()
    names: Outline | None = None  # without branches and flows; only Jinja gives them as it renders
