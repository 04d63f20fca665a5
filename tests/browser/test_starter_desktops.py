"""The starter apps that show a desktop, for a user who has settings of their own."""

import pytest

from tests.browser.connecting import Launched, cluster_file, count_colours, wait_for_picture
from tests.services.folders import write_files
from tests.services.waiting import wait_for

_SETTINGS = ".config/xfce4/xfconf/xfce-perchannel-xml"
SAVED_BY_THE_DESKTOP_APP = {
    f"{_SETTINGS}/xfwm4.xml": """<channel name="xfwm4" version="1.0">
  <property name="general" type="empty">
    <property name="button_layout" type="string" value="O|SHMC"/>
    <property name="workspace_count" type="int" value="4"/>
  </property>
</channel>""",
    f"{_SETTINGS}/xfce4-panel.xml": """<channel name="xfce4-panel" version="1.0">
  <property name="configver" type="int" value="2"/>
  <property name="plugins" type="empty">
    <property name="plugin-1" type="string" value="applicationsmenu"/>
  </property>
</channel>""",
}


@pytest.fixture
def expected_errors():
    """noVNC reports every connection that the other end closes."""
    return ["vendor/novnc"]


def test_a_minimized_matlab_window_comes_back(start_portal, page, tmp_path):
    home = write_files(tmp_path, SAVED_BY_THE_DESKTOP_APP)
    portal = start_portal({"local": cluster_file(home, {"adapter": "local"})})
    portal.sign_in(page).goto(f"{portal.url}/apps/matlab/")
    session = Launched(portal, page)
    desktop = session.connect()
    wait_for_picture(desktop)

    def state():
        return session.in_desktop("xprop", "-name", "Octave", "_NET_WM_STATE")

    wait_for(lambda: "MAXIMIZED" in state(), lambda: session.log)
    session.wait_for_window("xfce4-panel")
    session.in_desktop("wmctrl", "-r", "Octave", "-b", "add,hidden")
    wait_for(lambda: "HIDDEN" in state(), state)
    screen = desktop.locator("#screen canvas")
    height = screen.bounding_box()["height"]
    wait_for(lambda: count_colours(desktop, [0, height - 20, 120, 16]) > 20, "the bar's button")
    screen.click(position={"x": 40, "y": height - 12})
    wait_for(lambda: "HIDDEN" not in state(), state)

    assert len(session.in_desktop("wmctrl", "-d").splitlines()) == 1
    session.cancel()
    for name, text in SAVED_BY_THE_DESKTOP_APP.items():
        assert (home / name).read_text() == text
