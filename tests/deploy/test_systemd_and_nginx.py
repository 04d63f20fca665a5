"""The example units' commands behind the example nginx, with TLS, on loopback."""

import re
import ssl
import subprocess
import sys
from pathlib import Path
from socket import create_connection

import pytest
import requests
from websockets.sync.client import connect

from tests.deploy.shipped import CHECKOUT, PATH, shipped
from tests.services.folders import write_files
from tests.services.ports import free_port
from tests.services.waiting import wait_for

PORTAL, PROXY = "localhost", "127.0.0.1"  # two host names that need no DNS
PASSWORD = "a phrase for this test"
GREETER = {
    "form.yml": "cluster: slurm\nform: [greeting]\nattributes: {greeting: {value: hello}}\n",
    "submit.yml.j2": "script: {native: [--comment, '{{ greeting }}']}\n",
    "template/before.sh": "host=127.0.0.1\nexport port=$(find_port)\n",
    "template/script.sh": "#!/bin/sh\nexec python3 greet.py\n",
    "template/after.sh": 'wait_until_port_used "127.0.0.1:$port" 90\n',
    "template/greet.py": """\
import base64, hashlib, http.server, os

class Greeter(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        key = self.headers["Sec-WebSocket-Key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
        accept = base64.b64encode(hashlib.sha1(key.encode()).digest()).decode()
        self.send_response(101)
        self.send_header("Upgrade", "websocket")
        self.send_header("Connection", "Upgrade")
        self.send_header("Sec-WebSocket-Accept", accept)
        self.end_headers()
        self.wfile.write(b"\\x81\\x05hello")
        self.close_connection = self.rfile.read(1)

http.server.ThreadingHTTPServer(("127.0.0.1", int(os.environ["port"])), Greeter).serve_forever()
""",
}


def _unit(name, replacements=()):
    programs = {"/opt/slipway/bin": Path(sys.executable).parent}
    return shipped(f"deploy/systemd/{name}", programs | dict(replacements))


@pytest.mark.parametrize("drop_in", ["", "ssh-runner.conf"])
@pytest.mark.system
def test_systemd_accepts_the_units(tmp_path, drop_in):
    names = [path.name for path in (CHECKOUT / "deploy/systemd").iterdir()]
    units = [name for name in names if name.endswith((".service", ".target", ".timer"))]
    write_files(tmp_path, {name: _unit(name) for name in units})
    if drop_in:
        write_files(tmp_path, {f"slipway@.service.d/{drop_in}": _unit(drop_in)})
    verify = ["systemd-analyze", "verify", *(tmp_path / name for name in units)]
    done = subprocess.run(verify, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_commands_under_sudo_share_the_hosts_tmp():
    """Kerberos keeps its tickets there, and HTCondor proves a user with a file there."""
    assert not re.search(r"(?m)^PrivateTmp", _unit("slipway@.service"))
    assert re.search(r"(?m)^PrivateTmp=yes", _unit("ssh-runner.conf"))


@pytest.fixture
def ports():
    return {name: free_port() for name in ("web", "proxy", "http", "https")}


@pytest.fixture
def site(ports, unix_users, slurm, start_portal, start_process):
    slurm.add_user(unix_users.first.name)
    site = start_portal(started=False, user=unix_users.portal.name)
    here = {
        "slipway.example.org": f"{PORTAL}:{ports['https']}",
        "apps.example.org": f"{PROXY}:{ports['https']}",
        "/var/lib/slipway": site.data,
        "/etc/slipway/clusters.d": slurm.clusters,
    }
    site.environment = dict(re.findall(r"(?m)^(\w+)=(.*)", _unit("slipway.env", here))) | {
        "PATH": PATH,
        "HOME": unix_users.portal.home,
        "SLIPWAY_PORT": str(ports["web"]),
        "SLIPWAY_PROXY_PORT": str(ports["proxy"]),
    }
    site.import_app("greeter", GREETER)
    for part in re.findall(r"(?m)^Wants=(.*)", _unit("slipway.target"))[0].split():
        unit = _unit("slipway@.service", {"%i": re.split("[@.]", part)[1], "$OPTIONS": ""})
        command = re.findall(r"ExecStart=(.*)", unit)[0].split()
        start_process(command, site.environment, unix_users.portal.name)
    yield site
    slurm.cancel_all()


@pytest.fixture
def nginx(ports, tmp_path, start_process):
    """Gives its folder, with its certificate and its log."""
    names = f"subjectAltName=DNS:{PORTAL},IP:{PROXY}"
    request = ["openssl", "req", "-x509", "-nodes", "-subj", "/CN=test", "-addext", names]
    files = ["-newkey", "rsa:2048", "-keyout", "key.pem", "-out", "fullchain.pem"]
    subprocess.run([*request, *files], cwd=tmp_path, check=True, capture_output=True)
    here = {
        "listen 80": f"listen 127.0.0.1:{ports['http']}",
        "listen 443": f"listen 127.0.0.1:{ports['https']}",
        "8000": ports["web"],
        "8001": ports["proxy"],
        "slipway.example.org": PORTAL,
        "apps.example.org": PROXY,
        "/etc/ssl/slipway": tmp_path,
        "/var/log/nginx": tmp_path,
    }
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {tmp_path}/{kind};" for kind in kinds)
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {tmp_path}/pid; error_log stderr; events {{}}\n"
        f"http {{ access_log off; {scratch}\n{shipped('deploy/nginx.conf', here)} }}"
    )
    start_process(["nginx", "-e", "stderr", "-c", tmp_path / "nginx.conf"], {"PATH": PATH})
    wait_for((tmp_path / "pid").exists, "nginx")
    return tmp_path


