"""What a field may hold when its text comes from someone other than the user."""

import re
from enum import IntEnum

# A word of these characters cannot assign a variable, or start or end a command.
_WORD = r"[\w.,:/@+~-]+"
_OPTION = re.compile(r"""(^|[\s,"'])-+\w""")


class Allowance(IntEnum):
    """Each allows all that a lower one does."""

    NOTHING = 0  # the text is a command
    ONE_WORD = 1  # a second word could be a command
    WORDS = 2
    NO_OPTIONS = 3  # it starts an argument of the scheduler's, and some options run commands
    ANY_TEXT = 4

    def admits(self, text: str) -> bool:
        if self is Allowance.ANY_TEXT or not text:
            return True
        if self is Allowance.NOTHING or _OPTION.search(text):
            return False
        if self is Allowance.NO_OPTIONS:
            return True
        words = text.split(" ") if self is Allowance.WORDS else [text]
        return all(re.fullmatch(_WORD, word) for word in words if word)
