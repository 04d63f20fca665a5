"""A command laid out with one option to a line, for the terminal and the pages alike."""

from collections.abc import Iterable

from slipway.model.diagnostics import NOWHERE
from slipway.model.job import Word


def one_option_to_a_line(words: Iterable[Word]) -> list[list[Word]]:
    lines: list[list[Word]] = []
    for word in words:
        if lines and _is_value_of(lines[-1], word):
            lines[-1].append(word)
        else:
            lines.append([word])
    return lines


def _is_value_of(line: list[Word], word: Word) -> bool:
    option = line[0]
    is_open = len(line) == 1 and option.text.startswith("-") and "=" not in option.text
    reasons = {option.origin.added_because, word.origin.added_because}
    # Slipway may add to an app's value; a word that it adds after an app's flag is no value.
    is_foreign = len(reasons) > 1 and word.origin.file is None and option.origin != NOWHERE
    return is_open and not word.text.startswith("-") and not is_foreign
