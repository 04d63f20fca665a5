"""An app's YAML files, plain or rendered, as documents."""

from collections.abc import Iterator, Mapping

import yaml

from slipway.model.app import App, language_of
from slipway.model.diagnostics import Diagnostic, Refused, Severity, found_at
from slipway.model.form import Field
from slipway.model.limits import Limits
from slipway.render.rendered import Rendered
from slipway.render.yaml import erb_text, jinja_text
from slipway.render.yaml.document import Document, Node, parse
from slipway.render.yaml.errors import explain, pasted_space
from slipway.render.yaml.rules import ignored_key, list_indentation, repeated_key
from slipway.render.yaml.source_map import SourceMap


def plain_file(app: App, file: str, limits: Limits) -> Rendered:
    """A file that is no template, in the shape of a rendered one."""
    try:
        return Rendered(file, app.text_within(file, limits))
    except Refused as refusal:
        return Rendered(file, None, diagnostics=(refusal.diagnostic,))


def read_plain(app: App, file: str, limits: Limits) -> Node:
    """The mapping in a file that is no template. Raises `Refused`."""
    return read_document(SourceMap(file, app.text_within(file, limits)), limits)[0].root


def read_document(
    source: SourceMap, limits: Limits, typed_by_user: Mapping[str, Field] | None = None
) -> tuple[Document, str]:
    """The document, always a mapping or empty, and its text as shown. Raises `Refused`."""
    shown = source.text
    try:
        if language_of(source.file) == "jinja":
            source, texts = jinja_text.set_aside(source)
            document = parse(source, limits)
            shown = jinja_text.put_back(document, texts)
        else:
            document = erb_text.parse_guarded(source, limits, typed_by_user or {})
    except yaml.YAMLError as error:
        raise Refused(explain(error, source, limits)) from None
    if found := pasted_space(source, (node.start for node in document.scalars if not node.style)):
        raise Refused(found)
    if document.root.value is None:
        document.root = Node({})
    if not isinstance(document.root.value, dict):
        message = f"{source.file} must hold `key: value` lines, not a list or a single value."
        raise Refused(found_at(document.root.origin, "wrong-shape", "error", message))
    return document, shown


def review_document(document: Document, folding: Severity) -> Iterator[Diagnostic]:
    """The mistakes that any YAML file of an app can hold."""
    yield from list_indentation.folded(document, folding)
    yield from repeated_key.find(document)
    yield from ignored_key.in_later_documents(document)
