"""The language server: the protocol's side of `OpenApp`, `completion` and `explaining`."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from slipway.app_folder import blocks_beside
from slipway.checks.report import Occurrence
from slipway.editor import completion, vocabulary
from slipway.editor.explaining import Cursor
from slipway.editor.open_app import OpenApp, root_of
from slipway.model.diagnostics import Refused
from slipway.surroundings import Surroundings

_Result = TypeVar("_Result")
_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Information,
}


class _Overtaken(Exception):
    """The app has been saved again, or closed."""


class Server(LanguageServer):
    def __init__(self, surroundings: Surroundings, cluster: str | None, pause: float) -> None:
        """`pause` is the time in seconds for which typing must rest before a Plan is made."""
        whole_texts = types.TextDocumentSyncKind.Full
        super().__init__("slipway", version("slipway"), text_document_sync_kind=whole_texts)
        self._surroundings, self._cluster, self._pause = surroundings, cluster, pause
        self._uris: dict[Path, str] = {}  # of the open files, as the editor spells them
        self._apps: dict[Path, OpenApp] = {}
        self._found: dict[Path, dict[Path, list[types.Diagnostic]]] = {}  # by app, then by file
        self._typing: dict[Path, asyncio.Task[None]] = {}
        self._saves: dict[Path, object] = {}
        # One thread plans, so that results come in the order of the edits.
        self._planner = ThreadPoolExecutor(1)
        self._register()

    def shutdown(self) -> None:
        self._saves.clear()
        self._planner.shutdown(cancel_futures=True)
        super().shutdown()  # type: ignore[no-untyped-call]

    def _register(self) -> None:
        quick_fixes = types.CodeActionOptions(code_action_kinds=[types.CodeActionKind.QuickFix])
        features: list[tuple[str, Callable[..., Any], object]] = [
            (types.TEXT_DOCUMENT_DID_OPEN, self.opened, None),
            (types.TEXT_DOCUMENT_DID_CHANGE, self.changed, None),
            (types.TEXT_DOCUMENT_DID_SAVE, self.saved, None),
            (types.TEXT_DOCUMENT_DID_CLOSE, self.closed, None),
            (types.TEXT_DOCUMENT_CODE_ACTION, self.cures, quick_fixes),
            (types.TEXT_DOCUMENT_COMPLETION, self.complete, types.CompletionOptions([".", "-"])),
            (types.TEXT_DOCUMENT_HOVER, self.hover, None),
            (types.TEXT_DOCUMENT_DEFINITION, self.definition, None),
        ]
        for name, handler, options in features:
            self.feature(name, options)(_as_function(handler))

    async def opened(self, params: types.DidOpenTextDocumentParams) -> None:
        if not (file := _path(params.text_document.uri)):
            return
        self._uris[file] = params.text_document.uri
        root = root_of(file, self._unsaved())
        if root and root not in self._apps:
            self._apps[root] = OpenApp(root, self._surroundings, self._cluster)
            await self._check(self._apps[root], file)
        else:
            await asyncio.gather(*(self._refresh(each, file) for each in self._apps_with(file)))

    async def changed(self, params: types.DidChangeTextDocumentParams) -> None:
        async def after_a_pause(opened: OpenApp) -> None:
            await asyncio.sleep(self._pause)
            await self._refresh(opened, file)

        file = _path(params.text_document.uri)
        for opened in self._apps_with(file):
            if earlier := self._typing.get(opened.root):
                earlier.cancel()
            self._typing[opened.root] = asyncio.create_task(after_a_pause(opened))

    async def saved(self, params: types.DidSaveTextDocumentParams) -> None:
        file = _path(params.text_document.uri)
        if file and (root := root_of(file, self._unsaved())) and root not in self._apps:
            self._apps[root] = OpenApp(root, self._surroundings, self._cluster)
        await asyncio.gather(*(self._check(each, file) for each in self._apps_with(file)))

    async def closed(self, params: types.DidCloseTextDocumentParams) -> None:
        if not (file := _path(params.text_document.uri)):
            return
        affected = self._apps_with(file)
        self._uris.pop(file, None)
        for opened in affected:
            opened.forget_folder()
            if any(each.is_relative_to(opened.root) for each in self._uris):
                await self._refresh(opened, None)
            else:
                self._publish(opened, {})
                self._apps.pop(opened.root, None)
                self._saves.pop(opened.root, None)

    async def cures(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        uri, wanted = params.text_document.uri, params.range
        await self._settle(file := _path(uri))
        return [
            types.CodeAction(
                "Indent it like the others" if each.data.strip() == "-" else f"Write: {each.data}",
                types.CodeActionKind.QuickFix,
                [each],
                edit=types.WorkspaceEdit({uri: [types.TextEdit(each.range, each.data)]}),
            )
            for each in self._diagnostics_of(file)
            if each.data is not None
            and wanted.start.line <= each.range.start.line <= wanted.end.line
        ]

    async def complete(self, params: types.CompletionParams) -> list[types.CompletionItem]:
        if not (at := self._at(params)):
            return []
        opened, name, lines, column = at
        line = params.position.line
        if opened.plan is None:
            await self._settle(opened.path_of(name))
        known = await asyncio.to_thread(self._known, opened)
        found = completion.complete(name, "\n".join([*lines[:line], lines[line][:column]]), known)
        typed = self._range(lines[line], line, column - len(found.typed), column)
        return [
            types.CompletionItem(
                each.label, detail=each.meaning or None, text_edit=types.TextEdit(typed, each.text)
            )
            for each in found.choices
        ]

    async def hover(self, params: types.HoverParams) -> types.Hover | None:
        text = await self._ask(params, Cursor.explanation)
        return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, text)) if text else None

    async def definition(self, params: types.DefinitionParams) -> types.Location | None:
        origin, at = await self._ask(params, Cursor.definition), self._at(params)
        if not (origin and at):
            return None
        start = types.Position((origin.line or 1) - 1, 0)
        return types.Location(self._uri(at[0].path_of(origin.file)), types.Range(start, start))

    async def _check(self, opened: OpenApp, edited: Path | None) -> None:
        def go_on() -> None:
            if self._saves.get(opened.root) is not save:
                raise _Overtaken

        save = self._saves[opened.root] = object()
        opened.forget_folder()
        await self._refresh(opened, edited)
        with suppress(_Overtaken):
            await asyncio.to_thread(opened.check, go_on)
            await self._refresh(opened, None)

    async def _refresh(self, opened: OpenApp, edited: Path | None) -> None:
        def diagnose() -> dict[Path, list[types.Diagnostic]]:
            try:
                found = opened.update(unsaved, edited)
            except Refused as refused:
                found = [Occurrence(refused.diagnostic)]
            by_file: dict[Path, list[types.Diagnostic]] = {}
            for each in found:
                path = opened.path_of(each.diagnostic.file)
                mark = "\ufeff" * unsaved.get(path, "").startswith("\ufeff")
                by_file.setdefault(path, []).append(self._diagnostic(opened, each, mark))
            return by_file

        unsaved = self._unsaved()
        by_file = await self._planned(diagnose)
        if self._apps.get(opened.root) is opened:
            self._publish(opened, by_file, edited)

    def _publish(
        self, opened: OpenApp, now: dict[Path, list[types.Diagnostic]], edited: Path | None = None
    ) -> None:
        before, self._found[opened.root] = self._found.get(opened.root, {}), now
        for file in {*before, *now, *filter(None, [edited])}:
            if file == edited or before.get(file) != now.get(file):
                said = types.PublishDiagnosticsParams(self._uri(file), self._diagnostics_of(file))
                self.text_document_publish_diagnostics(said)

    def _diagnostics_of(self, file: Path | None) -> list[types.Diagnostic]:
        """A block's file may be part of several apps, which then find the same."""
        found = (
            each for by_file in self._found.values() for each in by_file.get(file or Path(), ())
        )
        return list({(each.range.start.line, each.message): each for each in found}.values())

    def _diagnostic(self, opened: OpenApp, occurrence: Occurrence, mark: str) -> types.Diagnostic:
        """`mark` is a byte-order mark that the editor counts as part of the text."""
        found = occurrence.diagnostic
        line, mark = opened.app.line_of(found), mark * (found.line == 1)
        start, end = (len(mark) + each for each in found.columns or (0, len(line)))
        values = ", ".join(f"{name}={value!r}" for name, value in occurrence.values.items())
        return types.Diagnostic(
            self._range(mark + line, (found.line or 1) - 1, start, end),
            "\n".join(filter(None, [found.message, found.fix, values and f"With {values}"])),
            _SEVERITIES[found.severity],
            found.rule,
            source="slipway",
            data=found.replacement.new if found.replacement and found.columns else None,
        )

    def _range(self, text: str, line: int, start: int, end: int) -> types.Range:
        units = self.workspace.position_codec.client_num_units
        return types.Range(*(types.Position(line, units(text[:each])) for each in (start, end)))

    def _at(self, params: Any) -> tuple[OpenApp, str, list[str], int] | None:
        """The app, the file's name in it, its lines, and the column in characters."""
        file, position = _path(params.text_document.uri), params.position
        opened = max(
            self._apps_with(file),
            key=lambda x: bool(file and file.is_relative_to(x.root)),
            default=None,
        )
        lines = self._unsaved().get(file or Path(), "").replace("\r\n", "\n").split("\n")
        if not (opened and file and (name := opened.name_of(file))) or position.line >= len(lines):
            return None
        start = types.Position(0, position.character)
        codec = self.workspace.position_codec
        return (
            opened,
            name,
            lines,
            codec.position_from_client_units([lines[position.line] + "\n"], start).character,
        )

    async def _ask(self, params: Any, question: Callable[[Cursor], _Result]) -> _Result | None:
        await self._settle(_path(params.text_document.uri))
        if not (at := self._at(params)):
            return None
        opened, name, _, column = at

        def answer() -> _Result | None:
            with suppress(Refused):
                if name in opened.app.files:
                    return question(Cursor(opened, name, params.position.line + 1, column))
            return None

        return await self._planned(answer)

    def _known(self, opened: OpenApp) -> completion.Known:
        plan, clusters = opened.plan, self._surroundings.site.clusters
        named = [plan.cluster or "", *plan.form.clusters] if plan and plan.form else []
        used = [clusters[name] for name in named if name in clusters] or clusters.values()
        return completion.Known(
            {name: each.label for name, each in opened.fields.items()},
            vocabulary.scheduler_options(used),
            list(blocks_beside(opened.root)),
            plan.connection_keys if plan else (),
        )

    async def _settle(self, file: Path | None) -> None:
        """An answer must be about the text as it is now."""
        await asyncio.gather(*(self._refresh(each, None) for each in self._apps_with(file)))

    async def _planned(self, work: Callable[[], _Result]) -> _Result:
        return await asyncio.wrap_future(self._planner.submit(work))

    def _apps_with(self, file: Path | None) -> list[OpenApp]:
        return [each for each in self._apps.values() if file and each.name_of(file)]

    def _unsaved(self) -> dict[Path, str]:
        return {
            path: self.workspace.get_text_document(uri).source for path, uri in self._uris.items()
        }

    def _uri(self, file: Path) -> str:
        return self._uris.get(file) or file.as_uri()


def _as_function(method: Callable[..., Any]) -> Callable[..., Any]:
    """pygls sets attributes on a handler, which a bound method does not take."""

    async def handle(params: Any) -> Any:
        return await method(params)

    return handle


def _path(uri: str) -> Path | None:
    """With its folder resolved, as an app's is. The file itself may be a link to another app's."""
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return Path(path).parent.resolve() / Path(path).name if path else None
