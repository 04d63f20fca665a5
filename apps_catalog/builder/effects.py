"""What an edit does to jobs besides what was asked for, in an author's words."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from apps_catalog.builder import visibility
from apps_catalog.builder.app_text import AppText
from apps_catalog.builder.field_connection import FieldConnection
from slipway.planning.form.directives import spelling


class Behaviour:
    """Taken before an edit, it can say what the app has lost afterwards."""

    def __init__(self, app: AppText) -> None:
        self.fields = app.fields()
        self.connections = [replace(each, while_hidden=False) for each in app.connections()]
        self.rules = app.rules()
        self.overridden = app.overridden_built_ins()
        listed = {(x.source, f"data-{x.action}-{spelling(x.target)}") for x in self.rules}
        self.other_rules = Counter(
            (each.source, each.words)
            for each in visibility.written_rules(app.form)
            if (each.source, each.words) not in listed and visibility.is_rule(each.words)
        )

    def lost_in(self, after: "Behaviour") -> list[str]:
        """Leaves out a removed field's own connections and rules, which obviously go too."""
        return [
            *self._connections(after),
            *self._rules(after),
            *self._other_rules(after),
            *(
                f"{self._title(name)} no longer reaches the job, as {by} sets the same."
                for name, by in after.overridden.items()
                if name in self.fields and name not in self.overridden
            ),
        ]

    def _title(self, name: str) -> str:
        label = self.fields[name.lower()].label
        return name if "{" in label else f"“{label}”"

    def _connections(self, after: "Behaviour") -> Iterator[str]:
        new = [each for each in after.connections if each not in self.connections]
        for old in self.connections:
            if old in after.connections or old.field not in after.fields:
                continue
            same = [each for each in new if each.keys == old.keys]
            if own := next((each for each in same if each.field == old.field), None):
                yield f"{self._title(old.field)} changes from “{old}” to “{own}”."
            elif not any(after._depends_on(each, old.field) for each in same):
                yield f"{self._title(old.field)} loses its connection “{old}”."

    def _depends_on(self, connection: FieldConnection, box: str) -> bool:
        ruled = {(rule.target.lower(), rule.source.lower()) for rule in self.rules}
        return connection.when == box or (connection.field, box) in ruled

    def _rules(self, after: "Behaviour") -> Iterator[str]:
        kept = {(x.target, x.action, x.source): x.values for x in after.rules}
        for rule in self.rules:
            values, target = kept.get((rule.target, rule.action, rule.source), ()), rule.target
            if target.lower() not in after.fields or len(values) >= len(rule.values):
                continue
            box = self.fields[rule.source.lower()].widget == "check_box"
            lost = [visibility.TICKS[x] if box else x for x in rule.values if x not in values]
            verb = "shown" if rule.action == "show" else "hidden"
            words = f"{self._title(target)} loses the rule that it is {verb} when "
            words += f"{self._title(rule.source)} is {' or '.join(lost)}."
            if not any(each.target == target for each in after.rules):
                does = [str(each) for each in after.connections if each.field == target.lower()]
                words += f" It is then always shown{''.join(f', and {x}' for x in does)}."
            yield words

    def _other_rules(self, after: "Behaviour") -> Iterator[str]:
        gone = self.fields.keys() - after.fields.keys()
        for source, words in self.other_rules - after.other_rules:
            if visibility.target_of(words, self.fields) not in gone:
                yield f"{self._title(source)} loses its rule {words}."
