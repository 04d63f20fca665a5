import os
import subprocess
import sys
from pathlib import Path


def test_an_app_goes_in_and_out_of_postgresql(postgres, make_folder, tmp_path):
    folder = make_folder("shell")
    (folder / "data.bin").write_bytes(bytes(range(256)))
    (folder / "form.yml").write_text('form: [a]\nattributes: {a: {label: "\\0", max: .inf}}\n')
    environment = {**os.environ, "DATABASE_URL": postgres.url, "SLIPWAY_DATA": tmp_path / "data"}
    del environment["DJANGO_SETTINGS_MODULE"]
    for words in (["import", folder], ["export", "shell", tmp_path / "out"]):
        subprocess.run(
            [Path(sys.executable).with_name("slipway"), *words], env=environment, check=True
        )
    assert postgres.query("SELECT name FROM apps_catalog_field") == [("a",)]
    assert (tmp_path / "out/data.bin").read_bytes() == bytes(range(256))
