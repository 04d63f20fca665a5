import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from portal.cli import startup
from portal.core import data_folder
from portal.core.errors import CannotRun


def test_each_folder_gets_a_private_key_of_its_own_that_lasts(tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    second.mkdir(0o755)
    for folder in (first, second):
        data_folder.create(folder)
        assert folder.stat().st_mode & 0o777 == 0o700
        assert (folder / "secret_key").stat().st_mode & 0o777 == 0o600
    key = data_folder.secret_key(first)
    data_folder.create(first)
    assert data_folder.secret_key(first) == key != data_folder.secret_key(second)


def test_a_folder_with_other_uses_keeps_its_mode_but_the_database_is_private(tmp_path):
    tmp_path.chmod(0o755)
    (tmp_path / "notes.txt").touch()
    data_folder.create(tmp_path)
    assert tmp_path.stat().st_mode & 0o777 == 0o755
    assert (tmp_path / data_folder.DATABASE).stat().st_mode & 0o777 == 0o600


def test_importing_the_settings_writes_nothing(tmp_path):
    environment = os.environ | {"SLIPWAY_DATA": str(tmp_path / "data")}
    subprocess.run([sys.executable, "-c", "import portal.settings"], env=environment, check=True)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("folder", "expected"),
    [("/home/me/data", True), ("/home/fast disk/data", False), ("/homely", False), ("/work", True)],
)
def test_the_nearest_mount_says_whether_it_is_on_the_network(tmp_path, folder, expected):
    mounts = tmp_path / "mounts"
    mounts.write_text(
        "/dev/sda1 / ext4 rw 0 0\nserver:/home /home nfs4 rw 0 0\n"
        "/dev/sdb1 /home/fast\\040disk xfs rw 0 0\nmds:/work /work lustre rw 0 0\n"
    )
    assert data_folder.is_on_network(Path(folder), mounts) is expected


def test_on_a_network_sqlite_keeps_a_rollback_journal(monkeypatch):
    from portal.settings.storage import _database

    assert "journal_mode=WAL" in _database()["OPTIONS"]["init_command"]
    monkeypatch.setattr(data_folder, "is_on_network", lambda folder: True)
    assert "journal_mode=DELETE" in _database()["OPTIONS"]["init_command"]


def test_on_a_network_the_folder_is_locked_to_the_host_that_serves_it(tmp_path, monkeypatch):
    monkeypatch.setenv("SLIPWAY_DATA", str(tmp_path))
    (tmp_path / "serve.json").write_text(json.dumps({"host": "login2", "pid": 7, "origin": ""}))
    assert startup.create_data_folder() == tmp_path

    monkeypatch.setattr(data_folder, "is_on_network", lambda folder: True)
    with pytest.raises(CannotRun, match="on login2"):
        startup.create_data_folder()
