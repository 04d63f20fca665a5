"""What `serve --watch` refuses. The studio's browser tests follow a real folder."""

import pytest

from portal.cli.serve.watch import watcher
from portal.core.errors import CannotRun
from tests.services.folders import write_files


def test_only_the_folder_of_one_app_can_be_watched(tmp_path):
    write_files(tmp_path, {"one/form.yml": "form: []\n", "two/form.yml": "form: []\n"})
    with pytest.raises(CannotRun, match="holds several apps"):
        watcher(tmp_path)
    with pytest.raises(CannotRun, match="is no folder"):
        watcher(tmp_path / "one" / "form.yml")


def test_a_site_watches_no_folder(tmp_path, at_site):
    with pytest.raises(CannotRun, match="one person's portal"):
        watcher(tmp_path)
