"""An app's submit file, with a sub-app's own merged over it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from slipway.model.app import App
from slipway.model.diagnostics import Diagnostic, Refused, found_at
from slipway.model.form import Field
from slipway.model.limits import Limits
from slipway.planning.form.vocabulary import SUBMIT_KEYS
from slipway.planning.submit.script_keys import SCRIPT_KEYS
from slipway.render.rendered import Rendered
from slipway.render.yaml.document import Node
from slipway.render.yaml.rules import ignored_key
from slipway.render.yaml.source_map import SourceMap
from slipway.render.yaml.yaml_files import read_document, review_document

_SECTIONS = ("script", "batch_connect")
_CURES = {
    **dict.fromkeys(SCRIPT_KEYS, "Indent it under `script`."),
    **dict.fromkeys(("template", "set_host", "conn_params"), "Indent it under `batch_connect`."),
}


@dataclass
class SubmitFile:
    root: Node | None  # None where it could not be read
    texts: list[str] = field(default_factory=list)
    refusals: list[Diagnostic] = field(default_factory=list)
    findings: list[Diagnostic] = field(default_factory=list)


def submit_paths(app: App, form_root: Node) -> list[str]:
    paths = list(filter(None, [app.find_yaml("submit")]))
    named = form_root.get("submit").items
    return paths + list(filter(None, (app.find_beside_sub_apps(each.text) for each in named)))[:1]


def read_submit(
    parts: Iterable[Rendered], typed_by_user: Mapping[str, Field], limits: Limits
) -> SubmitFile:
    submit = SubmitFile(Node({}))
    for part in parts:
        if part.text is None:
            submit.root = None
            continue
        source = SourceMap(part.file, part.text, part.pieces)
        try:
            document, shown = read_document(source, limits, typed_by_user)
            _check_sections(document.root)
        except Refused as refusal:
            submit.root = None
            submit.texts.append(part.text)
            submit.refusals.append(refusal.diagnostic)
            continue
        submit.texts.append(shown)
        submit.findings += review_document(document, "error")
        known = tuple(SUBMIT_KEYS)
        submit.findings += ignored_key.find(document.root, known, "a submit file", _CURES)
        submit.root = submit.root and submit.root.merged(document.root)
    return submit


def _check_sections(root: Node) -> None:
    for name in _SECTIONS:
        if not isinstance(root.get(name).value, dict | None):
            message = f"`{name}` must hold `key: value` lines."
            fix = "Arguments for the scheduler go in a list under `native`, inside `script`."
            raise Refused(found_at(root.get(name).origin, "wrong-shape", "error", message, fix))
