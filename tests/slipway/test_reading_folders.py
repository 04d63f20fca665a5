from dataclasses import replace

import pytest

from slipway.app_folder import read_app
from slipway.model.diagnostics import Refused
from slipway.model.limits import Limits
from slipway.site_files import load_site, with_site_sub_apps
from slipway.user import User

SLURM = "v2:\n  job:\n    adapter: slurm\n"


def write(root, files):
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)


def test_links_are_followed_inside_the_source_and_never_read_outside_it(tmp_path):
    write(tmp_path, {"secret": "s", "apps/a/form.yml": "", "apps/b/template/script.sh": "shared"})
    (tmp_path / "apps/a/template").symlink_to("../b/template")
    (tmp_path / "apps/a/leak").symlink_to(tmp_path / "secret")
    (tmp_path / "apps/a/loop").symlink_to(".")

    files = read_app(tmp_path / "apps/a", Limits()).files
    assert files["template/script.sh"].content == b"shared"
    assert (files["leak"].content, files["loop"].link) == (b"", ".")


@pytest.mark.parametrize("limit", ["app_files", "app_bytes"])
def test_an_app_past_a_limit_is_refused(tmp_path, limit):
    write(tmp_path, {"a": "1", "b": "2", "c": "3"})
    with pytest.raises(Refused, match=limit.upper()):
        read_app(tmp_path, Limits(**{limit: 2}))


def test_a_broken_cluster_file_is_named_and_hides_no_other(tmp_path):
    write(
        tmp_path, {"bad.yml": "v2:\n\tjob: 1", "good.YAML": "\ufeff" + SLURM.replace("\n", "\r\n")}
    )
    site = load_site(tmp_path)

    assert list(site.clusters) == ["good"]
    assert [(found.file, found.line) for found in site.diagnostics] == [(f"{tmp_path}/bad.yml", 2)]


def test_a_cluster_file_that_only_its_owner_can_read_admits_nobody_else(tmp_path):
    write(tmp_path, {"open.yml": SLURM, "shut.yml": SLURM})
    (tmp_path / "shut.yml").chmod(0o600)
    other = replace(User.current(), name="other", uid=User.current().uid + 1)
    assert list(load_site(tmp_path).clusters_for(other)) == ["open"]


def test_with_no_cluster_files_slurm_is_offered_only_where_sbatch_is(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert list(load_site().clusters) == ["local"]

    (tmp_path / "sbatch").touch(0o755)
    assert list(load_site().clusters) == ["slurm", "local"]


def test_an_ood_configuration_is_read_as_it_stands(tmp_path):
    write(
        tmp_path,
        {
            "config/clusters.d/hpc.yml": SLURM + "    colour: red\n",
            "config/ondemand.d/a.yml.erb": "module_file_dir: /<%= 'modules' %>\nbrand: red",
            "config/apps/dashboard/initializers/site.rb": "",
            "config/apps/dashboard/env": 'OOD_PORTAL="hpc"\n',
            "config/apps/bc_desktop/hpc.yml": "title: HPC",
            "bc_desktop/form.yml": "",
            "bc_desktop/local/own.yml": "",
        },
    )
    site = load_site(ood_config=tmp_path / "config")
    app = with_site_sub_apps(read_app(tmp_path / "bc_desktop", site.limits), site)

    assert (list(site.clusters), app.sub_apps) == (["hpc"], ("hpc",))
    assert site.settings["module_file_dir"] == "/modules"
    assert site.environment == {"OOD_PORTAL": "hpc"}
    assert site.initializers == (f"{tmp_path}/config/apps/dashboard/initializers/site.rb",)
    assert [found.message for found in site.diagnostics] == [
        "Slipway does not use brand.",
        "Slipway does not use v2.job.colour.",
    ]


def test_copy_environment_in_a_cluster_file_is_named_as_unused(tmp_path):
    write(tmp_path, {"hpc.yml": SLURM + "    copy_environment: true\n"})
    [note] = load_site(tmp_path).diagnostics
    assert note.message == "Slipway does not use v2.job.copy_environment."


def test_oods_variables_also_come_from_nginx_stage(tmp_path):
    staged = "pun_custom_env: {OOD_SSH_PORT: 2222, OOD_PORTAL: staged, TOKEN: secret}"
    write(tmp_path, {"nginx_stage.yml": staged, "apps/dashboard/env": "OOD_PORTAL=hpc"})
    site = load_site(ood_config=tmp_path)
    assert site.environment == {"OOD_SSH_PORT": "2222", "OOD_PORTAL": "hpc"}
