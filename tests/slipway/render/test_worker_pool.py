import os
import resource
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from dataclasses import replace

import psutil
import pytest

from slipway.model.diagnostics import Refused
from slipway.model.limits import Limits
from slipway.render import renderer
from slipway.render.workers import namespaces
from slipway.render.workers.pool import Key, WorkerPool
from tests.services.templates import RESEARCHER, error_of, is_shut_in
from tests.services.waiting import wait_for

pytestmark = pytest.mark.slow

WHICH_SANDBOX = "<%= File.readlink('/proc/self/ns/pid') %>"
OTHER = replace(RESEARCHER, name="other")


@pytest.fixture
def new_processes():
    before = set(psutil.Process().children())
    return lambda: set(psutil.Process().children()) - before


@pytest.fixture
def forks(new_processes):
    """The children of the warm parents, each of which is the child of a bubblewrap."""
    return lambda: {
        fork
        for bwrap in new_processes()
        for parent in bwrap.children()
        for fork in parent.children()
    }


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """An empty PATH, but for the programs that are named."""

    def only(*names):
        for name in names:
            (tmp_path / name).symlink_to(shutil.which(name))
        monkeypatch.setenv("PATH", str(tmp_path))
        return tmp_path

    return only


def test_each_user_and_app_has_a_sandbox_that_stays(templates):
    first, again = (templates.erb(WHICH_SANDBOX).text for _ in range(2))
    others = [templates.erb(WHICH_SANDBOX, user=OTHER), templates.erb(WHICH_SANDBOX, name="b")]
    assert first == again
    assert len({first, *(each.text for each in others)}) == 3


def test_many_threads_get_their_own_answers(templates):
    with ThreadPoolExecutor(8) as threads:
        texts = threads.map(lambda n: templates.jinja("{{ n }}", {"n": n}).text, range(200))
    assert list(texts) == [str(n) for n in range(200)]


def test_a_worker_outlives_the_thread_that_first_needed_it(templates_at, new_processes):
    site = templates_at()
    thread = threading.Thread(target=site.jinja, args=["a"])
    thread.start()
    thread.join()
    started = new_processes()
    assert site.jinja("b").text == "b"
    assert new_processes() == started


def test_a_forked_process_starts_workers_of_its_own(templates):
    parents = templates.erb(WHICH_SANDBOX).text
    if not (child := os.fork()):
        os._exit(templates.erb(WHICH_SANDBOX).text in (parents, None))
    assert os.waitpid(child, 0)[1] == 0
    assert templates.erb(WHICH_SANDBOX).text == parents


@pytest.mark.parametrize("path", ["submit.yml.erb", "submit.yml.j2"])
def test_all_workers_of_a_language_are_forks_of_one_parent(
    templates_at, new_processes, forks, path
):
    site = templates_at()
    assert [site.render(path, name, name=name).text for name in "abc"] == list("abc")
    wait_for(lambda: len(forks()) == 3)
    assert (len(new_processes()), site.renderer.why_no_forks) == (1, None)


def test_the_least_used_worker_makes_room_at_the_cap(templates_at, forks):
    site = templates_at(limits=Limits(sandboxes=2))
    assert [site.jinja(name, name=name).text for name in "abc"] == list("abc")
    wait_for(lambda: len(forks()) == 2)


def test_workers_that_are_whole_programs_have_a_lower_cap(templates_at, new_processes):
    site = templates_at(sandbox=False, limits=Limits(whole_workers=2))
    assert [site.jinja(name, name=name).text for name in "abc"] == list("abc")
    assert len(new_processes()) == 2


@pytest.mark.parametrize("path", ["submit.yml.erb", "submit.yml.j2"])
def test_idle_workers_are_ended(templates_at, forks, path):
    assert templates_at(idle_seconds=0.2).render(path, "a").text == "a"
    wait_for(lambda: not forks())


@pytest.mark.parametrize("victim", [lambda fork: fork, psutil.Process.parent])
def test_a_worker_or_a_parent_that_died_is_replaced(templates_at, new_processes, forks, victim):
    site = templates_at()
    site.jinja("a")
    wait_for(lambda: [is_shut_in(each) for each in forks()] == [True])
    [fork], [bwrap] = forks(), new_processes()
    victim(fork).kill()
    wait_for(lambda: not fork.is_running())
    if victim is psutil.Process.parent:
        wait_for(lambda: bwrap.status() == psutil.STATUS_ZOMBIE)
    assert site.jinja("b").text == "b"
    wait_for(lambda: len(forks()) == 1)


