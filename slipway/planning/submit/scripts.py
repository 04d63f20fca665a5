"""Telling an app's scripts from its data, and making a script run however it was saved."""

import codecs
import posixpath
import re
from collections.abc import Iterable

from slipway.model.app import is_utf_16

# The slash matters: data formats such as GTF and PLUMED's also begin with "#!".
_SHEBANG = re.compile(rb"\s*(?=#![ \t]*/)")
_ANY_SHELL = re.compile(rb"#!.*[/ ](ba|da|k|mk|z|c|tc|fi)?sh\b")
_READ_BY_SHELL = re.compile(
    rb"(?:^|[;&|({]|\b(?:then|do|else))[ \t]{0,80}"
    rb"(?:source|\.|bash|sh)[ \t]+(?:-\w+[ \t]+)*([^\s;&|<>)]+)",
    re.MULTILINE,
)
_QUOTES_AND_TAGS = re.compile(rb"[\"']|\$\([^()\n]*\)|<%[^%\n]*%>|\{\{[^{}\n]*\}\}")
_SCRIPT_ENDINGS = (".sh", ".bash", ".csh", ".zsh", ".py", ".r", ".pl", ".rb", ".jl", ".lua", ".tcl")
_BACKUP_ENDINGS = (".bak", ".old", ".orig", "~")
_COMPILED = b"\x7fELF"
_START = 200


def is_shell_script(name: str, content: bytes) -> bool:
    """Whether bash is what reads it."""
    start = content[:_START].removeprefix(codecs.BOM_UTF8)
    first_line = b"".join(start.splitlines()[:1])
    if first_line.startswith(b"#!"):
        return any(word == b"sh" or word.endswith((b"/sh", b"bash")) for word in first_line.split())
    return name.lower().endswith((".sh", ".bash"))


def is_program(name: str, content: bytes) -> bool:
    """Whether the job could run it by its name, given the permission."""
    has_shebang = _SHEBANG.match(content[:_START].removeprefix(codecs.BOM_UTF8))
    return bool(has_shebang) or content.startswith(_COMPILED) or is_shell_script(name, content)


def is_utf_16_script(name: str, content: bytes) -> bool:
    if not is_utf_16(content) or name.lower().endswith(_BACKUP_ENDINGS):
        return False
    start = content[:_START].replace(b"\0", b"").lstrip(codecs.BOM_UTF16)
    return bool(_SHEBANG.match(start)) or name.lower().endswith(_SCRIPT_ENDINGS)


def names_read_by(shell_scripts: Iterable[bytes]) -> set[str]:
    """The file names after `source`, `.` or `bash`. Such a file is a script whatever its name."""
    plain = (_QUOTES_AND_TAGS.sub(b"", script) for script in shell_scripts)
    paths = (found for script in plain for found in _READ_BY_SHELL.findall(script))
    return {posixpath.basename(path.decode(errors="replace")) for path in paths}


def as_runnable(name: str, content: bytes, *, is_sourced: bool = False) -> bytes:
    """A script without what Windows or an editor put in its way. Any other file stays as it is."""
    text = content.removeprefix(codecs.BOM_UTF8)
    is_shell = is_sourced or is_shell_script(name, text)
    if not is_shell:
        if not (blank_start := _SHEBANG.match(text)):
            return content
        text = text[blank_start.end() :]
    first_line, newline, rest = text.partition(b"\n")
    if b"\0" in first_line:
        return content
    if b"\0" in rest:  # a script with an archive at its end, which must not change
        return first_line.removesuffix(b"\r") + newline + rest
    if not newline:
        return text.replace(b"\r", b"\n")
    if is_shell or first_line.endswith(b"\r") or _ANY_SHELL.match(first_line):
        return text.replace(b"\r\n", b"\n")
    return text
