"""An app's files, opened for the builder. Every method may raise `Refused`."""

from collections.abc import Mapping
from functools import cached_property

from apps_catalog.builder import connections_write, visibility
from apps_catalog.builder.connection import Connection
from apps_catalog.builder.connections_read import find_connections
from apps_catalog.builder.form_text import FormText
from apps_catalog.builder.submit_text import SubmitText
from apps_catalog.builder.uses import Use, renamed, texts_of, uses_of
from apps_catalog.masking import masked
from apps_catalog.refusals import refusal
from apps_catalog.splicing.yaml_text import YamlText
from slipway.app import App, AppFile, language_of
from slipway.diagnostics import Refused
from slipway.form.model import Field

_MARK = "\ufeff"
_NEW_SUBMIT = "submit.yml.j2"


class AppText:
    def __init__(self, files: Mapping[str, AppFile]) -> None:
        self._original = files
        self._files = dict(files)

    @cached_property
    def form(self) -> FormText:
        path = self._form_path
        if language_of(path):
            fix = "Edit it as text."
            raise refusal(f"{path} is a program, so the builder cannot change it.", fix, path)
        return FormText(self._text(path), path)

    def fields(self) -> dict[str, Field]:
        return {name.lower(): self.form.field(name) for name in self.form.names()}

    def remove_field(self, name: str) -> None:
        """With the rules that name it, and its connections."""
        used = name.lower()  # as templates spell it
        while found := [each for each in self.connections() if used in (each.field, each.when)]:
            self.disconnect(found[0])
        visibility.forget(self.form, name)
        self.form.remove_field(name)

    def rename_field(self, name: str, new_name: str) -> None:
        """Everywhere that `uses` says will follow."""
        if new_name == name:
            return
        visibility.rename(self.form, name, new_name)
        self.form.rename_field(name, new_name)
        for path, _ in texts_of(App("", dict(self._files))):
            self._write(path, renamed(path, self._text(path), name, new_name))

    def set_manifest(self, **texts: str) -> None:
        """Its name, category, subcategory or description."""
        path = App("", self._files).find_manifest() or "manifest.yml"
        manifest = YamlText(self._text(path), path)
        for key, text in texts.items():
            manifest.put((key,), text)
        self._write(path, manifest.text)

    def uses(self, name: str) -> list[Use]:
        return uses_of(App("", self._files), name)

    def rules(self) -> list[visibility.Rule]:
        return visibility.rules_of(self.form)

    def set_rule(self, rule: visibility.Rule) -> None:
        visibility.set_rule(self.form, rule)

    def connections(self) -> list[Connection]:
        """None at all for a submit file that the builder cannot follow; `connect` says why."""
        try:
            return [each.connection for each in find_connections(self._submit(), self.fields())]
        except Refused:
            return []

    def connect(self, connection: Connection) -> None:
        submit = self._submit()
        connections_write.connect(submit, self.fields(), connection)
        if not language_of(submit.file):  # a plain file becomes a template
            self._files[_NEW_SUBMIT] = self._files.pop(submit.file)
            submit.file = _NEW_SUBMIT
        self._write(submit.file, submit.text)

    def disconnect(self, connection: Connection) -> None:
        submit = self._submit()
        connections_write.disconnect(submit, self.fields(), connection)
        self._write(submit.file, submit.text)

    def files(self) -> dict[str, AppFile]:
        """All of them, as the edits have left them."""
        return {path: file for path, file in {**self._original, **self.changes()}.items() if file}

    def changes(self) -> dict[str, AppFile | None]:
        if "form" in vars(self):
            self._write(self._form_path, self.form.text)
        paths = {*self._original, *self._files}
        return {p: self._files.get(p) for p in paths if self._files.get(p) != self._original.get(p)}

    @cached_property
    def _form_path(self) -> str:
        return App("", self._original).find_yaml("form") or "form.yml"

    def _submit(self) -> SubmitText:
        path = App("", self._files).find_yaml("submit") or _NEW_SUBMIT
        text, language = self._text(path), language_of(path)
        if language is None and masked(text, "jinja") != text:
            fix = f"Rename it to {_NEW_SUBMIT}, and wrap that text in {{% raw %}}."
            raise refusal(f"{path} holds text that Jinja would take for code.", fix, path)
        return SubmitText(text, path, language or "jinja")

    def _text(self, path: str) -> str:
        """With its own line ends."""
        if path not in self._files:
            return ""
        App("", self._files).text(path)  # refuses what is not UTF-8
        return self._files[path].content.decode("utf-8-sig")

    def _write(self, path: str, text: str) -> None:
        if text != self._text(path):
            old = self._files.get(path, AppFile(b""))
            mark = _MARK if old.content.startswith(_MARK.encode()) else ""
            self._files[path] = AppFile((mark + text).encode(), old.mode)
