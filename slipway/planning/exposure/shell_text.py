"""What a value may hold at one place of a shell script."""

import re

from slipway.planning.exposure.allowance import Allowance
from slipway.render.jinja.shell_places import SLOT, ShellPlace, places

OTHER_VALUE = "x"  # stands for the results of other expressions
# Commands that read their arguments, or their input, as shell text once more.
_EVALUATES = re.compile(
    r"(?<![\w./-])(eval|ssh|su|trap|watch|xargs|parallel|screen|tmux|alias|let|flock|runuser)\s"
    r"|(?<![\w.-])(ba|da|k|z|t?c)?sh\b.{0,200}?(\s-\w*c\b|<)|\|\s*[\w/]*sh\b|\$\{?SHELL\b"
    r"|\b(python[\d.]*|perl|ruby|Rscript|R|node|julia|matlab|octave)\b.{0,200}\s(-[cer]|--eval|-batch)\b"
    r"|(?<![\w./-])(source|\.)\s+(<|/dev/stdin)|--wrap\b"
    r"|\b(declare|typeset|local)\s+-\w*[iaA]|\s-(eq|ne|lt|le|gt|ge)\s.{0,200}\]\]|\(\("
)
_SEPARATOR = re.compile(r"[;&|(`{]|\b(?:then|do|else|if|elif|while|until)\s")
_QUOTED = re.compile(r""""(?:\\.|[^"\\])*"|'[^']*'""")
_ASSIGNMENTS = re.compile(r"\s*(?:\w+\+?=\S*\s+)*")
_RUNS_THE_REST = re.compile(r"\s*(?:(?:exec|env|time|nohup|command|srun|mpirun|sudo)\s+)*")
_ASSIGNED = re.compile(r"\b(\w+)\+?=")
_WRITTEN_FILE = re.compile(r"""(?:>|\btee(?: -a)? )\s*([^\s<>&|;]+)""")
_SCRIPT_NAME = re.compile(r"(sh|rc|profile|env|\.(py|r|m|jl|pl|rb))$", re.IGNORECASE)
_RUNS_FILE = r"(?:(?<![\w./-])(?:source|\.|\w*sh|exec|sbatch|qsub|chmod \S+)\s+|(?<!\S)\./)"


def in_script(before: str, after: str, *, is_escaped: bool, is_quoted: bool) -> Allowance:
    """`is_escaped`: as one word, by `shellescape`. `is_quoted`: by Jinja, to suit this place."""
    place = place_after(before)
    start = before.replace("\\\n", " ").rpartition("\n")[2]
    line = start + OTHER_VALUE + after.replace("\\\n", " ").partition("\n")[0]
    if place.quoting == "comment":
        return Allowance.ANY_TEXT if is_quoted else Allowance.WORDS
    if place.delimiters:
        if not _writes_data(before, after, place.delimiters[0]):
            return Allowance.ONE_WORD
        return Allowance.ANY_TEXT if is_quoted else Allowance.WORDS
    command = _SEPARATOR.split(_QUOTED.sub(OTHER_VALUE, start))[-1]
    rest = _RUNS_THE_REST.sub("", _ASSIGNMENTS.sub("", command, count=1), count=1)
    if place.quoting == "bare" and not rest:
        return Allowance.NOTHING
    variables = _ASSIGNED.findall(start)[-1:]
    script = f"{before}{OTHER_VALUE}{after}"
    if _is_evaluated(line, script) or any(is_run_later(name, script) for name in variables):
        return Allowance.ONE_WORD
    if is_quoted or (is_escaped and place.quoting == "bare"):
        return Allowance.ANY_TEXT
    # A space in a command's first word, or in an assignment before it, starts the real command.
    is_argument = place.quoting == "bare" and bool(re.match(r"\S+\s", rest))
    is_inside_quotes = place.quoting in ("double", "single", "ansi")
    return Allowance.WORDS if is_argument or is_inside_quotes else Allowance.ONE_WORD


def place_after(text: str) -> ShellPlace:
    return places(text.replace(SLOT, " ") + SLOT)[-1]


def is_run_later(variable: str, script: str) -> bool:
    """Whether a shell variable is used as a command, or as shell text."""
    use = rf"\$\{{?{re.escape(variable)}\b"
    lines = [line for line in script.replace("\\\n", " ").split("\n") if re.search(use, line)]
    as_command = re.compile(rf"\s*(exec\s+)?{use}\}}?(\s|$)")
    return any(_is_evaluated(line, script) or as_command.match(line) for line in lines)


def evaluates_text(script: str) -> bool:
    return bool(_EVALUATES.search(script) or "<<" in script)


def _is_evaluated(line: str, script: str) -> bool:
    files = _WRITTEN_FILE.findall(line)
    return bool(_EVALUATES.search(line)) or any(_is_run(path, script) for path in files)


def _is_run(path: str, script: str) -> bool:
    """Whether a file that the script writes is itself run as a script."""
    name = path.rpartition("/")[2].strip("\"'")
    running = rf"{_RUNS_FILE}\S{{0,200}}{re.escape(name)}"
    return bool(_SCRIPT_NAME.search(name) or re.search(running, script))


def _writes_data(before: str, after: str, delimiter: str) -> bool:
    opening = rf"^.*<<-?\s*['\"\\]?{re.escape(delimiter)}.*$"
    line = ["", *re.findall(opening, before, re.MULTILINE)][-1]
    return bool(re.match(r"\s*cat\s", line)) and not _is_evaluated(line, before + after)
