"""From a form to a job on a real Slurm."""

import json
import shlex

import pytest
from playwright.sync_api import expect

from tests.services.browser import follow
from tests.services.waiting import wait_for

WRAPPER = """#!/bin/sh
cd "$(dirname "$0")"
while [ -e hold ]; do sleep 0.1; done
printf '%s\\0' "$0" "$@" > calls
exec {bin}/sbatch "$@"
"""
PICKY = {
    "manifest.yml": "name: Picky\n",
    "form.yml": "cluster: slurm\nform: [flag, secret]\nattributes:\n"
    "  flag: {label: Flag, value: --no-requeue}\n"
    "  secret: {widget: password_field, label: Secret}\n",
    "submit.yml.j2": "script:\n  native:\n    - {{ flag }}\n",
    "template/script.sh": "true\n",
}


@pytest.fixture(scope="module")
def calls(tmp_path_factory):
    """Where a wrapper around sbatch notes the arguments of each call."""
    return tmp_path_factory.mktemp("sbatch") / "calls"


@pytest.fixture(scope="module")
def portal(start_module_portal, slurm, calls):
    wrapper = calls.with_name("sbatch")
    wrapper.write_text(WRAPPER.format(bin=slurm.bin))
    wrapper.chmod(0o755)
    job = {**slurm.cluster.section("job"), "bin_overrides": {"sbatch": str(wrapper)}}
    yield start_module_portal({"slurm": json.dumps({"v2": {"job": job}})})
    slurm.cancel_all()


def test_ticking_the_gpu_box_gives_the_job_a_gpu_by_the_command_shown(portal, page, calls, slurm):
    portal.sign_in(page)
    follow(page.get_by_role("link", name="GPU check"))
    command = page.locator("#plan-command")
    expect(command).to_contain_text("sbatch")
    expect(command).not_to_contain_text("--gres")

    page.get_by_label("Use a GPU").check()
    expect(command.locator(".changed")).to_contain_text(["--gres"])
    expect(page.locator(".plan-sentence")).to_contain_text("1 GPU")
    shown = shlex.split(" ".join(command.locator("code.piece").all_inner_texts()))
    session_id = page.locator("#session-id").input_value()
    jobs_before = len(slurm.jobs())
    page.get_by_role("button", name="Launch").dblclick()
    page.wait_for_url("**/sessions/")

    log = portal.sessions / session_id / "output.log"
    wait_for(lambda: log.exists() and "CUDA_VISIBLE_DEVICES=0" in log.read_text(), "the job's log")
    assert calls.read_text().split("\0")[:-1] == shown
    assert len(slurm.jobs()) == jobs_before + 1


def test_slurms_refusal_stands_beside_the_form_and_the_next_click_launches(portal, page, calls):
    portal.import_app("picky", PICKY)
    portal.sign_in(page).goto(f"{portal.url}/apps/picky/")
    page.get_by_label("Secret").fill("hunter2")
    page.get_by_label("Flag").fill("--no-such-option")
    calls.with_name("hold").touch()
    page.get_by_role("button", name="Launch").click()
    expect(page.get_by_text("Waiting for the scheduler")).to_be_visible()
    calls.with_name("hold").unlink()
    expect(page.locator(".refusal")).to_contain_text("unrecognized option")
    expect(page.get_by_label("Secret")).to_have_value("hunter2")
    expect(page.get_by_label("Flag")).to_have_value("--no-such-option")

    page.get_by_label("Flag").fill("--no-requeue")
    page.get_by_role("button", name="Launch").click()
    page.wait_for_url("**/sessions/")
    assert "hunter2" not in portal.log
