import re
from collections.abc import Iterator, Mapping

from slipway.checks.rules.shell_syntax import shell_scripts
from slipway.model.app import App, language_of
from slipway.model.diagnostics import Diagnostic, Origin
from slipway.model.rule import Rule
from slipway.plan import Plan
from slipway.render.rendered import Rendered

RULE = Rule(
    "unquoted-text",
    "An ERB script puts a user's text where the shell reads it. A space, quote or `$` in the text "
    "then changes the command. Jinja scripts quote values by themselves.",
    bad={
        "form.yml": "attributes:\n  folder: {value: work}\nform: [folder]\n",
        "template/script.sh.erb": "cd <%= context.folder %>\n",
    },
    good={"template/script.sh.erb": "cd <%= context.folder.shellescape %>\n"},
)
_MADE_SAFE = re.compile(r"escape|shelljoin|\.to_[if]\b")


def find(app: App, plan: Plan, rendered: Mapping[str, Rendered]) -> Iterator[Diagnostic]:
    fields = plan.form.by_name if plan.form else {}
    for script in shell_scripts(app, plan, rendered):
        if language_of(script.file) != "erb":
            continue
        lines = app.text(script.file).split("\n")
        for piece, text in script.values():
            field = fields.get(piece.fields[0]) if piece.fields else None
            if not field or not field.is_free_text or field.widget == "hidden_field":
                continue
            before = script.text[script.text.rfind("\n", 0, piece.start) + 1 : piece.start]
            is_quoted = before.count('"') % 2 or before.count("'") % 2
            is_comment = before.lstrip().startswith("#")
            code = "".join(lines[piece.line - 1 : piece.line])
            if field.value in text and not (is_quoted or is_comment or _MADE_SAFE.search(code)):
                yield RULE.at(
                    Origin(script.file, piece.line),
                    "note",
                    f"What the user types in {field.name} reaches the shell unquoted.",
                    f"Unless it is meant as shell words, write: context.{field.name}.shellescape",
                )
