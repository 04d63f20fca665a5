from playwright.sync_api import expect


def test_more_tiles_than_the_limit_all_fill_in(start_portal, page):
    portal = start_portal(environment={"SLIPWAY_LIMIT_PREVIEWS_PER_SECOND": "1"})
    files = {"manifest.yml": "name: Many\n", "form.yml": "cluster: local\nform: []\n"}
    portal.import_app("many", files | {f"local/s{n}.yml": f"title: Kind {n}\n" for n in range(4)})
    portal.sign_in(page).goto(f"{portal.url}/?q=many")
    expect(page.get_by_role("heading", name="Kind")).to_have_count(4)
