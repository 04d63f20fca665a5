import subprocess

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.services.templates import error_of

PIECES = [*"'\"\\`$#!*~;&|<>(){} \t\né", "$(echo x)", "${HOME}", "\\\n", "a", "-n"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)
# Each prints the value between brackets.
SCRIPTS = [
    "printf [%s] {{ v }}",
    'x={{ v }}; printf [%s] "$x"',
    'printf %s "[{{ v }}]"',
    "printf %s '[{{ v }}]'",
    "printf %s $'[{{ v }}]'",
    "# it's {{ v }}\nprintf [%s] {{ v }} # \"{{ v }}",
    'printf %s "$(printf [%s] {{ v }})"',
    'printf %s "$(printf %s "[{{ v }}]")"',
    'printf %s "$(case a in a) printf [%s] {{ v }};; esac)"',
    ": $((1 << 2)) ${#HOME} $# a#b \\' <<< \"'\"; printf [%s] {{ v }}",
    "printf [%s] ${UNSET:-{{ v }}}",
    "head -c -1 <<END\n[{{ v }}]\nEND",
    "head -c -1 <<'END'\n[{{ v }}]\nEND",
    "head -c -1 <<END\n$(printf [%s] {{ v }})\nEND",
    ': <<-A <<"B"\n\tit\'s\n\tA\n"\nB\nprintf [%s] {{ v }}',
    '{% macro show(x) %}printf %s "[{{ x }}]"{% endmacro %}{{ show(v) }}',
]


def script(templates, source, value, path="template/script.sh.j2"):
    return templates.render(path, source, {"v": value})


@settings(max_examples=60)
@given(value=TEXTS)
@example(value="")
@example(value="'; echo broken; '")
@example(value='"; echo broken; "')
def test_bash_reads_a_value_back_wherever_it_stands(templates, value):
    source = "\nprintf '\\0'\n".join(SCRIPTS)
    text = script(templates, source, value).text
    ran = subprocess.run(["bash", "-c", text], capture_output=True, encoding="utf-8")
    assert (ran.stdout.split("\0"), ran.stderr) == ([f"[{value}]"] * len(SCRIPTS), "")


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("cat <<END\n{{ v }}\nEND\n", "a\nEND\necho broken"),
        ("cat <<-'END'\nE{{ v }}\nEND\n", "ND"),
        ("x=$(cat <<'END'\n{{ v }}\nEND\n)", "END) ; echo broken"),
        ("echo `echo {{ v }}`", "a`b"),
        ("echo $(( {{ v }} + 1 ))", "a[$(echo broken)]"),
        ('echo "${x:-{{ v }}}"', "}$(echo broken)"),
        ('echo "${{ v }}"', "(echo broken)"),
        ("echo \\{{ v }}", "; echo broken"),
        ("echo {{ v }}", "a\0b"),
    ],
)
def test_a_value_that_no_quoting_could_hold_is_refused_by_name(templates, source, value):
    error = error_of(script(templates, source, value))
    assert (error.rule, error.field) == ("unquotable-value", "v")


@pytest.mark.parametrize(
    ("source", "value", "expected"),
    [
        ("module load {{ v }}", "matlab/2024a", "module load matlab/2024a"),
        ("echo $(( {{ v }} ))", "12", "echo $(( 12 ))"),
        ("run {{ v | safe }}", "-a -b", "run -a -b"),
        ("run {{ v | quote }}", "a b", "run 'a b'"),
        ("run {{ v.split() | quote }}", "a $b", "run a '$b'"),
        ("run {{ v }}", ["a", "$b"], "run a '$b'"),
        ('run "{{ v }}"', ["a", "$b"], 'run "a \\$b"'),
        ('run "{{ v | quote }}"', "$(b)", "run \"'\\$(b)'\""),
        ("run {{ v | tojson }}", "$b", "run '\"$b\"'"),
        ("run {{ v }} last", None, "run '' last"),
        ("run {{ debug(v) }}last", None, "run last"),
    ],
)
def test_a_script_reads_as_its_author_would_write_it(templates, source, value, expected):
    assert script(templates, source, value).text == expected


def test_a_script_is_known_by_its_name_or_its_first_line(templates):
    assert script(templates, "#!/bin/sh\n{{ v }}", "a b", "template/run.j2").text.endswith("'a b'")
    assert script(templates, "{{ v }}", "a b", "template/config.py.j2").text == "a b"
