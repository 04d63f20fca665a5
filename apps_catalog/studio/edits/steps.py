"""Undo and redo. The draft has one history, which all of its author's tabs share."""

from apps_catalog.studio.edits.edit import Edit
from apps_catalog.versions import drafts


def undo(edit: Edit) -> None:
    """Asks first if the last step was made in another tab."""
    drafts.claim(edit.draft, edit.revision)
    step = drafts.last_step(edit.draft)
    if step and "steps" in edit.post and not _is_known(edit, step):
        paths = edit.draft.undo_entries.filter(step=step).values_list("path", flat=True)
        effect = f"It takes back the last change to {', '.join(sorted(paths))}."
        edit.ask("Undo a change that this tab did not make?", [effect])
    drafts.undo(edit.draft, edit.revision)


def _is_known(edit: Edit, step: int) -> bool:
    return step in edit.json("steps", list[int]) or step <= edit.json("agreed_up_to", int)


def redo(edit: Edit) -> None:
    drafts.redo(edit.draft, edit.revision)


def reset(edit: Edit) -> None:
    drafts.reset(edit.draft, edit.revision)
