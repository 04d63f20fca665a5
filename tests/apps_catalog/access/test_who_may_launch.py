from apps_catalog.access import roles
from apps_catalog.models import App, AuditEntry
from apps_catalog.versions import banner, drafts, listing
from slipway.user import User


def launchable(user):
    return [app.slug for app in App.objects.launchable_by(user)]


def test_a_restricted_app_is_for_its_groups_owners_and_admins(app, author, admin, make_user):
    listing.set_groups(app, admin, ["chemistry"])
    assert launchable(make_user("outsider")) == []
    for user in (make_user("chemist", "chemistry"), author, admin):
        assert launchable(user) == ["shell"]


def test_a_unix_group_counts_too(app, admin, researcher):
    listing.set_groups(app, admin, User.current().groups[:1])
    assert launchable(researcher) == ["shell"]


def test_a_hidden_app_is_unlisted_and_a_retired_one_is_gone(app, admin, researcher):
    listing.update(app, admin, hidden=True)
    assert launchable(researcher) == ["shell"] and not App.objects.listed_for(researcher)
    listing.update(app, admin, retired=True)
    assert launchable(researcher) == launchable(admin) == []
    assert [entry.action for entry in AuditEntry.objects.all()[:2]] == ["set retired", "set hidden"]


def test_a_draft_is_not_in_the_catalog(author, files):
    drafts.start(author, "new", files)
    assert launchable(author) == []


def test_a_role_can_be_given_and_taken(researcher):
    for role in ("admin", "author", "researcher"):
        roles.set_role(researcher, role)
        assert roles.role_of(researcher) == role


def test_the_banner_goes_up_and_down(admin, rf):
    banner.post(admin, "Maintenance at noon")
    assert banner.context(rf.get("/"))["banner"].text == "Maintenance at noon"
    banner.post(admin, " ")
    assert not banner.context(rf.get("/"))["banner"]
