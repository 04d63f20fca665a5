from portal.launch import plans


def test_only_the_forms_that_a_user_touched_last_keep_their_plans(
    publish, open_form, researcher, author, monkeypatch
):
    monkeypatch.setattr(plans, "_FORMS_PER_USER", 2)
    publish()
    anothers = open_form(user=author)
    first, second = open_form(), open_form()
    first.preview(cores="3")
    third = open_form()
    kept = [bool(plans.latest_plan(researcher, x.session_id)) for x in (first, second, third)]
    assert kept == [True, False, True]
    assert plans.latest_plan(author, anothers.session_id)
