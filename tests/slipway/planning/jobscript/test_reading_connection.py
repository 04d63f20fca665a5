from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slipway.model import session_files
from slipway.model.diagnostics import Refused
from slipway.planning.jobscript.connection import MAX_BYTES, read_connection


def test_values_stay_as_written():
    connection = read_connection(b"host: n1\nport: 8080\npassword: 00123e45\nblank:\nflag: no\n")
    assert (connection.host, connection.port, connection.websocket) == ("n1", 8080, None)
    assert [connection.values[key] for key in ("password", "blank", "flag")] == [
        "00123e45",
        "",
        "no",
    ]
    assert "00123e45" not in repr(connection)


def test_crlf_and_a_byte_order_mark_change_nothing():
    clean = read_connection(b"host: n1\nport: 1\n")
    assert read_connection(b"\xef\xbb\xbfhost: n1\r\n\r\nport: 1") == clean


def test_the_space_that_hostname_leaves_is_no_part_of_the_host():
    connection = read_connection(b'host: "n1.example.org "\n')
    assert connection.host == connection.values["host"] == "n1.example.org"


def test_only_keys_that_speak_of_a_port_name_one():
    content = b"host: n1\nport: 1\nwebsocket: 2\nui_port: 3\ndisplay: 4\nport2: 65536\nport3: [5]\n"
    assert read_connection(content).ports == {1, 2, 3}


def test_aliases_and_tags_are_not_followed():
    content = b"host: n1\na: &a [x, x]\nb: [*a, *a]\nc: *a\nd: !!python/name:os.getcwd x\n"
    assert read_connection(content).values == {"host": "n1", "d": "x"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no host"),
        (b"host:\nport: 1", "no host"),
        (b"- host", "a list"),
        (b"host: n1 n1-ib", "not one name"),
        (b"host: user@n1", "not one name"),
        (b"host: n1/path", "not one name"),
        (b"host: -oProxyCommand", "not one name"),
        (b"host: n1\npassword: 'hunter2", "not valid YAML"),
        (b"host: \xff", "not UTF-8"),
        (b"a: " + b"[" * 50 + b"]" * 50, "limit"),
        (b"a: " + b"[" * 50_000, "limit|not valid YAML"),
        (b"#" * (MAX_BYTES + 1), "limit"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_file_is_refused_with_the_cause_and_no_secret(content, cause):
    with pytest.raises(Refused, match=cause) as refusal:
        read_connection(content)
    assert "hunter2" not in str(refusal.value)


_PIECES = [
    "host: ",
    "port: ",
    "n1",
    "80",
    "\n",
    " ",
    "- ",
    "? ",
    "---\n",
    "&a ",
    "*a",
    *"[]{}:,'\"|!",
]


@given(st.binary() | st.lists(st.sampled_from(_PIECES)).map("".join).map(str.encode))
def test_any_bytes_are_read_or_refused(content):
    with suppress(Refused):
        connection = read_connection(b"host: n1\n" + content)
        assert all(0 < port < 65536 for port in connection.ports)


def test_markers_that_the_job_script_did_not_write_say_nothing():
    assert (session_files.exit_code(b"143\n"), session_files.job_id(b"12.server\n")) == (
        143,
        "12.server",
    )
    assert (session_files.exit_code(b"9" * 5000), session_files.job_id(b"--all")) == (None, None)
