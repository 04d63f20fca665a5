"""The header says Saved only of what is saved, and no edit takes more than it was aimed at."""

import pytest
from playwright.sync_api import expect

from tests.browser.studio_page import add_field, command, live_form, open_file, saved, start
from tests.services.browser import assert_accessible

CLUSTERS = {"slurm": "v2:\n  job: {adapter: slurm, bin: /nonexistent}\n"}


@pytest.fixture(scope="module")
def portal(start_module_portal):
    return start_module_portal(CLUSTERS)


@pytest.fixture
def page(new_page, portal, request):
    page = portal.sign_in(new_page())
    start(page, portal, request.node.name[5:40])
    return page


def show_when(inspector, condition):
    inspector.get_by_text("Show or hide by a rule").click()
    inspector.locator("[name=condition]").select_option(label=condition)
    inspector.get_by_role("button", name="Add the rule").click()
    expect(inspector).to_contain_text(f"Shown only when {condition}")


def test_a_count_follows_its_box_and_the_box_goes_only_knowingly(page):
    add_field(page, "Check box", "check_box")
    count = add_field(page, "Number of GPUs", "gpus")
    expect(command(page)).to_contain_text("--gres gpu:1")
    show_when(count, "Check box is ticked")
    expect(command(page)).not_to_contain_text("--gres")
    count.get_by_label("Even while this field is hidden").check()
    expect(command(page)).to_contain_text("--gres gpu:1")
    count.get_by_label("Even while this field is hidden").uncheck()
    expect(command(page)).not_to_contain_text("--gres")

    page.locator("#choose-check_box").click()
    box, question = page.locator("#inspector-check_box"), page.get_by_role("dialog")
    box.get_by_label("Kind").select_option("Text")
    expect(question).to_contain_text("It is then always shown, and sets GPUs")
    assert_accessible(page)
    page.keyboard.press("Escape")
    expect(box.get_by_label("Kind")).to_have_value("check_box")
    box.get_by_role("button", name="Remove", exact=True).click()
    question.get_by_role("button", name="Remove").click()
    expect(command(page)).to_contain_text("--gres gpu:1")


def test_options_are_saved_as_typed_and_keep_their_rules_and_default(page):
    add_field(page, "Drop-down", "drop_down")
    show_when(add_field(page, "Cores", "cores"), "Drop-down is Second")
    page.locator("#choose-drop_down").click()
    options = page.locator("#edit-options-drop_down")
    options.press("Control+End")
    page.keyboard.type("\nThird")
    saved(page)
    page.reload()
    expect(options).to_have_value("First\nSecond | Second\nThird")

    options.fill("Second | Second\nThird")
    expect(page.locator("#studio-note")).to_contain_text("The default is now Second")
    options.fill("Third")
    expect(page.locator("#saving")).to_have_text("Not saved")
    options.fill("Third\nSecond | Second\nFirst")
    saved(page)
    expect(live_form(page).get_by_label("Drop-down")).to_have_value("First")

    options.fill("Third")
    options.blur()
    page.get_by_role("dialog").get_by_role("button", name="Cancel").click()
    expect(options).to_have_value("Third\nSecond | Second\nFirst")
    saved(page)


def test_text_that_is_not_in_the_draft_is_never_called_saved(page):
    cores = add_field(page, "Cores", "cores")
    for typed in ("-", "1e3"):
        cores.get_by_label("Highest").press_sequentially(typed)
        expect(page.locator("#saving")).to_have_text("Not saved")
        cores.get_by_label("Highest").blur()
        expect(page.locator("#studio-note")).to_contain_text("not a number")
        saved(page)
        assert not cores.get_by_label("Highest").evaluate("input => input.validity.badInput")
    cores.get_by_text("Rename", exact=True).click()
    cores.get_by_label("Name in the app's files").fill("cpus")
    expect(page.locator("#saving")).to_have_text("Not saved yet")


def test_ctrl_z_leaves_what_another_tab_typed(page):
    label = add_field(page, "Cores", "cores").get_by_label("Label")
    label.press("End")
    page.keyboard.type(" here")
    saved(page)
    other = page.context.new_page()
    other.goto(page.url)
    other.locator("#edit-label-cores").fill("Cores here and there")
    expect(label).to_have_value("Cores here and there")
    label.press("Control+z")
    saved(page)
    expect(label).to_have_value("Cores here and there")

    text = open_file(page, "form.yml")
    text.press("Control+Home")
    page.keyboard.insert_text("# mine\n")
    theirs = open_file(other, "form.yml")
    expect(theirs).to_contain_text("# mine")
    theirs.press("Control+End")
    other.keyboard.insert_text("# theirs")
    expect(text).to_contain_text("# theirs")
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("dialog")).to_contain_text("this tab did not make")
    page.get_by_role("dialog").get_by_role("button", name="Cancel").click()
    text.press("Control+z")
    expect(theirs).not_to_contain_text("# mine")
    expect(theirs).to_contain_text("# theirs")
