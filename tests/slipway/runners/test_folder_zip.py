import io
import os
import zipfile

import pytest

from slipway.model.command import CommandError
from slipway.model.diagnostics import Refused
from slipway.model.limits import MB, Limits
from slipway.runners.folder_zip import NOTES, zip_folder
from slipway.runners.this_user import ThisUser
from tests.services.folders import write_files


def stream(runner, folder, path="", withheld=(), **limits):
    return zip_folder(
        runner,
        f"{folder}/{path}",
        "top",
        inside=str(folder),
        withheld=withheld,
        limits=Limits(**limits),
    )


def unzipped(pieces):
    with zipfile.ZipFile(io.BytesIO(b"".join(pieces))) as archive:
        return {name.removeprefix("top/"): archive.read(name) for name in archive.namelist()}


def test_it_holds_every_file_and_names_what_it_leaves_out(runner, folder):
    large = os.urandom(4 * MB + 5)
    write_files(folder, {"a/b/ü.txt": "deep", "empty": "", "secret": "hunter2", "..\\up": "1"})
    (folder / "large").write_bytes(large)
    (folder / os.fsdecode(b"caf\xe9")).write_text("old")
    os.utime(folder / "empty", (0, 0))
    (folder / "hard").hardlink_to(folder / "secret")
    os.mkfifo(folder / "pipe")
    links = {"near": "a/b/ü.txt", "soft": "secret", "out": "/etc/passwd", "up": "..", "self": "."}
    for name, target in (links | {"loop": "loop"}).items():
        (folder / name).symlink_to(target)

    found = unzipped(stream(runner, folder, withheld=["secret", "missing"]))

    notes = dict(line.split(": ") for line in found.pop(NOTES).decode().splitlines())
    assert found.pop("large") == large
    assert found == {
        **dict.fromkeys(["a/", "a/b/", "empty"], b""),
        **dict.fromkeys(["a/b/ü.txt", "near"], b"deep"),
        "..%up": b"1",
        "caf%xe9": b"old",
    }
    assert sorted(notes) == ["hard", "loop", "out", "pipe", "secret", "self", "soft", "up"]
    assert "password" in notes["soft"] and "leads out" in notes["out"]


@pytest.mark.parametrize("path", ["..", "up"])
def test_a_folder_outside_is_refused(tmp_path, path):
    (tmp_path / "up").symlink_to("..")
    with pytest.raises(CommandError, match="lies outside"):
        stream(ThisUser(), tmp_path, path)


@pytest.mark.parametrize("limit", ["zip_files", "zip_bytes"])
def test_a_folder_past_a_limit_is_refused_before_the_first_byte(tmp_path, limit):
    write_files(tmp_path, {"a": "1", "b": "2", "c": "3"})
    assert len(unzipped(stream(ThisUser(), tmp_path, **{limit: 3}))) == 3
    with pytest.raises(Refused, match=limit.upper()):
        stream(ThisUser(), tmp_path, **{limit: 2})


def test_files_that_change_meanwhile_are_named_and_cannot_pass_the_limit(tmp_path):
    write_files(tmp_path, {"grows": "12", "shrinks": "1234", "goes": "1"})
    pieces = stream(ThisUser(), tmp_path)
    write_files(tmp_path, {"grows": "123456", "shrinks": "1"})
    (tmp_path / "goes").unlink()
    found = unzipped(pieces)
    notes = found.pop(NOTES).decode()
    assert found == {"grows": b"12", "shrinks": b"1"}
    assert all(said in notes for said in ("goes: left out", "grows: changed", "shrinks: changed"))


def test_small_files_share_calls_and_a_large_one_comes_in_pieces(tmp_path, monkeypatch):
    write_files(tmp_path, {f"{number}": "x" for number in range(600)})
    (tmp_path / "large").write_bytes(os.urandom(9 * MB))
    calls, ask = [], ThisUser.ask_agent
    monkeypatch.setattr(ThisUser, "ask_agent", lambda *said: calls.append(said) or ask(*said))
    pieces = list(stream(ThisUser(), tmp_path))
    assert len(unzipped(pieces)) == 601
    assert len(calls) == 6  # the list, two batches and three pieces
    assert max(map(len, pieces)) < 5 * MB
