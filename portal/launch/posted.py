"""What a launch form posts, under the input names that OOD's apps expect."""

import re
import uuid
from dataclasses import dataclass

from django.core.exceptions import BadRequest
from django.http import HttpRequest

from portal.launch.chosen_app import ChosenApp
from portal.launch.uploads import place_of
from slipway.model.form import Form

PREFIX = "batch_connect_session_context"
_INPUT = re.compile(rf"{PREFIX}\[(?P<name>.+?)\](?P<many>\[\])?")
_CHOSEN_FILE = re.compile(r"chosen_file\[(?P<name>.+)\]")
_MOST_CHANGES = 20  # each costs a pass over the form


def input_name(field_name: str) -> str:
    return f"{PREFIX}[{field_name}]"


def page_values(form: Form | None) -> dict[str, str]:
    """What a page that shows this form would post."""
    return {each.name: each.value for each in form.fields if not each.fixed} if form else {}


@dataclass(frozen=True)
class Posted:
    session_id: str
    values: dict[str, str]
    changed: tuple[str, ...]  # the fields changed since the last answer, oldest first
    own: frozenset[str] = frozenset()  # the fields whose values the user gave, now or earlier
    app_digest: str = ""  # of the files that the page's form was made from

    @classmethod
    def read(cls, request: HttpRequest, chosen: ChosenApp) -> "Posted":
        try:
            session_id = str(uuid.UUID(request.POST.get("session_id", "")))
        except ValueError:
            raise BadRequest("The form has no session id. Reload the page.") from None
        folder = chosen.surroundings.site.session_folder(chosen.surroundings.user, session_id)
        values = {}
        for key, given in request.POST.lists():
            if found := _INPUT.fullmatch(key):
                # A check box posts its unchecked value first, and then the other if it is ticked.
                text = "\n".join(filter(None, given)) if found["many"] else given[-1]
                values[found["name"]] = text.replace("\r\n", "\n")
            elif found := _CHOSEN_FILE.fullmatch(key):
                name = found["name"]
                values[name] = given[-1] and f"{folder}/{place_of(name, given[-1])}"
        changed = tuple(request.POST.getlist("changed")[-_MOST_CHANGES:])
        own = frozenset([*request.POST.getlist("own"), *changed])
        return cls(session_id, values, changed, own, request.POST.get("app_digest", ""))

    def after_rules(self, chosen: ChosenApp) -> dict[str, str]:
        """The posted values, less those that a dynamic rule sets again after these changes."""
        values = self.values
        for position, name in enumerate(self.changed):
            later = (each for each in self.changed[position + 1 :] if each in self.values)
            values = chosen.after_change(values, name, self.session_id)
            values |= {each: self.values[each] for each in later}
        return values
