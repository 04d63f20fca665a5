"""Which runner acts for whom. All commands and all users' files go through one of these."""

import os
from dataclasses import replace
from pathlib import Path

from django.conf import settings

from portal.accounts.models import User
from portal.accounts.unix import AccountRefused
from portal.core.site import current_site
from slipway.model.cluster import Cluster
from slipway.model.command import CommandError
from slipway.model.diagnostics import Refused
from slipway.runners.base import Runner
from slipway.runners.ssh import Login, Ssh, reaching, submit_host
from slipway.runners.sudo import Sudo
from slipway.runners.this_user import ThisUser
from slipway.user import User as UnixUser

# What working on a cluster may raise. Their messages are fit to be shown to the user.
CLUSTER_ERRORS = (CommandError, Refused, AccountRefused)


def runner_for(user: User, cluster: Cluster | None = None) -> Runner:
    """Raises `AccountRefused` for a user who maps to no usable Unix account."""
    return _runner(user.unix_user, cluster)


def poll_runner(cluster: Cluster) -> Runner:
    """Acts as the account that asks about everyone's jobs: by default the portal's own."""
    return _named_by("SLIPWAY_POLL_USER", settings.SLIPWAY_POLL_USER, cluster)


def operator_runner(cluster: Cluster, name: str) -> Runner:
    """Acts as the account that may raise the time limits of others' jobs."""
    return _named_by("v2.slipway.more_time.operator", name, cluster)


def _named_by(setting: str, name: str, cluster: Cluster) -> Runner:
    try:
        return _runner(UnixUser.named(name) if name else UnixUser.current(), cluster)
    except KeyError:
        raise CommandError(f"{setting} names {name}, which is no account.") from None


def _runner(account: UnixUser, cluster: Cluster | None) -> Runner:
    python = settings.SLIPWAY_RUNNER_PYTHON
    if settings.SLIPWAY_RUNNER == "ssh":
        login = (cluster and submit_host(cluster, current_site())) or Login(
            settings.SLIPWAY_SSH_HOST
        )
        config, sockets = settings.SLIPWAY_SSH_CONFIG or None, settings.SLIPWAY_SSH_SOCKETS
        Path(sockets).mkdir(mode=0o700, exist_ok=True)
        return Ssh(account, replace(login, config=config, sockets=sockets, python=python))
    is_another = settings.SLIPWAY_RUNNER == "sudo" and account.uid != os.geteuid()
    near = Sudo(account, python) if is_another else ThisUser(account)
    return reaching(cluster, current_site(), near, python) if cluster else near
