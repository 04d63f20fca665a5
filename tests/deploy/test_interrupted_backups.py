import gzip
import io
import subprocess
import sys

import pytest

from portal.cli.backups.whole_file import whole_file
from portal.cli.backups.write import write

WRITER = """
import os, pathlib, sys
from portal.cli.backups.whole_file import whole_file
if sys.argv[2] == "nfs":
    os.O_TMPFILE = os.O_DIRECTORY  # the call then fails, as it does there
with whole_file(pathlib.Path(sys.argv[1])) as file:
    file.write(b"new")
    file.flush()
    print(flush=True)
    sys.stdin.read()
"""


@pytest.mark.parametrize("system", ["local", "nfs"])
@pytest.mark.parametrize("is_killed", [True, False])
def test_the_folder_holds_the_old_backup_or_the_new_and_no_more(tmp_path, system, is_killed):
    (path := tmp_path / "backup.gz").write_bytes(b"old")
    command = [sys.executable, "-c", WRITER, path, system]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        assert writer.stdout.readline()
        if is_killed:
            writer.kill()
            writer.wait()
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == (b"old" if is_killed else b"new")
    assert is_killed or path.stat().st_mode & 0o777 == 0o600


def test_what_was_killed_between_its_two_names_goes_with_the_next_backup(tmp_path):
    (tmp_path / ".backup.gz.123.new").touch()
    with whole_file(path := tmp_path / "backup.gz"):
        pass
    assert list(tmp_path.iterdir()) == [path]


def test_an_interrupted_stream_cannot_pass_for_a_whole_backup(transactional_db):
    class Interrupted(io.BytesIO):
        calls = 0

        def write(self, data):
            self.calls += 1
            if self.calls == 10:
                raise KeyboardInterrupt
            return super().write(data)

    with pytest.raises(KeyboardInterrupt):
        write(stream := Interrupted())
    with pytest.raises(EOFError):
        gzip.decompress(stream.getvalue())
