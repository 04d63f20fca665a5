"""Placing blocks in the builder, and publishing one to the apps that use it."""

import pytest
from django.urls import reverse

from apps_catalog.models import App
from apps_catalog.transfer import imports
from apps_catalog.versions import draft_files, drafts, listing, shared_blocks
from apps_catalog.versions.engine import files_of
from tests.services.planning import app_with

pytestmark = pytest.mark.slow

QUEUE = {
    "form.yml": "form: [memory]\nattributes:\n  memory: {widget: number_field, value: 4}\n",
    "submit.yml.j2": "script:\n  queue_name: old\n  resources:\n    memory: {{ memory }}G\n",
}
RENAMED = QUEUE["submit.yml.j2"].replace("old", "new")


@pytest.fixture
def block(author):
    block = imports.import_app(app_with(QUEUE, "queue", as_block="queue")).app
    block.owners.add(author)
    return block


@pytest.fixture
def user_of_block(block):
    def publish(name, *owners, **more):
        own = {f"blocks/queue/{path}": text for path, text in QUEUE.items()}
        app = imports.import_app(
            app_with({"form.yml": "form: [block: queue]"} | own | more, name)
        ).app
        app.owners.set(owners)
        return app

    return publish


@pytest.fixture
def publish_block(client, block):
    def publish(user, text=RENAMED, between=lambda: None):
        draft = drafts.open_draft(App.objects.get(pk=block.pk), user)
        draft_files.save_text(draft, draft.revision, "submit.yml.j2", text)
        client.force_login(user)
        url = reverse("studio:review", args=[draft.pk])
        page = client.get(url).text
        between()
        decision = {"decision": "publish", "message": "Rename", "revision": draft.revision}
        return page, client.post(url, decision)

    return publish


def queue_of(version):
    return "new" if b"new" in files_of(version)["blocks/queue/submit.yml.j2"].content else "old"


def current(app):
    return App.objects.get(pk=app.pk).current


def test_a_block_from_the_palette_reaches_the_job_with_the_apps_default(editor, block, plan_of):
    shown = editor.do("add_block", block="queue")
    assert "inspector-block-queue" in shown["parts"]["builder"]
    editor.do("override", member="memory", key="value", value="16")
    editor.do("step_field", field="block:queue", direction="up")
    plan = plan_of(editor.app.files)
    assert (plan.request.memory_mb, plan.form.rows[1]) == (16 * 1024, ("memory",))
    editor.do("override", member="memory", key="value", value="")
    assert plan_of(editor.app.files).request.memory_mb == 4096
    editor.do("remove_block", field="block:queue")
    assert files_of(editor.draft) == files_of(editor.draft.based_on)


def test_typing_its_name_fetches_it_and_its_copy_cannot_be_edited(editor, block):
    editor.write("form.yml", "form:\n  - block: queue\n")
    path = "blocks/queue/submit.yml.j2"
    assert "which apps share" in editor.post("save_text", path=path, text="", overwrite=1).text
    assert editor.text(path) == QUEUE["submit.yml.j2"]
    editor.do("undo")
    assert path not in editor.app.files


def test_a_new_field_leaves_alone_what_the_block_sets(editor, block):
    editor.do("add_block", block="queue")
    assert "the block queue already does that" in editor.do("add_field", offer="memory")["note"]


def test_a_block_takes_the_place_of_like_named_fields_only_once_agreed(editor, block, plan_of):
    editor.do("add_field", offer="memory")
    assert "Yours are removed" in editor.do("add_block", block="queue")["effects"][-1]
    editor.do("add_block", block="queue", agreed=1)
    assert not plan_of(editor.app.files).diagnostics


def test_chosen_fields_become_a_block_and_the_job_stays(editor, plan_of):
    for offer in ("gpu", "gpu_type", "memory"):
        editor.do("add_field", offer=offer)
    cases = [{}, {"gpu": "1", "gpu_type": "a100"}]
    before = [plan_of(editor.app.files, **values).command for values in cases]
    assert "tie these fields to gpu_type" in editor.post("make_block", name="g", members="gpu").text
    editor.do("make_block", name="GPUs", members=["gpu", "gpu_type"])
    assert [plan_of(editor.app.files, **values).command for values in cases] == before
    assert "gpu:" not in editor.text() + editor.text("submit.yml.j2")
    assert shared_blocks.followed_by(editor.draft)["gpus"].app.is_owned_by(editor.draft.author)


