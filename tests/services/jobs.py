"""Jobs for the schedulers' tests, submitted as a launch would submit them."""

import uuid

from slipway.model.diagnostics import Origin
from slipway.model.job import Job, Word
from slipway.model.session_files import JOB_SCRIPT
from slipway.runners.this_user import ThisUser
from tests.services.waiting import wait_for

run = ThisUser().run


def job_with(*native, folder="/sessions/abc", **keys):
    """Each `native` item stands on a line of its own, from line 1."""
    words = tuple(Word(text, Origin("submit.yml", line)) for line, text in enumerate(native, 1))
    keys.setdefault("native", words)
    return Job(folder.rpartition("/")[2], folder, f"{folder}/{JOB_SCRIPT}", "root", **keys)


def staged(parent, script, *native, **keys):
    folder = parent / str(uuid.uuid4())
    folder.mkdir()
    (folder / JOB_SCRIPT).write_text(f"#!/bin/bash\n{script}\n")
    (folder / JOB_SCRIPT).chmod(0o700)
    return job_with(*native, folder=str(folder), **keys)


def submit(scheduler, job):
    return scheduler.job_id(run(scheduler.submission(job, None).command))


def status_once(scheduler, job_id, state):
    return wait_for(lambda: (now := scheduler.job(run, job_id)).state == state and now)
