import re
from collections.abc import Iterator

from slipway.model.app import App, language_of
from slipway.model.diagnostics import Diagnostic, Origin, Replacement
from slipway.model.form import Form
from slipway.model.rule import Rule

_SUBMIT = 'script:\n  job_name: "run-<%s bc_num_hours %%>"\n'
RULE = Rule(
    "idle-tag",
    "A tag that was meant to write a field's value does not: it lacks its `=`, it belongs to the "
    "other template language, or the file's name does not end in `.erb` or `.j2`.",
    bad={"form.yml": "form: [bc_num_hours]\n", "submit.yml.erb": _SUBMIT % "%"},
    good={"submit.yml.erb": _SUBMIT % "%="},
)
_ERB = re.compile(
    r"<%(?P<sign>[-=]?) *(?P<at>@?)(?P<value>(context\.)?(?P<name>\w+))(?P<more>.*?)-?%>"
)
_JINJA = re.compile(r"\{\{ *(?P<value>(context\.)?(?P<name>\w+)) *\}\}")
_CONVERSION = re.compile(r"(\.(to_[sif]|strip))? *")


def find(app: App, file: str, form: Form) -> Iterator[Diagnostic]:
    text, language = app.files[file].content.decode(errors="replace"), language_of(file)
    for number, line in enumerate(text.split("\n"), 1):
        if line.lstrip().startswith("#") or len(line) > 1000:
            continue
        origin = Origin(file, number)
        tags = [*_ERB.finditer(line), *_JINJA.finditer(line)]
        for tag in (tag for tag in tags if tag["name"] in form.by_name):
            is_erb = tag.re is _ERB
            if not language and (is_erb or not _is_for_another_program(file, tag)):
                yield in_plain_file(origin, tag[0])
                return
            if is_erb and language == "jinja":
                yield _mend(
                    origin, tag, "is ERB, and this file is Jinja", f"{{{{ {tag['value']} }}}}"
                )
            elif not is_erb and language == "erb" and not _is_for_another_program(file, tag):
                yield _mend(origin, tag, "is Jinja, and this file is ERB", f"<%= {tag['value']} %>")
            elif is_erb and language == "erb":
                yield from _in_erb(origin, tag, text)


def in_plain_file(origin: Origin, tag: str) -> Diagnostic:
    ending = "erb" if tag.startswith("<%") else "j2"
    message = f"{tag[:80]} stays as it is written, because {origin.file} is no template."
    return RULE.at(origin, "warning", message, f"Rename the file to {origin.file}.{ending}.")


def _is_for_another_program(file: str, tag: re.Match[str]) -> bool:
    """Scripts hand `{{ name }}` to tools with templates of their own."""
    return file.lower().startswith("template/") and tag["value"] == tag["name"]


def _in_erb(origin: Origin, tag: re.Match[str], text: str) -> Iterator[Diagnostic]:
    if not _CONVERSION.fullmatch(tag["more"]):
        return
    new = f"<%= {tag['value']}{tag['more'].rstrip()} %>"
    if tag["sign"] != "=":
        yield _mend(origin, tag, "writes nothing, because it has no `=`", new)
    elif tag["at"] and not re.search(rf"@{tag['name']} *(\|\|)?=|@{tag['name']},", text):
        yield _mend(origin, tag, "is always empty: a field's name has no @", new)


def _mend(origin: Origin, tag: re.Match[str], cause: str, new: str) -> Diagnostic:
    return RULE.at(
        origin, "warning", f"{tag[0]} {cause}.", f"Write: {new}", Replacement(tag[0], new)
    )