def test_where_a_fork_cannot_shut_itself_in_each_worker_gets_a_bubblewrap(
    templates_at, monkeypatch
):
    monkeypatch.setattr(namespaces, "calls", lambda *_: [("unshare", -1)])
    site = templates_at()
    assert site.jinja("a").text == "a"
    assert site.erb("<%= Process.ppid %> <%= File.exist?('/etc/passwd') %>").text == "1 false"
    assert site.renderer.why_no_forks == "unshare [-1]: Invalid argument"


def test_a_parent_whose_fork_did_not_greet_is_not_asked_again(templates_at, monkeypatch):
    monkeypatch.setattr(renderer, "_WITHOUT_FORKS_SECONDS", 0)
    site = templates_at()
    with monkeypatch.context() as broken:
        broken.setattr(namespaces, "calls", lambda *_: [("unshare", -1)])
        assert site.jinja("a").text == "a"
    site.renderer.why_no_forks = None
    assert (site.jinja("b", name="b").text, site.renderer.why_no_forks) == ("b", None)


def test_running_out_of_open_files_is_reported_and_passes(templates_at):
    site = templates_at()
    site.jinja("a")
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (3, limits[1]))
    try:
        refused = site.jinja("b", name="b")
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert "Too many open files" in error_of(refused).message
    assert site.jinja("b", name="b").text == "b"


def test_a_new_sandbox_sees_a_replaced_read_only_file_and_the_old_ones_go_on(
    templates_at, new_processes, tmp_path
):
    (file := tmp_path / "gpus.yml").write_text("old")
    site = templates_at(read_only_paths=(str(file),), limits=Limits(sandboxes=2))
    first = site.erb(WHICH_SANDBOX).text
    [old_parent] = new_processes()
    (tmp_path / "saved").write_text("new")
    (tmp_path / "saved").replace(file)
    assert site.erb(f"<%= File.read('{file}') %>", user=OTHER).text == "new"
    assert site.erb(WHICH_SANDBOX).text == first
    assert [site.jinja(name, name=name).text for name in "abc"] == list("abc")
    site.renderer._pool._end_idle()
    wait_for(lambda: not old_parent.is_running())


def test_one_users_slow_templates_hold_few_threads_and_delay_nobody_else(templates_at, tmp_path):
    site = templates_at(limits=Limits(render_seconds=120), read_only_paths=(str(tmp_path),))
    source = f"<% sleep 0.05 until File.exist?('{tmp_path}/go') %>done"
    with ThreadPoolExecutor(6) as threads:
        finished = as_completed([threads.submit(site.erb, source) for _ in range(6)])
        try:
            refused = [error_of(next(finished).result()).rule for _ in range(3)]
            assert site.erb("mine", user=OTHER).text == "mine"
        finally:
            (tmp_path / "go").touch()
        assert refused == ["limit"] * 3
        assert [each.result().text for each in finished] == ["done"] * 3


def test_one_user_has_only_so_many_renders_at_once_however_quick_they_are():
    pool = WorkerPool(Limits(), idle_seconds=600)
    with ExitStack() as held:
        with pytest.raises(Refused, match="limit"):
            for number in range(17):
                held.enter_context(pool.hold(Key(RESEARCHER, str(number), None, "erb", False)))
        held.enter_context(pool.hold(Key(OTHER, "0", None, "erb", False)))


def test_without_bubblewrap_jinja_works_and_erb_needs_no_sandbox(templates_at, programs):
    programs("ruby")
    site = templates_at()
    assert site.jinja("{{ 1 + 1 }}").text == "2"
    error = error_of(site.erb("a"))
    assert "bubblewrap (bwrap) is not installed" in error.message
    assert "--no-sandbox" in error.fix
    assert templates_at(sandbox=False).erb("<%= 1 + 1 %>").text == "2"


def test_where_bubblewrap_is_not_allowed_to_run_its_reason_is_given(templates_at, programs):
    bwrap = programs("ruby") / "bwrap"
    bwrap.write_text("#!/bin/sh\necho 'bwrap: No permissions to create a namespace' >&2; exit 1")
    bwrap.chmod(0o755)
    site = templates_at()
    site.renderer.warm("jinja")
    assert site.jinja("a").text == "a"
    assert "No permissions to create a namespace" in error_of(site.erb("a")).message


def test_without_ruby_the_message_says_what_to_install(templates_at, programs):
    programs("bwrap")
    assert "apt install ruby" in error_of(templates_at().erb("a")).fix


def test_without_active_support_the_message_says_what_to_install(templates_at, programs):
    real = shutil.which("ruby")
    ruby = programs() / "ruby"
    ruby.write_text(f'#!/bin/sh\nexec {real} --disable-gems "$@"')
    ruby.chmod(0o755)
    assert (
        "ActiveSupport is not installed" in error_of(templates_at(sandbox=False).erb("a")).message
    )
