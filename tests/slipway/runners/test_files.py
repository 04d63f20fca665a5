import hashlib
import os
import stat
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from slipway.model.command import CommandError
from slipway.plan import StagedFile
from slipway.runners.agent import ANY_CONTENT, LINK
from slipway.runners.base import Excerpt, FolderUsage
from slipway.runners.this_user import ThisUser


def test_a_staged_folder_is_private_and_its_files_keep_their_modes(runner, folder):
    session = folder / "sessions/one"
    files = [StagedFile("bin/run", 0o755, b"\xff\0"), StagedFile("to", 0o777, link="bin/run")]

    runner.stage(str(session), files)

    assert (session.stat().st_uid, stat.S_IMODE(session.stat().st_mode)) == (runner.user.uid, 0o700)
    assert stat.S_IMODE((session / "bin/run").stat().st_mode) == 0o755
    assert (session / "to").read_bytes() == b"\xff\0"


def test_a_file_that_would_land_outside_is_refused_and_nothing_is_left(runner, folder):
    with pytest.raises(CommandError, match="outside"):
        runner.stage(f"{folder}/s", [StagedFile("a", 0o644, b""), StagedFile("../b", 0o644, b"")])
    assert not list(folder.iterdir())


def test_a_missing_home_folder_is_named_and_not_made(tmp_path):
    runner = ThisUser(replace(ThisUser().user, home=f"{tmp_path}/home"))
    with pytest.raises(CommandError, match=r"home folder .*/home does not exist"):
        runner.stage(f"{tmp_path}/home/sessions/one", [])
    assert not list(tmp_path.iterdir())


@pytest.mark.system
def test_a_full_disk_is_named_and_nothing_is_left(runner, folder):
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4k", "tmpfs", folder], check=True)
    try:
        with pytest.raises(CommandError, match=r"/s/big: No space left.*Free some space"):
            runner.stage(f"{folder}/s", [StagedFile("big", 0o644, bytes(20_000))])
        assert not list(folder.iterdir())
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def test_reads_are_bounded_from_either_end(runner, folder):
    (folder / "log").write_text("0123456789")
    assert runner.read(f"{folder}/log", 3) == Excerpt(b"012", 10)
    assert runner.tail(f"{folder}/log", 3) == Excerpt(b"789", 10)
    assert runner.read(f"{folder}/none") is None


def test_a_new_file_is_seen_although_its_absence_was_cached(tmp_path, monkeypatch):
    """As on NFS, a miss holds until the folder is opened."""
    missing, real_open = set(), os.open

    def caching_open(path, *arguments, **named):
        missing.difference_update([each for each in missing if each.parent == Path(path)])
        if Path(path) in missing or not Path(path).exists():
            missing.add(Path(path))
            raise FileNotFoundError(path)
        return real_open(path, *arguments, **named)

    path = tmp_path / "connection.yml"
    with monkeypatch.context() as patch:
        patch.setattr(os, "open", caching_open)
        assert ThisUser().read(str(path), limit=9) is None
        path.write_text("host: n1")
        assert ThisUser().read(str(path), limit=9).content == b"host: n1"


def test_a_fifo_is_refused_without_waiting_and_spoils_no_other_read(runner, folder):
    os.mkfifo(folder / "fifo")
    (folder / "good").write_text("yes")
    with pytest.raises(CommandError, match="not an ordinary file"):
        runner.read(f"{folder}/fifo")
    paths = [f"{folder}/{name}" for name in ("fifo", "none", "good")]
    assert runner.read_many(paths) == {f"{folder}/good": Excerpt(b"yes", 3)}


def test_a_large_file_streams_whole(runner, folder):
    (folder / "big").write_bytes(content := os.urandom(5_000_000))
    assert b"".join(runner.stream(f"{folder}/big", len(content))) == content


@pytest.mark.parametrize("way_out", ["../beside", "link"])
def test_a_confined_read_cannot_leave_its_folder(runner, folder, way_out):
    (folder / "beside").write_text("private")
    (folder / "in").mkdir()
    (folder / "in/link").symlink_to("../beside")
    with pytest.raises(CommandError, match="outside"):
        runner.read(f"{folder}/in/{way_out}", inside=f"{folder}/in")


def test_a_listing_puts_folders_first_and_survives_odd_entries(runner, folder):
    (folder / "zoo").mkdir()
    (folder / "Notes").write_text("four")
    (folder / "broken").symlink_to("nowhere")
    (folder / os.fsdecode(b"\xff")).touch()
    assert [(each.name, each.kind) for each in runner.list(str(folder))] == [
        ("zoo", "folder"),
        ("broken", "other"),
        ("Notes", "file"),
        ("\ufffd", "file"),
    ]


def test_removing_a_folder_follows_no_link_and_may_be_repeated(runner, folder):
    (folder / "kept").write_text("work")
    runner.stage(f"{folder}/s", [StagedFile("up", 0o777, link="..")])
    runner.remove(f"{folder}/s")
    runner.remove(f"{folder}/s")
    assert [path.name for path in folder.iterdir()] == ["kept"]


def test_a_name_that_is_not_utf_8_can_be_read(runner, folder):
    (folder / os.fsdecode(b"\xc3\xbc\xff")).write_text("42")
    [entry] = runner.list(str(folder))
    assert entry.name == "ü\ufffd"
    assert runner.read(f"{folder}/{entry.exact_name}", inside=str(folder)).content == b"42"


def test_unstaging_deletes_only_what_is_unchanged_and_follows_no_link(runner, folder):
    names = ["same", "changed", "deep/ü", "moved/same", "now a link", "secret"]
    files = [StagedFile(name, 0o644, b"old") for name in names]
    runner.stage(f"{folder}/s", [*files, StagedFile("link", 0o777, link="same")])
    session, old = folder / "s", hashlib.sha256(b"old").hexdigest()
    for name in ("changed", "secret", "result"):
        (session / name).write_text("new")
    (session / "moved").rename(folder / "elsewhere")
    (session / "moved").symlink_to("../elsewhere")
    (session / "now a link").unlink()
    (session / "now a link").symlink_to("../elsewhere/same")

    known = {"secret": ANY_CONTENT, "../elsewhere/same": ANY_CONTENT, "link": f"{LINK}same"}
    runner.unstage(str(session), dict.fromkeys(names, old) | known)

    assert {each.name for each in session.iterdir()} == {"changed", "result", "moved", "now a link"}
    assert (folder / "elsewhere/same").exists()
    assert runner.usage(str(session)) == FolderUsage(files=4, size=6)


def test_a_read_only_folder_inside_does_not_stop_a_removal(runner, folder):
    runner.stage(f"{folder}/s", [StagedFile("cache/module/file", 0o444, b"")])
    for name in ("cache/module", "cache"):
        (folder / "s" / name).chmod(0o500)
    runner.remove(f"{folder}/s")
    assert runner.usage(f"{folder}/s") is None
