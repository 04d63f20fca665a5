"""The form in a browser: widgets, dynamic rules, form.js and a slow or absent portal."""

import pytest
from playwright.sync_api import expect

from tests.services.browser import assert_accessible, follow, hold_request
from tests.services.waiting import wait_for

FORM = """
cluster: [local, other]
form_header: A form with **every** widget.
form: [size, [cores, gpus], image, note, mode, share, when, mail, screen, tools, data, deck,
       seeds, secret, token, text, fast]
attributes:
  size:
    widget: select
    label: Size
    options:
      - [Small, small, data-set-cores: 1, data-max-cores: 2, data-hide-gpus: true]
      - [Large, large, data-set-cores: 6, data-max-cores: 8, data-label-cores: Many cores]
  cores: {widget: number_field, label: Cores, min: 1, help: Each has 4 GB.}
  gpus: {widget: number_field, label: GPUs, value: 1, prepend: Up to, append: cards}
  image:
    widget: select
    label: Image
    options: [[Light, light, data-option-for-size-large: false], [Full, full], [Extra, extra]]
  note: {label: Note, header: "## Details", value: none}
  mode: {widget: radio_button, label: Mode, value: a, options: [[Quiet, a], [Loud, b]]}
  share: {widget: range_field, label: Portion, min: 0, max: 10, value: 5}
  when: {widget: date_field, label: Day}
  mail: {widget: email_field, label: Mail}
  screen: {widget: resolution_field, label: Screen, value: 800x600}
  tools: {widget: select, label: Tools, multiple: true, options: [gcc, git, make]}
  data: {widget: path_selector, label: Data, directory: FOLDER}
  deck: {widget: file_field, label: Deck}
  seeds: {widget: file_attachments, label: Seeds}
  secret: {widget: password_field, label: Secret}
  token: {widget: hidden_field, value: own}
  text: {widget: text_area, label: Text}
  fast: {widget: check_box, label: Fast, checked_value: "yes", unchecked_value: "no"}
"""
FILES = {
    "manifest.yml": "name: Widgets\n",
    "submit.yml.j2": "script:\n  resources:\n    cores: {{ cores }}\n  job_name: {{ note }}\n",
    "template/script.sh.j2": "cat {{ seeds }}\ncat {{ deck }}\n",
}
FORM_JS = """
const field = (name) => $(`#batch_connect_session_context_${name}`);
$(document).ready(() => {
  field("cores").attr("title", "from form.js").closest(".mb-3").find("small").text("Own help");
  field("mail").parent().hide();
  field("image").find("option[value=extra]").remove();
  field("fast").change(() => setTimeout(() => field("note").val("silent"), 300));
  field("cores").change(({ target }) => field("token").val(`heard ${target.value}`));
});
"""
CLUSTERS = {"local": "v2: {job: {adapter: local}}", "other": "v2: {job: {adapter: pbspro}}"}


@pytest.fixture(scope="module")
def portal(start_module_portal):
    portal = start_module_portal(CLUSTERS)
    (portal.folder / "project" / "runs").mkdir(parents=True)
    (portal.folder / "project" / "runs" / "a.dat").touch()
    files = FILES | {"form.yml": FORM.replace("FOLDER", str(portal.folder / "project"))}
    portal.import_app("widgets", files)
    portal.import_app("scripted", files | {"form.js": FORM_JS})
    return portal


@pytest.fixture(scope="module")
def signed_in(portal, browser):
    page = portal.sign_in(browser.new_page())
    return page.context.storage_state()


@pytest.fixture
def open_page(portal, new_page, signed_in):
    def open_page(path="apps/widgets/?defaults", **options):
        page = new_page(storage_state=signed_in, **options)
        page.goto(f"{portal.url}/{path}")
        return page

    return open_page


def given(page, name):
    return page.locator(f"#plan-values [data-fields={name}] td").nth(1)


def test_every_widget_reaches_the_plan(open_page):
    page = open_page()
    page.get_by_label("Loud").check()
    page.get_by_label("Portion").fill("7")
    page.get_by_label("Day").fill("2030-01-02")
    page.get_by_label("Mail").fill("researcher@example.org")
    page.get_by_label("Width in pixels").fill("1024")
    page.get_by_label("Tools").select_option(["gcc", "make"])
    page.get_by_label("Text").fill("one\ntwo")
    page.get_by_label("Fast").check()
    page.get_by_role("button", name="Browse").click()
    page.get_by_role("button", name="runs").click()
    expect(page.get_by_role("button", name="a.dat")).to_be_focused()
    assert_accessible(page)
    page.keyboard.press("Enter")
    expected = {"mode": "b", "share": "7", "when": "2030-01-02", "mail": "example.org"}
    expected |= {"screen": "1024x600", "tools": "make", "text": "two", "data": "project/runs/a.dat"}
    for name, text in expected.items():
        expect(given(page, name)).to_contain_text(text)
    expect(given(page, "fast")).to_contain_text("true", ignore_case=True)


