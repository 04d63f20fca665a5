"""Follows each field through an app's templates to the places where its text is printed.

It reads the templates' code and runs none of it, so it also covers branches that other values
would take. A field that it cannot follow is allowed one plain word.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from slipway.model.app import App, language_of
from slipway.planning.exposure import shell_text
from slipway.planning.exposure.allowance import Allowance
from slipway.planning.exposure.submit_yaml import in_submit_file
from slipway.planning.form.definition import Definition
from slipway.planning.review.templates import outline_of, template_roles
from slipway.planning.submit.scripts import is_shell_script
from slipway.planning.submit.staged_files import staged_name
from slipway.render.jinja import shell_quoting
from slipway.render.outline import ANY_FIELD, Flow, Outline, Step
from slipway.render.rendered import Role
from slipway.surroundings import Surroundings

_UNKNOWN = Allowance.ONE_WORD
_UNREADABLE = Outline(flows=(Flow(ANY_FIELD),))
_MOST_WORK = 2_000_000  # characters to read for one template: its length times its outputs
_DATA_ENDINGS = (".txt", ".md", ".csv", ".tsv", ".log", ".json")
_ONLY_READS = re.compile(r"""\s*(#.*|(cat|head|tail|wc|echo|ls)\s[^|;&>`(]*)""")
_SAFE_FILTER = re.compile(r"""(\||filter)\s*safe\b|["']safe["']""")


def allowances(
    app: App, definition: Definition, surroundings: Surroundings
) -> dict[str, Allowance]:
    """By field. Only free text needs one: the form's own checks confine the other fields."""
    templates = [
        _OutlinedTemplate(app, file, role, outline_of(app, file, role, surroundings) or _UNREADABLE)
        for file, role in template_roles(app, definition).items()
    ]
    form = definition.form
    flows = defaultdict(list)
    for template in templates:
        for flow in template.outline.flows:
            if flow.unless_field not in form.by_name:
                flows[flow.source].append((template, flow))
    found = {name: min(_reached(name, flows), default=Allowance.ANY_TEXT) for name in form.by_name}
    if "auto_log_location" in found:  # the job's output could replace a file that the shell reads
        found["auto_log_location"] = Allowance.NOTHING
    # A form's script can copy the text of a field that it names into any other field.
    scripts = b"\n".join(app.files[path].content for path in form.scripts).lower()
    least = min((found[x.name] for x in form.fields if x.is_free_text), default=_UNKNOWN)
    for name in found:
        if name.encode() in scripts:
            found[name] = min(found[name], max(least, _UNKNOWN))
    return found


@dataclass(frozen=True)
class _Escaping:
    """What has been done to a field's text on its way."""

    escaped_for: str = ""
    is_mixed: bool = False  # with text of the author's that may hold quotes or commands
    is_joined: bool = False  # with any text of the author's
    is_marked_safe: bool = False

    def after(self, steps: Sequence[Step]) -> "_Escaping":
        text = self
        for step in steps:
            if step in ("shell", "json"):
                text = replace(text, escaped_for=step)
            elif step == "safe":
                text = replace(text, is_marked_safe=True)
            elif step == "joined":
                text = replace(text, is_joined=True)
            else:
                text = replace(text, escaped_for="", is_mixed=text.is_mixed or step == "mixed")
        return text


def _reached(
    field: str, flows: Mapping[str, Sequence[tuple["_OutlinedTemplate", Flow]]]
) -> Iterator[Allowance]:
    waiting = [(field, _Escaping()), (ANY_FIELD, _Escaping())]
    seen = set(waiting)
    while waiting:
        source, before = waiting.pop()
        for template, flow in flows.get(source, ()):
            text = before.after(flow.steps)
            if not flow.variable:
                yield template.allowance(flow.output, text)
            elif (flow.variable, text) not in seen:
                seen.add((flow.variable, text))
                waiting.append((flow.variable, text))


@dataclass(eq=False)
class _OutlinedTemplate:
    app: App
    file: str
    role: Role
    outline: Outline

    def allowance(self, output: int | None, text: _Escaping) -> Allowance:
        """`output` is None where it is not known where the text goes."""
        if output is None or not 0 <= output < len(self._texts) or self._is_too_long:
            return Allowance.ANY_TEXT if self._quotes_everything else _UNKNOWN
        before, after = "".join(self._texts[:output]), "".join(self._texts[output + 1 :])
        if self.role == "submit":
            found = self._in_submit_file(output, before, after, text)
        elif self._is_shell_script:
            found = self._in_script(before, after, text)
        else:
            return self._in_other_file(text)
        is_reshaped = text.is_mixed or (text.is_joined and found == Allowance.NOTHING)
        return _UNKNOWN if is_reshaped and found < Allowance.NO_OPTIONS else found

    def _in_submit_file(self, output: int, before: str, after: str, text: _Escaping) -> Allowance:
        if text.is_marked_safe:
            return _UNKNOWN  # it could write keys of its own
        outputs = self.outline.outputs

        def always_runs(position: int) -> bool:
            for each, printed in zip(outputs, self._texts, strict=True):
                if (position := position - len(printed)) < 0:
                    return outputs[output].blocks[: len(each.blocks)] == each.blocks
            return True

        is_escaped = text.escaped_for == "shell" and self._branches_keep_quoting
        scripts = "\n".join([before, after, *self._job_files.values()])
        return in_submit_file(before, after, always_runs, scripts, is_escaped=is_escaped)

    def _in_script(self, before: str, after: str, text: _Escaping) -> Allowance:
        is_quoted = self._quotes_values and not text.is_marked_safe
        if not (is_quoted or self._branches_keep_quoting):
            return _UNKNOWN
        # A variable that this script sets may be used by any other.
        after = "\n".join([after, *self._job_files.values()])
        is_escaped = text.escaped_for == "shell"
        return shell_text.in_script(before, after, is_escaped=is_escaped, is_quoted=is_quoted)

    def _in_other_file(self, text: _Escaping) -> Allowance:
        """It may be a program in another language, or settings that name a command."""
        name = staged_name(self.file).rpartition("/")[2]
        if not name.lower().endswith(_DATA_ENDINGS):
            return _UNKNOWN
        if name.lower().endswith(".json"):
            return Allowance.ANY_TEXT if text.escaped_for == "json" else Allowance.WORDS
        mentions = (
            line
            for file in self.app.files.values()
            for line in file.content.decode(errors="replace").splitlines()
            if name in line
        )
        return Allowance.ANY_TEXT if all(map(_ONLY_READS.fullmatch, mentions)) else _UNKNOWN

    @cached_property
    def _texts(self) -> list[str]:
        """The outputs of all branches, one after the other."""
        return [
            shell_text.OTHER_VALUE if each.text is None else each.text.replace("\r\n", "\n")
            for each in self.outline.outputs
        ]

    @cached_property
    def _is_too_long(self) -> bool:
        return sum(map(len, self._texts)) * len(self._texts) > _MOST_WORK

    @cached_property
    def _branches_keep_quoting(self) -> bool:
        """Whether each branch closes the quotes that it opens. Only then is `_texts` a guide."""
        first: dict[int, int] = {}
        last: dict[int, int] = {}
        for number, output in enumerate(self.outline.outputs):
            for block in output.blocks:
                first.setdefault(block, number)
                last[block] = number + 1
        return all(
            shell_text.place_after("".join(self._texts[: first[block]]))
            == shell_text.place_after("".join(self._texts[: last[block]]))
            for block in first
        )

    @cached_property
    def _is_shell_script(self) -> bool:
        content = self.app.files[self.file].content
        return is_shell_script(staged_name(self.file), content)

    @cached_property
    def _quotes_values(self) -> bool:
        if self.role != "template" or language_of(self.file) != "jinja":
            return False
        return self._is_shell_script and shell_quoting.is_shell_script(self.file, self._source)

    @cached_property
    def _quotes_everything(self) -> bool:
        """Jinja also quotes values that cannot be followed here, unless they are marked `safe`."""
        if not self._quotes_values:
            return False
        sources = [self._source]
        if re.search(r"\{%[-+\s]*(include|import|from|extends)\b", self._source):
            sources = [x.content.decode(errors="replace") for x in self.app.files.values()]
            sources = [each for each in sources if "{{" in each or "{%" in each]
        return not any(_SAFE_FILTER.search(x) or shell_text.evaluates_text(x) for x in sources)

    @cached_property
    def _source(self) -> str:
        return self.app.files[self.file].content.decode("utf-8-sig", errors="replace")

    @cached_property
    def _job_files(self) -> dict[str, str]:
        return {
            path: file.content.decode(errors="replace")
            for path, file in self.app.files.items()
            if path.lower().startswith("template/")
            and is_shell_script(staged_name(path), file.content)
        }
