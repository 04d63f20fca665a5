"""The rules that hold for any YAML file of an app."""

from collections.abc import Iterator

from slipway.model.diagnostics import Diagnostic, Severity
from slipway.render.yaml.document import Document
from slipway.render.yaml.rules import ignored_key, list_indentation, repeated_key


def review_document(document: Document, folding: Severity) -> Iterator[Diagnostic]:
    yield from list_indentation.folded(document, folding)
    yield from repeated_key.find(document)
    yield from ignored_key.in_later_documents(document)
