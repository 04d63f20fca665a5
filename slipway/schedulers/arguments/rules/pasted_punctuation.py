import re

from slipway.model.diagnostics import Diagnostic, Origin, Replacement, Severity
from slipway.model.rule import Rule
from slipway.schedulers.arguments.options import Argument, OptionTable
from slipway.schedulers.arguments.rules import example

RULE = Rule(
    name="pasted-punctuation",
    why='Manuals and word processors turn `--` into a long dash and `"` into curly quotes. '
    "A scheduler takes these for ordinary letters, so it refuses the job or waits for a "
    "value that no node has.",
    bad=example("–exclusive"),
    good=example("--exclusive"),
)

_DASHES = "‐‑‒–—―−"
_QUOTES = "“”„‘’‚"
_PASTED = re.compile(f"[{_DASHES}{_QUOTES}\N{NO-BREAK SPACE}]")
_DASH = re.compile(f"[{_DASHES}]")
_WITHOUT_QUOTES = str.maketrans("\N{NO-BREAK SPACE}", " ", _QUOTES)
_STRAIGHTENED = str.maketrans(_QUOTES + "\N{NO-BREAK SPACE}", "\"\"\"''' ")


def find(argument: Argument, before: Argument | None, table: OptionTable) -> Diagnostic | None:
    free_text = argument.option is not None and argument.option.free_text
    for word in () if free_text else argument.words:
        if _PASTED.search(word.text):
            plain = _plain(word.text, table)
            if plain.startswith("--") and table.find(single := plain[1:].partition(" ")[0]):
                plain = plain if len(single) > 2 and table.style == "getopt_long" else plain[1:]
            return _diagnostic(word.text, plain, word.origin)
    return None


def in_text(text: str, origin: Origin, severity: Severity = "error") -> Diagnostic | None:
    """For a value that is no word of a command, and where quotes have a meaning."""
    if not _PASTED.search(text):
        return None
    return _diagnostic(text, _DASH.sub("-", text).translate(_STRAIGHTENED), origin, severity)


def starts_with_long_dash(text: str) -> bool:
    return _DASH.match(text) is not None


def _plain(text: str, table: OptionTable) -> str:
    plain = _DASH.sub("-", text).translate(_WITHOUT_QUOTES)
    if starts_with_long_dash(text):
        return ("--" if table.style == "getopt_long" else "-") + plain.lstrip("-")
    return plain


def _diagnostic(text: str, plain: str, origin: Origin, severity: Severity = "error") -> Diagnostic:
    if any(quote in text for quote in _QUOTES):
        what = "curly quotes"
    else:
        what = "a long dash" if _DASH.search(text) else "a no-break space"
    message = f"{text} holds {what}, as text pasted from a manual often does."
    return RULE.at(origin, severity, message, f"Write: {plain}", Replacement(text, plain))