def test_dynamic_rules_set_show_relabel_and_narrow(open_page):
    page = open_page()
    expect(page.get_by_label("GPUs")).to_be_hidden()
    page.get_by_label("Size").select_option("large")
    expect(page.get_by_label("Many cores")).to_have_value("6")
    expect(page.get_by_label("Many cores")).to_have_attribute("max", "8")
    expect(page.get_by_label("GPUs")).to_be_visible()
    expect(page.get_by_label("Image")).to_have_value("full")
    page.get_by_label("Many cores").fill("9")
    expect(page.get_by_label("Many cores")).to_have_attribute("aria-invalid", "true")
    expect(page.get_by_label("Many cores")).to_have_value("9")
    assert_accessible(page)


def test_what_form_js_does_reaches_the_preview_and_outlasts_updates(open_page):
    page = open_page("apps/scripted/")
    page.get_by_label("Fast").check()
    expect(given(page, "note")).to_contain_text("silent")
    page.get_by_label("Size").select_option("large")
    expect(given(page, "token")).to_contain_text("heard 6")
    expect(page.get_by_label("Many cores")).to_have_attribute("title", "from form.js")
    expect(page.get_by_text("Own help")).to_be_visible()
    expect(page.get_by_label("Mail")).to_be_hidden()
    expect(page.get_by_label("Image").locator("option")).to_have_text(["Light", "Full"])


def test_a_slow_answer_takes_neither_the_caret_nor_what_was_typed_since(open_page):
    page = open_page()
    size = page.get_by_label("Size")
    held = hold_request(page, "**/preview/", lambda: size.select_option("large"))
    page.get_by_label("Cores").fill("3")
    page.get_by_label("Note").fill("ad")
    page.keyboard.press("ArrowLeft")
    page.keyboard.type("b")
    held.continue_()
    expect(given(page, "note")).to_contain_text("abd")
    page.keyboard.type("c")
    expect(given(page, "note")).to_contain_text("abcd")
    expect(given(page, "cores")).to_have_text("3")


@pytest.mark.parametrize("failure", ["unreachable", "too fast"])
def test_the_preview_recovers_by_itself(open_page, expected_errors, failure):
    expected_errors += ["ERR_FAILED", "htmx:", "429"]
    page = open_page()
    is_down = failure == "unreachable"
    page.route("**/preview/", lambda route: route.abort() if is_down else route.fulfill(status=429))
    page.get_by_label("Size").select_option("large")
    expect(page.locator("#plan.stale")).to_be_visible()
    expect(page.get_by_text("cannot be reached")).to_be_visible(visible=is_down)
    page.unroute("**/preview/")
    expect(given(page, "cores")).to_have_text("6")
    expect(page.locator("#trouble:visible, #plan.stale")).to_have_count(0)


def test_a_busy_portal_says_so_and_the_preview_catches_up(open_page, expected_errors):
    expected_errors += ["htmx:", "503"]
    page = open_page()
    page.route("**/preview/", lambda route: route.fulfill(status=503, headers={"Retry-After": "1"}))
    page.get_by_label("Size").select_option("large")
    expect(page.locator("#plan.put-off")).to_be_visible()
    expect(page.locator("#trouble")).to_be_hidden()
    expect(page.get_by_text("Launch runs exactly this")).to_be_hidden()
    page.unroute("**/preview/")
    expect(given(page, "cores")).to_have_text("6")
    expect(page.locator("#plan.stale")).to_have_count(0)


def test_a_plan_that_comes_with_a_refused_launch_is_not_shown_as_stale(open_page, expected_errors):
    expected_errors += ["htmx:", "503"]
    page = open_page()
    preview = page.url.partition("?")[0] + "preview/"
    page.route(preview, lambda route: route.fulfill(status=503, headers={"Retry-After": "1"}))
    page.route("**/launch/", lambda route: route.continue_(url=preview))  # a Plan, and no job
    page.get_by_label("Note").fill("later")
    expect(page.locator("#plan.put-off")).to_be_visible()
    page.get_by_role("button", name="Launch").click()
    expect(page.locator(".arguments")).to_contain_text("later")
    expect(page.locator("#plan.stale")).to_have_count(0)


def test_pointing_at_an_argument_marks_its_field(open_page):
    page = open_page()
    page.locator(".arguments li", has_text="ncpus").hover()
    expect(page.locator(".field.pointed")).to_have_attribute("data-name", "cores")
    page.get_by_role("tab", name="All clusters").click()
    expect(page.locator(".side-by-side > div")).to_have_count(2)
    assert_accessible(page)


def test_the_job_reads_an_uploaded_file(open_page, portal):
    page = open_page()
    page.get_by_label("Cluster", exact=True).select_option("local")
    file = {"name": "my deck.txt", "mimeType": "text/plain", "buffer": b"forty-two"}
    page.get_by_label("Deck").set_input_files(file)
    expect(given(page, "deck")).to_contain_text("uploads/deck/my_deck.txt")
    log = portal.sessions / page.locator("#session-id").input_value() / "output.log"
    page.get_by_role("button", name="Launch").click()
    page.wait_for_url("**/sessions/")
    wait_for(lambda: log.exists() and "forty-two" in log.read_text(), "the job's log")


