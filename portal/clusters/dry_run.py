"""Ask the scheduler: the web server leaves a question, and a worker gets the answer."""

import time
from typing import NamedTuple

from django.conf import settings
from django.core.cache import caches

from portal.accounts.models import User
from portal.clusters.models import StoredDryRun
from portal.clusters.runners import CLUSTER_ERRORS, runner_for
from portal.core import sealed
from portal.core.threads import thread_for
from slipway.model.cluster import Cluster
from slipway.model.command import Command
from slipway.model.request import Verdict
from slipway.plan.mask import mask
from slipway.schedulers.matching.summary import with_findings
from slipway.schedulers.registry import scheduler_for

PATIENCE_SECONDS = 45
_AT_ONCE = 2  # for each cluster, in each worker


class _Waiting(NamedTuple):
    asked_at: float
    command: Command
    script: str
    secrets: frozenset[str]
    verdict: Verdict | None = None


def leave(
    user: User,
    command: Command,
    script: str,
    secrets: frozenset[str],
    verdict: Verdict | None = None,
) -> bool:
    """False where the user has asked too recently. `secrets` are masked in the answer."""
    StoredDryRun.objects.get_or_create(user=user)
    now = time.time()
    allowed = StoredDryRun.objects.filter(
        user=user, asked_at__lte=now - settings.SLIPWAY_ASK_SECONDS
    )
    if not allowed.update(asked_at=now, accepted=None, answer=""):
        return False
    # A command may hold a password, and the cache may be written to disk.
    question = sealed.seal(_key(user), _Waiting(now, command, script, secrets, verdict))
    caches["shared"].set(_key(user), question, PATIENCE_SECONDS)
    return True


def answer(cluster: Cluster, user: User) -> None:
    left = sealed.opened(_key(user), caches["shared"].get(_key(user)), _Waiting)
    if left is None or not caches["shared"].delete(_key(user)):
        return
    asked_at, command, script, secrets, verdict = left
    with thread_for(answer, cluster.id, _AT_ONCE) as may:
        busy = None, "The scheduler is busy with other questions. Ask again in a moment."
        accepted, text = _ask(user, cluster, command, script) if may else busy
    if accepted is not False:
        text = with_findings(text, verdict)
    must_wait = bool(accepted and verdict and verdict.outlook == "waits")
    if accepted:  # green means that it starts now
        accepted = {"now": True, "never": False}.get(verdict.outlook) if verdict else None
    text = mask(text, secrets)  # a scheduler may quote the argument that it refuses
    unless_replaced = StoredDryRun.objects.filter(user=user, asked_at=asked_at)
    unless_replaced.update(accepted=accepted, must_wait=must_wait, answer=text)


def _ask(user: User, cluster: Cluster, command: Command, script: str) -> tuple[bool | None, str]:
    try:
        scheduler = scheduler_for(cluster)
        finding = scheduler.ask(runner_for(user, cluster).run, command, script)
    except CLUSTER_ERRORS as error:
        return None, f"The scheduler could not be asked: {error}"
    if finding is None:
        return None, f"{scheduler.title} has no way to try a job without starting it."
    return finding.ok, f"{finding.text} {finding.cure}".strip()


def _key(user: User) -> str:
    return f"sealed-question:{user.pk}"
