"""The file editor's changes."""

import posixpath
import re

from apps_catalog.access.refusals import Conflict, refusal
from apps_catalog.studio.edits.edit import Edit
from apps_catalog.versions import draft_files, drafts
from apps_catalog.versions.engine import engine_app, files_of


def save_text(edit: Edit) -> None:
    """Only a change to the same file stands in its way: `base` is the digest that was edited."""
    draft, path = edit.draft, edit["path"]
    file = files_of(draft).get(path)
    if not edit["overwrite"] and (file is None or file.digest != edit["base"]):
        what = "changed" if file else "deleted or renamed"
        raise Conflict(f"{path} was {what} elsewhere while you typed.", "Nothing was overwritten.")
    draft_files.save_text(draft, draft.revision, path, edit["text"])


def cure(edit: Edit) -> None:
    drafts.claim(edit.draft, edit.revision)
    app, path, number = engine_app(edit.draft, edit.user), edit["path"], edit.json("line", int)
    lines = app.text(path).split("\n") if path in app.files else []
    line = lines[number - 1] if 0 < number <= len(lines) else ""
    if not (found := _find(edit["old"], line)):
        raise refusal(f"{path}:{number} does not hold {edit['old']!r}.", "Mend it by hand.")
    lines[number - 1] = line[: found.start()] + edit["new"] + line[found.end() :]
    draft_files.save_text(edit.draft, edit.revision, path, "\n".join(lines))


def add(edit: Edit) -> None:
    edit.show["open"] = edit["path"].strip()
    draft_files.add(edit.draft, edit.revision, edit.show["open"])


def upload(edit: Edit) -> None:
    if not edit.uploads:
        raise refusal("No file was chosen.")
    drafts.claim(edit.draft, edit.revision)
    replaced = []
    for file in edit.uploads:
        path = posixpath.join(edit["folder"].strip(), file.name or "")
        revision = edit.draft.revision
        if path in files_of(edit.draft):
            replaced.append(path)
        draft_files.upload(edit.draft, revision, path, file.read())
        if edit.draft.revision > revision > edit.revision:
            drafts.join_last_steps(edit.draft)
        edit.show["open"] = path
    if replaced:
        edit.note = f"Replaced {', '.join(replaced)}. Undo takes that back."


def rename(edit: Edit) -> None:
    edit.show["open"] = edit["name"].strip()
    draft_files.rename(edit.draft, edit.revision, edit["path"], edit.show["open"])


def delete(edit: Edit) -> None:
    draft_files.delete(edit.draft, edit.revision, edit["path"])
    edit.note = f"Deleted {edit['path']}. Undo brings it back."


def set_executable(edit: Edit) -> None:
    draft_files.set_executable(edit.draft, edit.revision, edit["path"], bool(edit["value"]))


def _find(old: str, line: str) -> re.Match[str] | None:
    if not old:
        return None
    if old.lstrip(" ") == "-":  # a list item's indentation, which a deeper one also holds
        return re.match(re.escape(old), line)
    if line.count(old) == 1:
        return re.search(re.escape(old), line)
    return re.search(rf"(?<![\w-]){re.escape(old)}(?![\w-])", line)
