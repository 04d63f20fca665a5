"""docker-compose.yml without Docker: its schema, and its commands as plain processes."""

import re
import shlex
import subprocess
import sys
from ipaddress import ip_address, ip_network

import pytest
import yaml
from dotenv import dotenv_values

from tests.deploy.shipped import CHECKOUT, PATH, shipped
from tests.portal.sessions.sleeper import APP
from tests.services.ports import free_port
from tests.services.unix_users import as_account
from tests.services.waiting import wait_for

COMPOSE = CHECKOUT / "docker-compose.yml"
SERVICES = yaml.safe_load(COMPOSE.read_text())["services"]


def _new_secrets(folder):
    subprocess.run([CHECKOUT / "deploy/new-secrets.sh"], cwd=folder, check=True)
    return dotenv_values(folder / ".env")


def _interpolated(text, variables):
    def value(found):
        if found[0] == "$$":
            return "$"
        return variables[found[1]] if found[2] == "?" else variables.get(found[1], found[3])

    return re.sub(r"\$\$|\$\{(\w+):([-?])(.*?)\}", value, text)


@pytest.mark.slow
def test_it_follows_the_compose_schema():
    check = [sys.executable, "-m", "check_jsonschema", "--builtin-schema", "compose-spec", COMPOSE]
    done = subprocess.run(check, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_no_secret_has_a_default_and_made_ones_are_kept(tmp_path):
    secrets = re.findall(r"\$\{(\w*(?:PASSWORD|SECRET)\w*)(..)", COMPOSE.read_text())
    assert {sign for _, sign in secrets} == {":?"}
    made = _new_secrets(tmp_path)
    assert made.keys() == {name for name, _ in secrets}
    assert len(set(made.values())) == len(made)
    assert _new_secrets(tmp_path) == made
    assert (tmp_path / ".env").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("name", SERVICES)
def test_a_service_is_checked_unprivileged_and_published_only_on_loopback(name):
    service = SERVICES[name]
    assert "healthcheck" in service or name == "migrate"
    assert not service.keys() & {"privileged", "cap_add"}
    assert all(port.startswith("127.0.0.1:") for port in service.get("ports", ()))


def test_a_front_behind_dockers_gateway_names_the_visitor_and_a_public_address_does_not():
    forwarders = _interpolated(SERVICES["web"]["environment"]["SLIPWAY_FORWARDERS"], {})
    networks = [ip_network(each) for each in forwarders.split(",")]
    for gateway in ("172.18.0.1", "192.168.16.1", "10.89.0.1"):
        assert any(ip_address(gateway) in network for network in networks)
    assert all(network.is_private for network in networks)


def test_the_image_is_built_from_files_that_exist_and_are_let_in():
    dockerfile = (CHECKOUT / "Dockerfile").read_text()
    targets = {service["build"]["target"] for service in SERVICES.values() if "build" in service}
    assert targets <= set(re.findall(r"(?m)^FROM \S+ AS (\w+)", dockerfile))
    let_in = [
        CHECKOUT / name
        for name in re.findall(r"(?m)^!(.+)", (CHECKOUT / ".dockerignore").read_text())
    ]
    copied = {
        name for line in re.findall(r"(?m)^COPY (\w.*) \S+$", dockerfile) for name in line.split()
    }
    for path in (CHECKOUT / name for name in copied):
        assert path.exists() and any(map(path.is_relative_to, let_in)), path


def test_the_trial_slurm_takes_its_settings_and_runs_a_job(start_slurm):
    lines = (CHECKOUT / "deploy/trial/slurm.conf").read_text().splitlines()
    pairs = [line.split("=", 1) for line in lines if line and not line.startswith("#")]
    nodes, partitions = (
        dict(rest.split(" ", 1) for key, rest in pairs if key == kind)
        for kind in ("NodeName", "PartitionName")
    )
    of_the_container = re.compile(r".*(Name|Host|Location|Dir)")
    settings = {key: rest for key, rest in pairs if not of_the_container.fullmatch(key)}
    slurm = start_slurm(nodes=nodes, partitions=partitions, settings=settings, version="22.05")
    slurm.run("sbatch", "--output", "/dev/null", "--wrap", "true")
    assert wait_for(lambda: slurm.jobs("%N %P", "completed")) == ["slurm batch"]


def test_its_commands_get_healthy_and_launch_a_job_through_ssh(
    unix_users, sshd, slurm, postgres, start_portal, start_process
):
    account, user = unix_users.portal.name, unix_users.first.name
    slurm.add_user(user)
    site = start_portal(started=False, user=account)
    variables = _new_secrets(site.folder) | {"SLIPWAY_SSH_HOST": sshd.host}
    web_port, redis_port = free_port(), free_port()
    here = {
        "--host, 0.0.0.0": "--host, 127.0.0.1",
        "8000": web_port,
        "8001": free_port(),
        "@redis:": "@127.0.0.1:",
        "6379": redis_port,
        "5432": postgres.port,
        "/etc/slipway/clusters.d": slurm.clusters,
        "/etc/slipway/ssh/config": sshd.config,
        "/tmp/ssh": site.folder / "ssh",
    }
    services = yaml.safe_load(_interpolated(shipped(COMPOSE, here), variables))["services"]
    services["redis"]["command"] += ["--bind", "127.0.0.1", "--port", str(redis_port)]

    def environment(name):
        return services[name].get("environment", {}) | {
            "PATH": PATH,
            "HOME": unix_users.portal.home,
            "DATABASE_URL": postgres.url,  # the image's own set-up of a database is not at hand
            "SLIPWAY_DATA": str(site.data),
            "SLIPWAY_HEARTBEAT_FILE": str(site.folder / name),  # each container has its own /tmp
            **(slurm.environment if name == "slurm" else {}),
        }

    def is_healthy(name):
        kind, *argv = services[name]["healthcheck"]["test"]
        script = argv[0] if kind == "CMD-SHELL" else shlex.join(argv)
        done = subprocess.run(["sh", "-c", script], env=environment(name), capture_output=True)
        return done.returncode == 0

    migrate = as_account(account, *services["migrate"]["command"])
    subprocess.run(migrate, env=environment("migrate"), cwd="/", check=True)
    for name in ("redis", "web", "proxy", "worker", "beat"):
        assert not is_healthy(name), name
        start_process(services[name]["command"], environment(name), account)
    for name in services.keys() - {"migrate"}:
        wait_for(lambda name=name: is_healthy(name), name)

    site.environment, site.url = environment("web"), f"http://127.0.0.1:{web_port}"
    site.import_app("sleeper", APP)
    launch = {"app": "sleeper", "values": {"ending": "true"}}
    site.api("POST", "sessions", site.add_user(user), json=launch).raise_for_status()
    ended = wait_for(lambda: site.api("GET", "sessions?state=completed", user).json()["items"])
    assert f"{ended[0]['job_id']} {user}" in slurm.jobs("%i %u")