def _hidden_values(page):
    return dict(re.findall(r'type="hidden" name="([^"]+)" value="([^"]*)"', page.text))


def test_a_user_signs_in_previews_and_reaches_a_websocket(site, nginx, ports, unix_users):
    portal, proxy = site.environment["SLIPWAY_ORIGIN"], site.environment["SLIPWAY_PROXY_ORIGIN"]
    user = site.add_user(unix_users.first.name, password=PASSWORD)
    http = requests.Session()
    http.trust_env, http.verify = False, str(nginx / "fullchain.pem")
    http.headers["Origin"] = portal
    wait_for(lambda: http.get(f"{portal}/readyz").ok and http.get(proxy).status_code == 404)
    plain = http.get(f"http://{PORTAL}:{ports['http']}/", allow_redirects=False)
    assert plain.headers["Location"] == f"https://{PORTAL}/"

    page = http.get(f"{portal}/?q=not-for-logs")
    page = http.post(page.url, _hidden_values(page) | {"username": user, "password": PASSWORD})
    assert page.url == f"{portal}/?q=not-for-logs"
    assert "max-age" in page.headers["Strict-Transport-Security"]
    assert all(cookie.secure for cookie in http.cookies)
    assert http.get(f"{portal}/static/vendor/bootstrap.css").headers["Content-Encoding"] == "gzip"

    token = {"Authorization": f"Bearer {site.slipway('token', '--user', user)}"}
    typed = {"values": {"greeting": "good day"}}
    preview = http.post(f"{portal}/api/v1/apps/greeter/preview", json=typed, headers=token)
    assert "good day" in preview.json()["argv"]
    http.post(f"{portal}/api/v1/sessions", json={"app": "greeter"}, headers=token)
    sessions = lambda: http.get(f"{portal}/api/v1/sessions", headers=token).json()["items"]  # noqa: E731
    ticket = http.get(wait_for(lambda: sessions()[0]["connect_url"], sessions))

    view = http.post(f"{proxy}/slipway/enter", _hidden_values(ticket), allow_redirects=False)
    app = http.get(proxy + view.headers["Location"], allow_redirects=False).headers["Location"]
    cookies = {"Cookie": "; ".join(f"{name}={value}" for name, value in view.cookies.items())}
    with connect(
        proxy.replace("https", "wss") + app,
        sock=create_connection((PROXY, ports["https"])),
        ssl=ssl.create_default_context(cafile=http.verify),
        origin=proxy,
        additional_headers=cookies,
        open_timeout=60,
    ) as socket:
        assert socket.recv(60) == "hello"
    log = (nginx / "slipway.log").read_text()
    assert "/slipway/enter" in log and "not-for-logs" not in log
