import pytest

from apps_catalog.models import AppVersion

VIEW = """\
<script>document.cookie = "key=<%= password %>"</script>
<form action="/rnode/<%= host %>/<%= port + 0 %>/login" method="post" onsubmit="go()">
  <input type="hidden" name="password" value="<%= password %>"><button>Open</button>
</form>
<form action="https://example.org/"></form>
"""


@pytest.fixture
def view_of(visitor, researcher, make_session, web_app):
    def view(files, by_admin=False, query=""):
        session = make_session(f"host: localhost\nport: {web_app.port}\npassword: 0012\n", files)
        AppVersion.objects.update(published_by_admin=by_admin)
        return visitor(researcher).connect(session).send(f"/slipway/view/{session.id}{query}")

    return view


def test_a_view_keeps_its_form_and_loses_its_scripts(view_of, rnode):
    page = view_of({"view.html.erb": VIEW})
    assert f'action="{rnode}/login"' in page.text and 'value="0012"' in page.text
    assert not any(text in page.text for text in ("document.cookie", "onsubmit", "example.org"))
    assert "unsafe-inline" not in page.headers["Content-Security-Policy"]
    assert page.headers["Cache-Control"] == "no-store"


def test_a_view_that_an_admin_published_keeps_its_scripts(view_of):
    page = view_of({"view.html.erb": VIEW}, by_admin=True)
    assert 'document.cookie = "key=0012"' in page.text
    assert "unsafe-inline" in page.headers["Content-Security-Policy"]


def test_a_view_is_passed_through_unless_it_is_to_be_read(view_of):
    assert "data-follow" in view_of({"view.html.erb": VIEW}).text
    assert "data-follow" not in view_of({"view.html.erb": VIEW}, query="?stay").text
    assert "data-follow" not in view_of({"view.html.erb": "Sign in with <%= password %>"}).text


def test_a_broken_view_names_its_line(view_of):
    page = view_of({"view.html.erb": "\n<% raise 'no licence' %>"})
    assert page.status_code == 502
    assert "view.html.erb, line 2" in page.text and "no licence" in page.text


def test_an_app_without_a_view_opens_at_its_root(view_of, rnode):
    assert view_of({}).headers["Location"] == f"{rnode}/"


def test_the_proxy_serves_its_pages_styles_and_nothing_else_of_the_portal(owner):
    assert owner.send("/static/css/desktop.css").ok
    assert owner.send("/static/%2e%2e/pyproject.toml").status_code == 404
    assert owner.send("/admin/").status_code == 404
