"""The work of `slipway preview`, which is imported while Ruby starts."""

import argparse
import dataclasses
import json
from importlib import import_module

from slipway.commands import opening
from slipway.model.app import App
from slipway.model.diagnostics import Refused, has_errors
from slipway.plan import Plan
from slipway.surroundings import Surroundings


def preview(values: dict[str, object], args: argparse.Namespace) -> int:
    with opening.open_surroundings(args) as surroundings:
        try:
            read = opening.open_app(args.app, args, surroundings.site)
        except Refused as refusal:
            app, plan = None, Plan("", "", "", diagnostics=(refusal.diagnostic,))
        else:
            app = dataclasses.replace(read, sub_app=args.sub_app)
            plan = _plan(app, values, surroundings, args)
    if args.json:
        print(json.dumps(plan.as_json(), indent=2))
    else:
        from slipway.commands.plan_text import show_plan

        show_plan(plan, app)
    return int(has_errors(plan.diagnostics))


def _plan(app: App, values: dict[str, object], at: Surroundings, args: argparse.Namespace) -> Plan:
    opening.warm_for(app, at)
    from slipway.planning import make_plan

    if not args.json:
        import_module("slipway.commands.plan_text")  # now, while the renderer is still starting
    plan = make_plan(app, values, at, cluster=args.cluster)
    if args.live and plan.cluster:
        from slipway.commands.live import ask_scheduler

        if answer := ask_scheduler(plan, at.site.clusters[plan.cluster]):
            return dataclasses.replace(plan, diagnostics=(*plan.diagnostics, answer))
    return plan
