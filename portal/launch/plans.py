"""A form's latest Plan waits in the cache, so that Launch submits the very one that was shown.

Without the cache, as when Redis is away, Launch makes the Plan again and compares its command.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from django.core.cache import cache
from redis import RedisError

from apps_catalog.access.people import Account
from portal.core import sealed
from portal.launch.chosen_app import ChosenApp
from portal.launch.fingerprint import fingerprint
from slipway.model.diagnostics import Diagnostic, Refused, errors_in
from slipway.model.form import Field
from slipway.plan import Plan

_WAITS_SECONDS = 30 * 60
_FORMS_PER_USER = 20  # the page names its session, so a script could otherwise fill the cache


class CommandChanged(Refused):
    """The Plan that the user saw has expired, and the same values now give another command."""

    def __init__(self) -> None:
        message = "The preview had expired, and the command is different now."
        super().__init__(
            Diagnostic("command-changed", "note", message, "Look it over, then launch again.")
        )


def keep(chosen: ChosenApp, values: Mapping[str, str], plan: Plan) -> str:
    """Keep the Plan of a page that holds `values`. The page posts back the receipt returned."""
    receipt = f"{_inputs(chosen, values)}.{fingerprint(plan.command)}"
    key = _key(chosen.user, plan.session_id)
    with suppress(RedisError):
        # It may hold passwords, and Redis may write its cache to disk.
        cache.set(
            key,
            sealed.seal(key, (_with_cluster(receipt, chosen, plan), _slim(plan))),
            _WAITS_SECONDS,
        )
        _drop_older_forms(chosen.user, key)
    return receipt


def latest_plan(user: Account, session_id: str) -> Plan | None:
    kept = _kept(user, session_id)
    return kept[1] if kept else None


def forget(user: Account, session_id: str) -> None:
    with suppress(RedisError):
        cache.delete(_key(user, session_id))


def plan_to_launch(
    chosen: ChosenApp, values: Mapping[str, str], session_id: str, receipt: str
) -> Plan:
    """The previewed Plan, or a new one if the values or the version are newer than that.

    Raises `CommandChanged`.
    """
    inputs, _, command = receipt.partition(".")
    was_shown = inputs == _inputs(chosen, values)
    if was_shown and (kept := _kept(chosen.user, session_id)):
        its_receipt, plan = kept
        if its_receipt == _with_cluster(receipt, chosen, plan) and not _lacked_an_answer(plan):
            return plan
    plan = chosen.plan(values, session_id)
    if was_shown and plan.launchable and command != fingerprint(plan.command):
        raise CommandChanged
    return _slim(plan)


def _lacked_an_answer(plan: Plan) -> bool:
    """The scheduler may be back by now."""
    return any(each.rule == "scheduler-silent" for each in errors_in(plan.diagnostics))


def _with_cluster(receipt: str, chosen: ChosenApp, plan: Plan) -> str:
    """A Plan expires when its cluster's file changes, or no longer admits the user."""
    cluster = chosen.surroundings.site.clusters.get(plan.cluster or "")
    is_usable = cluster and cluster.admits(chosen.surroundings.user)
    return f"{receipt}.{fingerprint(cluster and cluster.config, is_usable)}"


def _kept(user: Account, session_id: str) -> tuple[str, Plan] | None:
    key = _key(user, session_id)
    with suppress(RedisError):
        return sealed.opened(key, cache.get(key), tuple[str, Plan])
    return None


def _drop_older_forms(user: Account, newest: str) -> None:
    index = f"plans:{user.pk}"
    keys: list[str] = cache.get(index, [])
    if keys[:1] != [newest]:
        keys = list(dict.fromkeys([newest, *keys]))
        cache.set(index, keys[:_FORMS_PER_USER], _WAITS_SECONDS)
        cache.delete_many(keys[_FORMS_PER_USER:])


def _key(user: Account, session_id: str) -> str:
    return f"sealed-plan:{user.pk}:{fingerprint(session_id)}"


def _inputs(chosen: ChosenApp, values: Mapping[str, str]) -> str:
    app, how = chosen.app, (chosen.replaces is not None, chosen.follows and chosen.follows.job_id)
    return fingerprint(chosen.version.pk, app.digest, app.sub_app, how, sorted(values.items()))


def _slim(plan: Plan) -> Plan:
    """Without the options that were not chosen, of which there may be thousands."""
    if not plan.form:
        return plan
    fields = tuple(_with_chosen_options(each) for each in plan.form.fields)
    return replace(plan, form=replace(plan.form, fields=fields))


def _with_chosen_options(field: Field) -> Field:
    if not field.options:
        return field
    chosen = {field.value, *field.value.split("\n")}
    return replace(field, options=tuple(each for each in field.options if each.value in chosen))
