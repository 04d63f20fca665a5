"""An app's submit file, with a sub-app's own merged over it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from slipway.model.app import App
from slipway.model.diagnostics import Refused, found_at
from slipway.model.form import Field
from slipway.model.limits import Limits
from slipway.planning.problems import Problems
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


@dataclass(frozen=True)
class SubmitFile:
    paths: tuple[str, ...]  # the app's, then the sub-app's
    root: Node | None  # None where it could not be read
    text: str | None  # as the page shows it; None where nothing rendered
    problems: Problems


def submit_paths(app: App, form_root: Node) -> list[str]:
    paths = list(filter(None, [app.find_yaml("submit")]))
    named = form_root.get("submit").items
    return paths + list(filter(None, (app.find_beside_sub_apps(each.text) for each in named)))[:1]


def read_submit(
    parts: Sequence[Rendered], typed_by_user: Mapping[str, Field], limits: Limits
) -> SubmitFile:
    root: Node | None = Node({})
    texts, problems = [], Problems()
    for part in parts:
        if part.text is None:
            root = None
            continue
        source = SourceMap(part.file, part.text, part.pieces)
        try:
            document, shown = read_document(source, limits, typed_by_user)
            _check_sections(document.root)
        except Refused as refusal:
            root = None
            texts.append(part.text)
            problems += Problems((refusal.diagnostic,))
            continue
        texts.append(shown)
        unknown = ignored_key.find(document.root, (*_SECTIONS, "cluster"), "a submit file", _CURES)
        problems += Problems(ignorable=(*review_document(document, "error"), *unknown))
        root = root and root.merged(document.root)
    text = "\n".join(texts) if texts or root else None
    return SubmitFile(tuple(part.file for part in parts), root, text, problems)


def _check_sections(root: Node) -> None:
    for name in _SECTIONS:
        if not isinstance(root.get(name).value, dict | None):
            message = f"`{name}` must hold `key: value` lines."
            fix = "Arguments for the scheduler go in a list under `native`, inside `script`."
            raise Refused(found_at(root.get(name).origin, "wrong-shape", "error", message, fix))
