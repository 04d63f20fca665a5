import psutil
import pytest

from slipway.model.limits import Limits
from slipway.model.site import Site
from slipway.render.workers import head_start
from slipway.render.workers.programs import ruby_program


@pytest.fixture
def erb_app(tmp_path):
    (tmp_path / "submit.yml.ERB").write_text("")
    return str(tmp_path)


def test_only_the_very_same_program_is_taken_and_only_once(erb_app):
    same = ruby_program(Site.from_environment(), confined=True)

    with head_start.for_app(erb_app, wanted=True):
        assert not head_start.take(ruby_program(Site(), confined=False))
        assert not head_start.take(ruby_program(Site(limits=Limits(app_files=1)), confined=True))
        taken = head_start.take(same)
        assert not head_start.take(same)

    assert taken.is_alive
    taken.kill()


def test_a_process_that_nobody_took_is_ended(erb_app):
    before = set(psutil.Process().children())

    with head_start.for_app(erb_app, wanted=True):
        [started] = set(psutil.Process().children()) - before

    assert not started.is_running()
