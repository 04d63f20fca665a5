def test_a_visitor_is_sent_to_sign_in(client, db):
    assert client.post("/accounts/sign-out/").url.startswith("/accounts/sign-in/")


def test_a_fragment_request_is_told_so_and_the_page_stays(client, db):
    answer = client.post("/accounts/sign-out/", headers={"HX-Request": "true"})
    assert answer.status_code == 401
    assert "signed out" in answer.text
