"""Keeping the submit file in step with the form, through one edit of either."""

from contextlib import suppress
from dataclasses import replace

from apps_catalog.builder import connections_write, supporting_lines
from apps_catalog.builder.connections_read import WrittenConnection, find_connections
from apps_catalog.builder.field_connection import FieldConnection
from apps_catalog.builder.form_state import FormState, read_state
from apps_catalog.builder.form_text import FormText
from apps_catalog.builder.submit_text import SubmitText
from slipway.model.diagnostics import Refused


class SubmitSync:
    """Create it before the edit, and call `finish` after it."""

    def __init__(self, submit: SubmitText, form: FormText) -> None:
        self.submit, self._form, self._text = submit, form, submit.text
        self.before = read_state(form, submit.dialect)
        self._supporting = supporting_lines.written(submit)
        self._chosen: dict[str, bool] = {}  # whether a built-in field follows its rules
        self._newly_ruled: set[str] = set()
        supporting_lines.remove_all(submit)
        self._bare_text = submit.text
        self._gpu_line = supporting_lines.for_gpu_type(submit, self.before)

    def follow_rules(self, name: str) -> None:
        """Also for the field's connections that were written without regard to its rules."""
        self._newly_ruled.add(name)

    def set_built_in_following(self, name: str, follows: bool) -> None:
        self._chosen[name] = follows

    def finish(self) -> str:
        """The submit file's new text."""
        submit, after = self.submit, read_state(self._form, self.submit.dialect)
        self._carry_connections(after)
        wanted = [
            line
            for name in after.fields
            if self._built_in_follows(name)
            and (line := supporting_lines.for_built_in(submit, after, name))
        ]
        # An edit of something else leaves a GPU type that was written without a count alone.
        gpu_line = supporting_lines.for_gpu_type(submit, after)
        had_one = supporting_lines.has_gpu_for_type(self._supporting)
        if gpu_line and (had_one or gpu_line != self._gpu_line):
            wanted.append(gpu_line)
        was = {line for line in self._supporting if line != supporting_lines.KEEPS_SCRIPT}
        if submit.text == self._bare_text and set(wanted) == was:
            return self._text
        for line in wanted:
            supporting_lines.add(submit, line)
        with suppress(Refused):  # the author's own conditions decide whether there is a `script`
            supporting_lines.keep_script(submit)
        return submit.text

    def _built_in_follows(self, name: str) -> bool:
        if name in self._chosen:
            return self._chosen[name]
        if name in self.before.fields and self.before.tests(name):
            return supporting_lines.built_in_follows(self._supporting, name)
        return name in self._newly_ruled and name not in self.before.set_by_rule

    def _carry_connections(self, after: FormState) -> None:
        def changing() -> list[tuple[WrittenConnection, FieldConnection | None]]:
            found = find_connections(self.submit, self.before)
            return [
                (each, new)
                for each in sorted(found, key=lambda each: -each.entries[0].start)
                if self._differs(each, new := self._carried(each, after), after)
            ]

        for found, _ in changing():
            self.submit.unfold(found.connection.parent_keys)
        for found, new in changing():  # from the end, so that the others keep their places
            connections_write.rewrite(self.submit, found, self.before, new, after)

    def _carried(self, found: WrittenConnection, after: FormState) -> FieldConnection | None:
        new = connections_write.carried(found.connection, self.before.fields, after.fields)
        if new is None or found.is_exempt or found.guard:
            return new
        name = new.field
        if name in self._newly_ruled:
            return replace(new, while_hidden=name in after.set_by_rule)
        return new

    def _differs(
        self, found: WrittenConnection, new: FieldConnection | None, after: FormState
    ) -> bool:
        old, dialect = found.connection, self.submit.dialect
        if new != old or self.before.tests(old.field) != after.tests(old.field):
            return True
        spelt = connections_write.spelt
        return spelt(dialect, old, self.before.fields) != spelt(dialect, old, after.fields)
