from portal.core import sealed


def test_a_value_opens_only_for_its_purpose():
    kept = sealed.seal("notes", ["one"])
    assert sealed.opened("notes", kept, list[str]) == ["one"]
    assert sealed.opened("plans", kept, list[str]) is None


def test_a_value_that_another_version_cached_in_another_shape_counts_as_missing():
    assert sealed.opened("notes", sealed.seal("notes", ["one"]), dict[str, str]) is None
