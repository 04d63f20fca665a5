import os
from pathlib import Path

import psutil
import pytest

from slipway.model.limits import KB, MB, Limits
from tests.services.templates import error_of
from tests.services.waiting import wait_for

pytestmark = pytest.mark.slow


def sleepers(seconds):
    family = psutil.process_iter(["cmdline"])
    return [each for each in family if each.info["cmdline"] == ["sleep", seconds]]


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("submit.yml.erb", "<% loop { sleep rescue nil } %>"),
        (
            "submit.yml.j2",
            "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}",
        ),
    ],
)
def test_an_endless_template_is_stopped_and_the_next_render_works(templates_at, path, source):
    site = templates_at(limits=Limits(render_seconds=1))
    error = error_of(site.render(path, source))
    assert error.message == f"The time that {path} takes is over the limit of 1 s."
    assert site.render(path, "fine").text == "fine"


@pytest.mark.parametrize(
    ("path", "source", "setting"),
    [
        ("submit.yml.erb", "<%= 'x' * 2**30 %>", "MEMORY"),
        ("submit.yml.erb", "<% loop do %>more than enough text<% end %>", "OUTPUT"),
        ("submit.yml.erb", "<% loop { puts 'x' * 999 } %>", "OUTPUT"),
        (
            "submit.yml.erb",
            "<% 99.times { |n| File.write(\"/tmp/#{n}\", 'x' * 2**20) } %>",
            "OUTPUT",
        ),
        ("submit.yml.j2", "{{ 'x' * n }}", "MEMORY"),
        ("submit.yml.j2", "{% for a in range(99999) %}more than enough{% endfor %}", "OUTPUT"),
        ("submit.yml.j2", "{% for a in range(99999) %}{% do debug(n) %}{% endfor %}", "OUTPUT"),
    ],
)
def test_a_greedy_template_is_refused_with_the_limit_that_it_passed(
    templates_at, path, source, setting
):
    limits = Limits(render_seconds=60, render_memory_bytes=200 * MB, render_output_bytes=100 * KB)
    error = error_of(templates_at(limits=limits).render(path, source, {"n": 2**30}))
    assert (error.rule, error.file) == ("limit", path)
    assert f"SLIPWAY_LIMIT_RENDER_{setting}_BYTES" in error.fix


def test_a_template_that_is_too_large_is_never_sent(templates):
    assert (
        "size of submit.yml.erb is over the limit"
        in error_of(templates.erb("x" * (MB + 1))).message
    )


def test_a_template_that_starts_a_crowd_of_processes_is_killed_whole(templates_at):
    site = templates_at(limits=Limits(render_seconds=60))
    error = error_of(site.erb("<% 60.times { spawn('sleep', '61.5') }; sleep %>"))
    assert "more processes than the limit" in error.message
    wait_for(lambda: not sleepers("61.5"))


@pytest.mark.parametrize("site_access", [False, True])
def test_a_child_that_a_template_leaves_behind_is_ended(templates, site_access):
    rendered = templates.erb("<% spawn('sleep', '62.5') %>done", site_access=site_access)
    assert rendered.text == "done"
    wait_for(lambda: not sleepers("62.5"))


@pytest.mark.parametrize("call", ["`{}`", "Open3.capture2('{}')"])
def test_what_a_command_leaves_behind_is_gone_by_the_next_render(templates, call):
    litter = "touch /tmp/litter; setsid sleep 63.5 >/dev/null & sleep 0.1; ls /tmp"
    assert "litter" in templates.erb(f"<%= {call.format(litter)} %>").text

    wait_for(lambda: not sleepers("63.5"))
    assert "litter" not in templates.erb(f"<%= {call.format('ls /tmp')} %>").text


def test_an_endless_template_with_site_access_leaves_nothing_running(templates_at):
    site = templates_at(limits=Limits(render_seconds=1))
    assert error_of(site.erb("<% system('sleep', '600.5') %>", site_access=True)).rule == "limit"
    wait_for(lambda: not sleepers("600.5"))


def test_a_template_cannot_kill_its_worker(templates):
    assert templates.erb("<% Process.kill(:KILL, Process.ppid) %>alive").text == "alive"


def test_a_template_that_ends_its_process_gets_a_message(templates):
    assert error_of(templates.erb("<% exit! %>")).rule == "render-stopped"
    assert templates.erb("fine").text == "fine"


@pytest.mark.parametrize(
    "forgery",
    [
        "'not json'",
        "{serial: 0, text: ''}.to_json",
        "{serial: 1, text: 'a', pieces: [[5, 1, 'text', []]]}.to_json",
    ],
)
def test_a_forged_answer_is_not_believed(templates_at, forgery):
    source = f'<% Slipway.define_singleton_method(:encode) {{ |*| {forgery} + "\\n" }} %>'
    assert error_of(templates_at().erb(source)).rule == "render-stopped"


def test_a_template_sees_neither_the_portals_files_nor_its_environment(
    templates_at, tmp_path, monkeypatch
):
    monkeypatch.setenv("SECRET_KEY", "secret")
    paths = [str(tmp_path), __file__, "/etc/passwd", str(Path.home() / ".profile")]
    source = f"<%= {paths}.select {{ |path| File.exist?(path) }} %><%= ENV['SECRET_KEY'] %>"
    assert templates_at().erb(source).text == "[]"


def test_a_portal_that_is_not_root_renders_in_the_sandbox(templates_at, templates):
    templates.erb("loads what the other account may not read")
    site = templates_at()
    if not (child := os.fork()):
        try:
            os.setgid(65534)
            os.setuid(65534)
            os._exit(site.erb("<%= Process.ppid %><%= `echo a` %>").text != "1a\n")
        finally:
            os._exit(2)
    assert os.waitpid(child, 0)[1] == 0
