"""What a user chooses on the page is what a real Slurm is asked for."""

import grp
import json
import os
import re
from urllib.parse import urlencode

import pytest
from django.utils.text import slugify
from playwright.sync_api import expect

from slipway.planning.form.built_in import BUILT_IN
from slipway.planning.form.vocabulary import OPTION_SOURCES
from tests.browser.accounting import MANY_LAUNCHES, cluster_with_accounts
from tests.services.browser import assert_accessible, hold_request
from tests.services.folders import write_files
from tests.services.slurm import running_slurm
from tests.services.waiting import wait_for

NODES = {
    "a1": "CPUs=8 RealMemory=16000 Features=new,ib Gres=gpu:a100:1",
    "v1": "CPUs=8 RealMemory=16000 Features=old Gres=gpu:v100:1",
    "s1": "CPUs=8 RealMemory=16000 Gres=scratch:70",
}
PARTITIONS = {"batch": "Nodes=a1,s1 Default=YES", "legacy": "Nodes=v1"}
GROUP = grp.getgrgid(os.getgid()).gr_name
OOD_CONFIG = {
    "slurm.json": json.dumps({"r": {"r/4.4.lua": {"Version": "4.4"}}}),
    "ondemand.d/items.yml": "global_bc_form_items: {global_bc_queue: {label: Queue}}",
}
# By field: a choice, and what Slurm then says of the job.
BUILT_IN_CHOICES = {
    "bc_num_hours": ("3", "TimeLimit=03:00:00"),
    "bc_account": ("chem", "Account=chem"),
    "bc_queue": ("legacy", "Partition=legacy"),
    "bc_num_slots": ("2", "NumNodes=2"),
    "bc_num_nodes": ("2", "NumNodes=2"),
    "bc_email_on_started": (True, "MailType=BEGIN"),
    "bc_vnc_idle": ("4321", "4321"),
    "bc_vnc_resolution": ("1234x567", "1234x567"),
    "auto_queues": ("legacy", "Partition=legacy"),
    "auto_accounts": ("phys", "Account=phys"),
    "auto_qos": ("normal", "QOS=normal"),
    "auto_groups": (GROUP, f"Account={GROUP}"),
    "auto_primary_group": (None, f"Account={GROUP}"),
    "auto_cores": ("2", "NumCPUs=2"),
    "auto_job_name": ("mine", "JobName=mine"),
    "auto_log_location": ("/dev/null", "StdOut=/dev/null"),
    "auto_batch_clusters": ("slurm", "Partition=batch"),
    "auto_modules_r": ("r/4.4", "Comment=r/4.4"),
    "global_bc_queue": ("legacy", "Partition=legacy"),
}
# By source: a choice. The submit file puts it in the job's comment.
LISTED_CHOICES = {
    "queues": "legacy",
    "accounts": "phys",
    "qos": "normal",
    "gpu_types": "v100",
    "features": "new",
    "groups": GROUP,
    "clusters": "here",
    "{attribute: scratch}": "70",
    "{module: r}": "r/4.4",
}
RULES = {
    "manifest.yml": "name: Rules\n",
    "form.yml": """
cluster: slurm
form: [size, cores, note, secret]
attributes:
  size: {widget: select, options: [[Large, large], [Small, small, data-max-cores: 2]]}
  cores: {widget: number_field, value: 1}
  secret: {widget: password_field}
""",
    "submit.yml.j2": "script:\n  resources:\n    cores: {{ cores }}\n",
    "template/script.sh.erb": '#!/bin/bash\necho "note: <%= context.note %>."\n',
}


@pytest.fixture(scope="module")
def slurm():
    with running_slurm(
        nodes=NODES, partitions=PARTITIONS, settings={"GresTypes": "gpu,scratch"}
    ) as started:
        yield started


