from apps_catalog.versions import audit


def _found(client, **query):
    return [entry.detail for entry in client.get("/manage/audit/", query).context["page"]]


def test_every_word_must_match_somewhere(client, admin, author):
    audit.record(admin, "post banner", detail="one")
    audit.record(author, "post banner", detail="two")
    audit.record(author, "publish", detail="100%")
    assert _found(client, q="AUTHOR banner") == ["two"]
    assert _found(client, q="%") == ["100%"]


def test_it_can_be_narrowed_to_one_app(client, admin, publish):
    for slug in ("solver", "solver-2"):
        audit.record(admin, "look", detail=slug, app=publish(slug).app)
    assert _found(client, q="look", app="solver") == ["solver"]


def test_pages_go_from_new_to_old_and_keep_the_search(client, admin):
    for number in range(52):
        audit.record(admin, "count", detail=str(number))
    assert "?q=count&amp;page=2" in client.get("/manage/audit/?q=count").text
    assert _found(client, q="count", page=2) == _found(client, q="count", page=99) == ["1", "0"]
