"""What a page must be told when its Plan does not hold the values that it posted."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.utils.html import strip_tags

from portal.launch.chosen_app import ChosenApp
from portal.launch.posted import Posted
from slipway.model.diagnostics import Diagnostic
from slipway.model.form import CHOICE_WIDGETS, Form
from slipway.model.wording import listed
from slipway.planning.form.replaced import Replaced, replaced_values
from slipway.planning.form.validation import in_quotes

WHOLE_FORM = ""  # in place of a field's name


@dataclass(frozen=True)
class Notices:
    texts: dict[str, str]  # by field
    must_be_seen: list[str]  # the fields where a launch would go against the user's choice


def notices_for(chosen: ChosenApp, posted: Posted, form: Form | None) -> Notices:
    if not form:
        return Notices({}, [])
    replaced = list(replaced_values(posted.values, form, posted.changed))
    texts = {each.field.name: strip_tags(each.text) for each in replaced}
    must_be_seen = [each.field.name for each in replaced if _was_chosen(each, posted)]
    gone = [
        in_quotes(name)
        for name, value in posted.values.items()
        if value and (name not in form.by_name or form.by_name[name].fixed)
    ]
    # Inputs that form.js adds were never fields, and a draft's author removes fields on purpose.
    if gone and posted.app_digest not in ("", chosen.app.digest) and not chosen.version.is_draft:
        texts[WHOLE_FORM] = f"The app has just changed, and no longer asks for {listed(gone)}."
        must_be_seen.append(WHOLE_FORM)
    return Notices(texts, must_be_seen)


def look_first(names: Iterable[str], form: Form) -> Diagnostic:
    """For a click on Launch that came before the notices on these fields could be read."""
    labels = [strip_tags(form.by_name[name].label) for name in names if name in form.by_name]
    what = listed(list(dict.fromkeys(labels))) or "The form"
    message = f"{what} changed just as you clicked."
    return Diagnostic("values-changed", "note", message, "Look the form over, then launch again.")


def _was_chosen(replaced: Replaced, posted: Posted) -> bool:
    """A rule may fill in a field that the user has left alone, or cannot see."""
    field = replaced.field
    is_own = field.name in posted.own or field.widget in CHOICE_WIDGETS
    return not field.hidden and (replaced.is_forced or is_own)