def test_each_app_fares_by_the_publishers_rights(user_of_block, publish_block, author, make_user):
    other = make_user("other", "authors")
    mine, theirs, restored = (
        user_of_block(*each) for each in (("mine", author), ("theirs", other), ("back", author))
    )
    unowned, secret = user_of_block("unowned"), user_of_block("secret")
    own_copy = user_of_block("own-copy", author, **{"blocks/queue/form.yml": "form: [memory]"})
    listing.update(restored, None, held=True)
    listing.set_groups(secret, None, [])
    listing.set_site_access(mine.current, None, True)
    page, _ = publish_block(author)
    assert page.count("changes -p old to -p new") == 3
    assert "secret" not in page and "It loses site access" in page
    assert queue_of(new := current(mine)) == "new"
    assert not (new.site_access or new.published_by_admin)
    assert {current(each).number for each in (theirs, restored, unowned, secret, own_copy)} == {1}
    draft = theirs.versions.get(state="draft", author=other)
    assert queue_of(draft) == "new" and draft.holds_others_work
    assert queue_of(unowned.versions.get(ready_for_review=True)) == "new"


def test_an_admin_carries_grants_over_and_drafts_follow(
    user_of_block, publish_block, admin, author
):
    app = user_of_block("one", author)
    listing.set_site_access(app.current, admin, True)
    draft = drafts.open_draft(app, author)
    draft_files.add(draft, draft.revision, "README")
    publish_block(admin)
    new = current(app)
    assert (queue_of(new), new.site_access, new.published_by_admin) == ("new", True, True)
    draft.refresh_from_db()
    assert (queue_of(draft), draft.based_on, "README" in files_of(draft)) == ("new", new, True)


def test_a_request_to_the_admins_goes_once_the_app_has_the_block(
    user_of_block, publish_block, author, admin
):
    app = user_of_block("unowned")
    publish_block(author)
    assert app.versions.filter(ready_for_review=True).exists()
    publish_block(admin, RENAMED + "  qos: high\n")
    assert queue_of(current(app)) == "new"
    assert not app.versions.filter(state="draft").exists()


def test_a_block_that_would_break_one_app_changes_none(user_of_block, publish_block, author, block):
    fine = user_of_block("fine", author)
    user_of_block("picky", author, **{"submit.yml": "script: {native: {a: b}}"})
    _, answer = publish_block(author, RENAMED + "  native: [--nice]\n")
    assert "It would break picky" in answer.text
    assert (current(fine).number, current(block).number) == (1, 1)


def test_an_app_that_changed_since_the_review_is_not_published_unseen(
    user_of_block, publish_block, admin, block
):
    user_of_block("one")
    _, answer = publish_block(admin, between=lambda: user_of_block("one", README="More"))
    assert answer.status_code == 422
    assert current(block).number == 1


def test_restoring_a_block_goes_through_its_review_and_holds_it(
    client, user_of_block, publish_block, admin, block
):
    app, first = user_of_block("one"), block.current
    publish_block(admin)
    review = client.post(reverse("studio:restore", args=[first.pk]), follow=True)
    assert "changes -p new to -p old" in review.text
    _, answer = publish_block(admin, QUEUE["submit.yml.j2"])
    assert "until an admin releases it" in client.get(answer.url).text
    assert queue_of(current(app)) == "old"
    assert App.objects.get(pk=block.pk).held


def test_a_block_is_no_app_to_launch(client, block, admin):
    client.force_login(admin)
    assert not App.objects.launchable_by(admin).exists()
    assert client.get(reverse("launch:form", args=[block.slug])).status_code == 404
    assert 'id="launch-button" hidden' in client.get(f"/studio/apps/{block.slug}/").text