@pytest.fixture(scope="module")
def portal(start_module_portal, slurm, tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    variables = {"apps/dashboard/env": f"OOD_MODULE_FILE_DIR={site}\nENABLE_NATIVE_VNC=1\n"}
    write_files(site, OOD_CONFIG | variables)
    clusters = {"slurm": cluster_with_accounts(slurm), "here": "v2: {job: {adapter: local}}"}
    portal = start_module_portal(clusters, MANY_LAUNCHES | {"SLIPWAY_OOD_CONFIG": str(site)})
    portal.import_app("rules", RULES)
    import_alone(portal, "accounts", {"list": ("form: [auto_accounts]", "")})
    order = {"sub_app": "list"}
    wait_for(
        lambda: "phys" in portal.api("POST", "apps/accounts/preview", json=order).text,
        "the inventory and the accounts",
    )
    return portal


def launch(page, portal, button="Launch"):
    """Gives the session, once it has a job."""
    route = f"sessions/{page.locator('#session-id').input_value()}"
    page.get_by_role("button", name=button).click()
    page.wait_for_url("**/sessions/")
    return portal.api("GET", route).json()


def import_alone(portal, slug, forms):
    """A sub-app for each of `forms`, which maps a name to a form and the rest of a submit file."""
    files = {"manifest.yml": f"name: {slug}\n", "form.yml": "", "template/script.sh": "true\n"}
    for name, (form, submit) in forms.items():
        files[f"local/{name}.yml"] = f"{form}\nsubmit: submit/{name}.yml.j2\n"
        files[f"local/submit/{name}.yml.j2"] = f"script:\n  submit_as_hold: true\n{submit}\n"
    portal.import_app(slug, files)


def in_comment(field):
    return f"  native:\n    - --comment={{{{ {field} }}}}"


def choose(page, field, choice):
    field = field.removeprefix("global_")
    control = page.locator(f"#batch_connect_session_context_{field}")
    if choice is True:
        control.check()
    elif field == "bc_vnc_resolution":
        sides = page.locator(f"[data-name={field}] input[type=number]").all()
        for side, pixels in zip(sides, choice.split("x"), strict=True):
            side.fill(pixels)
    elif field in ("auto_cores", "auto_job_name", "auto_log_location") or field.startswith("bc_"):
        control.fill(choice)
    elif choice:
        control.select_option(value=choice)


def test_each_built_in_field_reaches_slurm_when_it_stands_alone(portal, page, slurm):
    assert BUILT_IN.keys() <= BUILT_IN_CHOICES.keys()
    submits = dict.fromkeys(("bc_vnc_idle", "bc_vnc_resolution"), "batch_connect: {template: vnc}")
    submits["auto_modules_r"] = in_comment("auto_modules_r")
    forms = {field: (f"form: [{field}]", submits.get(field, "")) for field in BUILT_IN_CHOICES}
    import_alone(portal, "fields", forms)
    portal.sign_in(page)
    for field, (choice, trait) in BUILT_IN_CHOICES.items():
        page.goto(f"{portal.url}/apps/fields/?sub_app={field}")
        choose(page, field, choice)
        job_id = launch(page, portal)["job_id"]
        if field.startswith("bc_vnc"):
            assert trait in slurm.run("scontrol", "write", "batch_script", job_id, "-").stdout
        else:
            assert trait in slurm.show_job(job_id), field
    slurm.cancel_all()


def test_each_list_from_the_site_reaches_slurm_when_it_stands_alone(portal, page, slurm):
    assert set(OPTION_SOURCES) <= LISTED_CHOICES.keys()
    form = "form: [alone]\nattributes:\n  alone:\n    options_from: {}"
    forms = {slugify(each): (form.format(each), in_comment("alone")) for each in LISTED_CHOICES}
    import_alone(portal, "lists", forms)
    portal.sign_in(page)
    for source, choice in LISTED_CHOICES.items():
        page.goto(f"{portal.url}/apps/lists/?sub_app={slugify(source)}")
        choose(page, "alone", choice)
        assert f"Comment={choice}" in slurm.show_job(launch(page, portal)["job_id"]).split(), source
    slurm.cancel_all()


def test_a_gpu_type_stays_when_the_queue_lacks_it_and_the_job_gets_it(portal, page, slurm):
    portal.sign_in(page).goto(f"{portal.url}/apps/jupyter/?defaults=1")
    page.get_by_label("Use a GPU").check()
    page.get_by_label("Partition").select_option("legacy")
    page.get_by_label("GPU type").select_option("v100")
    page.get_by_label("Partition").select_option("batch")
    expect(page.locator("[data-name=gpu_type]")).to_contain_text('only with "legacy"')
    expect(page.get_by_label("GPU type")).to_have_value("v100")
    expect(page.locator(".verdict")).to_have_class(re.compile("tone-error"))

    page.get_by_role("button", name="Launch").click()
    expect(page.locator(".refusal")).to_contain_text("The job was not submitted")
    page.get_by_label("Partition").select_option("legacy")
    expect(page.locator(".refusal")).to_have_count(0)
    assert "gpu:v100:1" in slurm.show_job(launch(page, portal)["job_id"])
    slurm.cancel_all()


def test_a_click_that_waits_behind_a_preview_does_not_launch_what_that_replaces(portal, new_page):
    page = portal.sign_in(new_page(viewport={"width": 800, "height": 600}))
    page.goto(f"{portal.url}/apps/rules/?fill.cores=6")
    expect(page.locator("[data-from-link]")).to_have_count(1)
    expect(page.locator(".launch-bar")).to_contain_text(re.compile("6 cores.*Fits", re.DOTALL))
    expect(page.locator("#brief-plan")).to_be_in_viewport()

    size = page.get_by_label("Size")
    held = hold_request(page, "**/preview/", lambda: size.select_option("small"))
    page.get_by_role("button", name="Launch").click()
    held.continue_()
    expect(page.locator(".refusal")).to_contain_text("Cores changed just as you clicked")
    notice = page.locator("[data-name=cores] .field-notice")
    expect(notice).to_contain_text("Changed from 6 to 2 when you changed Size")
    expect(page.locator("[data-from-link]")).to_have_count(0)
    assert_accessible(page)

    page.get_by_label("Cores").fill("1")
    expect(notice).to_be_empty()


def test_after_a_lost_answer_other_values_are_offered_as_a_new_session(
    portal, page, slurm, expected_errors
):
    expected_errors += ["ERR_FAILED", "htmx:"]
    portal.sign_in(page).goto(f"{portal.url}/apps/rules/?defaults=1")
    page.route("**/launch/", lambda route: (route.fetch(), route.abort()), times=1)
    page.get_by_role("button", name="Launch").click()
    expect(page.get_by_role("button", name="Launch")).to_be_enabled()

    page.get_by_label("Secret").fill("hunter2")
    page.get_by_role("button", name="Launch").click()
    expect(page.locator(".refusal")).to_contain_text("Your first click already launched")
    page.get_by_label("Cores").fill("3")
    assert "NumCPUs=3" in slurm.show_job(launch(page, portal, "new session")["job_id"])


def test_a_links_command_does_not_run(portal, page, tmp_path):
    query = urlencode({"fill.note": f"hi$(touch {tmp_path}/planted)", "fill.cores": 2})
    portal.sign_in(page).goto(f"{portal.url}/apps/rules/?{query}")
    expect(page.locator("#left-out")).to_contain_text("Note: This app could run its text")
    assert_accessible(page)

    log = portal.sessions / launch(page, portal)["id"] / "output.log"
    wait_for(lambda: log.exists() and "note: ." in log.read_text(), "the job's log")
    assert not (tmp_path / "planted").exists()
