"""Two users' workers are forks of one parent. The tests look at them from outside and inside."""

import json
import os
import re
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import psutil
import pytest

from tests.services.rubies import ruby_of
from tests.services.templates import RESEARCHER, is_shut_in
from tests.services.waiting import wait_for

pytestmark = pytest.mark.slow

OTHER = replace(RESEARCHER, name="other")
NAMESPACES = ("cgroup", "ipc", "mnt", "net", "pid", "user", "uts")


@pytest.fixture(params=["ruby", pytest.param("3.3", marks=pytest.mark.system), "jinja"])
def family(request, templates_at):
    """A parent and two of its forks."""
    before, site = set(psutil.Process().children()), templates_at(**ruby_of(request))
    render = site.jinja if request.param == "jinja" else site.erb
    for user in (RESEARCHER, OTHER):
        assert render(f"the text of {user.name}", user=user).text
    [bwrap] = set(psutil.Process().children()) - before
    [parent] = bwrap.children()
    wait_for(lambda: [*map(is_shut_in, parent.children())] == [True, True], "the two workers alone")
    return parent, *parent.children()


def inside(process, path):
    return Path(f"/proc/{process.pid}", path)


def pairs_in(file):
    return dict(re.findall(r"^([\w-]+):\s*(.*)", file.read_text(), re.MULTILINE))


def open_files(process):
    """Each by a name that no other file has. Ruby's epoll has none, and it watches an eventfd."""
    for link in inside(process, "fd").iterdir():
        details = pairs_in(inside(process, f"fdinfo/{link.name}"))
        yield str(link.readlink()), details.get("eventfd-id"), details.get("tfd") and process.pid


def memory_of(process):
    with inside(process, "mem").open("rb", buffering=0) as memory:
        for each in process.memory_maps(grouped=False):
            if each.perms.startswith("rw"):
                start, end = (int(word, 16) for word in each.addr.split("-"))
                yield os.pread(memory.fileno(), end - start, start)


def test_each_fork_has_namespaces_folders_and_files_of_its_own_and_no_privilege(family):
    _, *forks = family
    for name in NAMESPACES:
        assert len({inside(each, f"ns/{name}").readlink() for each in family}) == 3
    for folder in ("tmp", "run/slipway", "dev/pts", "proc"):
        assert len({inside(each, f"root/{folder}").stat().st_dev for each in family}) == 3
    assert len({os.getsid(each.pid) for each in family}) == 3
    for one, other in combinations(family, 2):
        assert set(open_files(one)) & set(open_files(other)) <= {("/dev/null", None, None)}
    for fork in forks:
        for status in map(pairs_in, inside(fork, "task").glob("*/status")):
            held = {value for name, value in status.items() if name.startswith("Cap")}
            assert (held, status["NoNewPrivs"]) == ({"0" * 16}, "1")
        assert not [each for each in fork.memory_maps(False) if each.perms.startswith("rw-s")]


def test_a_users_text_is_in_their_own_fork_alone(family):
    for user in (RESEARCHER, OTHER):
        text = f"the text of {user.name}".encode()
        holders = [each for each in family if any(text in part for part in memory_of(each))]
        assert len(holders) == 1 and holders != [family[0]]


@pytest.mark.each_ruby
def test_a_template_finds_only_its_own_processes_and_cannot_undo_its_walls(templates):
    templates.erb("<%= `true` %>", user=OTHER)
    source = """<%= JSON.generate([
        Dir.children("/proc").grep(/^[0-9]+$/).size,
        system("unshare --user true"), system("umount /proc"), system("umount /tmp"),
        *%w[/proc/sys/kernel/hostname /dev/shm /].map { |path| system("test", "-w", path) },
        Socket.getifaddrs.select(&:addr).select { _1.addr.ipv4? }.map(&:name)
    ]) %>"""
    assert json.loads(templates.erb(source).text) == [2, *[False] * 6, ["lo"]]
    assert templates.renderer.why_no_forks is None


def test_a_signal_to_everyone_reaches_no_other_worker(templates):
    which = "<%= File.readlink('/proc/self/ns/pid') %>"
    before = templates.erb(which, user=OTHER).text
    templates.erb("<%= `kill -9 -1; kill -9 0` %>")
    assert templates.erb(which, user=OTHER).text == before


@pytest.mark.each_ruby
def test_threads_and_timers_work_in_a_fork(templates):
    assert (
        templates.erb("<%= (Timeout.timeout(0.05) { loop {} } rescue $!.class) %>").text
        == "Timeout::Error"
    )


@pytest.mark.each_ruby
def test_forks_draw_different_random_numbers(templates):
    for path, source in (("a.erb", "<%= rand(10**18) %>"), ("a.j2", "{{ lipsum(1) }}")):
        texts = {templates.render(f"submit.{path}", source, name=name).text for name in "xy"}
        assert len(texts - {None}) == 2