def test_attachments_are_added_and_removed_one_by_one_within_the_limits(open_page, portal):
    def attach(*names, size=1):
        files = [{"name": x, "mimeType": "text/plain", "buffer": x.encode() * size} for x in names]
        page.get_by_label("Seeds", exact=True).set_input_files(files)

    page = open_page()
    attach("one", "two")
    attach("three 3", "one")
    page.get_by_role("button", name="Remove two").click()
    refusal = page.locator(".attachment-refusal")
    attach(*map(str, range(49)))
    expect(refusal).to_contain_text("49 files were not added. The number of chosen files is over")
    page.evaluate("import('/static/js/launch/values.js').then((x) => x.state.uploads.bytes = 99)")
    attach("large", size=20)
    expect(refusal).to_contain_text("large was not added. The size of the chosen files is over")
    page.evaluate("import('/static/js/launch.js').then((x) => x.redraw({note: 'n', seeds: 'x'}))")
    expect(page.get_by_label("Note")).to_have_value("n")
    expect(page.locator("#staged-uploads li")).to_have_text(
        ["uploads/seeds/three_3", "uploads/seeds/one"]
    )
    page.get_by_label("Cluster", exact=True).select_option("local")
    log = portal.sessions / page.locator("#session-id").input_value() / "output.log"
    page.get_by_role("button", name="Launch").click()
    page.wait_for_url("**/sessions/")
    wait_for(lambda: log.exists() and "three 3one" in log.read_text(), "the job's log")


def test_a_preset_and_a_link_bring_the_values_back(open_page):
    page = open_page()
    page.get_by_label("Note").fill("kept")
    page.get_by_role("button", name="Presets").click()
    page.get_by_label("Save these values as").fill("Mine")
    page.keyboard.press("Enter")
    follow(page.get_by_role("link", name="Mine"))
    expect(page.get_by_text("your preset “Mine”")).to_be_visible()
    page.get_by_role("button", name="Share").click()
    page.goto(page.get_by_label("A link that fills in").input_value())
    expect(page.locator("[data-from-link]").get_by_label("Note")).to_have_value("kept")
    assert_accessible(page)


def test_a_new_version_redraws_the_form_around_the_typing(open_page, portal):
    form = "cluster: local\nform: [note, cores, deck, seeds{}]\n"
    portal.import_app("growing", FILES | {"form.yml": form.format("")})
    page = open_page("apps/growing/")
    portal.import_app("growing", FILES | {"form.yml": form.format(", extra")})
    page.get_by_label("Note").fill("ab")
    expect(page.get_by_label("Extra")).to_be_visible()
    page.keyboard.type("c")
    expect(given(page, "note")).to_contain_text("abc")


def test_a_page_that_embeds_the_form_can_load_other_values(open_page):
    page = open_page()
    page.get_by_label("Note").fill("typed")
    page.evaluate("import('/static/js/launch.js').then((form) => form.redraw({size: 'large'}))")
    expect(page.get_by_label("Many cores")).to_have_value("6")
    expect(page.get_by_label("Note")).to_have_value("none")
    expect(given(page, "note")).to_contain_text("none")


def test_what_is_typed_while_a_redraw_waits_its_turn_is_kept(open_page):
    page = open_page()
    held = hold_request(page, "**/preview/", lambda: page.get_by_label("Loud").check())
    page.evaluate("import('/static/js/launch.js').then((form) => form.redraw({size: 'large'}))")
    page.get_by_label("Note").fill("typed")
    held.continue_()
    expect(page.get_by_label("Many cores")).to_have_value("6")
    assert page.get_by_label("Note").input_value() == "typed"
    expect(given(page, "note")).to_contain_text("typed")


def test_the_catalog_is_searched_while_typing(open_page):
    page = open_page("")
    page.get_by_label("Search apps").press_sequentially("jupy")
    expect(page.locator(".tile")).to_have_count(1)
    expect(page.get_by_label("Search apps")).to_be_focused()


def test_the_theme_follows_the_system_until_it_is_switched(open_page):
    page = open_page("", color_scheme="dark")
    expect(page.locator("html")).to_have_attribute("data-bs-theme", "dark")
    page.get_by_label("Switch between light and dark").click()
    page.reload()
    expect(page.locator("html")).to_have_attribute("data-bs-theme", "light")


@pytest.mark.parametrize("path", ["", "apps/widgets/"])
@pytest.mark.parametrize(("scheme", "width"), [("light", 1366), ("dark", 375)])
def test_the_pages_are_accessible_and_fit_the_screen(open_page, path, scheme, width):
    page = open_page(path, color_scheme=scheme, viewport={"width": width, "height": 800})
    assert_accessible(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
