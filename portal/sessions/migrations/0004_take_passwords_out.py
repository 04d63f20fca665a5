"""Plans were stored whole. From now on a row holds no password and no file."""

from typing import Any

from django.db import migrations

from portal.sessions import payload
from slipway.model.app import AppFile
from slipway.plan import Plan
from slipway.plan.mask import Masking, mask


def take_passwords_out(apps: Any, schema_editor: Any) -> None:
    Session, Report = (apps.get_model("launches", name) for name in ("Session", "Report"))
    files = apps.get_model("apps_catalog", "AppFile").objects
    version_id, app_files = None, {}
    for model in (Report, Session):
        # One row at a time, since a Plan may hold uploads.
        for pk in list(model.objects.order_by("version_id").values_list("pk", flat=True)):
            row = model.objects.get(pk=pk)
            if row.version_id != version_id:
                version_id = row.version_id
                found = files.filter(version_id=version_id).values_list("path", "content__data")
                app_files = {path: AppFile(bytes(data)) for path, data in found}
            plan = Plan.loads(bytes(row.stored_plan))
            masking = Masking(plan, app_files)
            if model is Session:
                _change_session(apps, row, plan, masking, app_files)
            model.objects.filter(pk=pk).update(stored_plan=masking.plan.dumps())


def _change_session(
    apps: Any, session: Any, plan: Plan, masking: Masking, app_files: dict[str, AppFile]
) -> None:
    if session.state == "submitting" and not session.claimed_at:
        waiting = apps.get_model("launches", "WaitingPlan").objects
        waiting.create(session=session, sealed=payload.seal(plan))
    session.has_passwords = bool(masking.passwords)
    session.staged = payload.fingerprints(plan, app_files)
    session.save(update_fields=["has_passwords", "staged"])
    if not masking.passwords:
        return
    reports = apps.get_model("launches", "Report").objects.filter(pk=session.pk)
    for rows, names in (
        ([session], ["reason", "end_of_log"]),
        (session.events.all(), ["text"]),
        (reports, ["reason", "log"]),
    ):
        for row in rows:
            for name in names:
                setattr(row, name, mask(getattr(row, name), masking.spellings))
            row.save(update_fields=names)


class Migration(migrations.Migration):
    dependencies = [
        ("launches", "0003_waiting_plans_and_requeues"),
        ("apps_catalog", "0001_initial"),
    ]

    operations = [migrations.RunPython(take_passwords_out, migrations.RunPython.noop)]
