"""The rules that hold for any YAML file of an app."""

from collections.abc import Iterator

from slipway.checks.rules.yaml import ignored_key, list_indentation, repeated_key
from slipway.diagnostics import Diagnostic, Severity
from slipway.render.document import Document


def review_document(document: Document, folding: Severity) -> Iterator[Diagnostic]:
    yield from list_indentation.folded(document, folding)
    yield from repeated_key.find(document)
    yield from ignored_key.in_later_documents(document)
