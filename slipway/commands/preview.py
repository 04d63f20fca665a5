"""`slipway preview`: what an app would submit for given values."""

import argparse
import dataclasses
import json
from importlib import import_module
from pathlib import Path

from slipway.app import App
from slipway.commands import options
from slipway.diagnostics import Refused, has_errors
from slipway.plan import Plan
from slipway.surroundings import Surroundings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("app", metavar="APP_DIR")
    add("--set", metavar="NAME=VALUE", action="append", default=[], help="give a field a value")
    add("--values", metavar="FILE.json", help="an object of values; --set wins over it")
    add("--sub-app", metavar="NAME", help="merge local/NAME.yml over the form")
    options.add_live_argument(parser)
    options.add_site_arguments(parser)


def run(args: argparse.Namespace) -> int:
    values = _values(args)
    with options.open_surroundings(args) as surroundings:
        try:
            read = options.open_app(args.app, args, surroundings.site)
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
    options.warm_for(app, at)
    from slipway.planning import make_plan

    if not args.json:
        import_module("slipway.commands.plan_text")  # now, while the renderer is still starting
    plan = make_plan(app, values, at, cluster=args.cluster)
    if args.live and plan.cluster:
        from slipway.live import ask_scheduler

        if answer := ask_scheduler(plan, at.site.clusters[plan.cluster]):
            return dataclasses.replace(plan, diagnostics=(*plan.diagnostics, answer))
    return plan


def _values(args: argparse.Namespace) -> dict[str, object]:
    values = {}
    if args.values:
        try:
            values = json.loads(Path(args.values).read_bytes())
        except (OSError, ValueError, RecursionError) as error:
            options.wrong_call(f"{args.values} cannot be read as JSON: {error}")
        if not isinstance(values, dict):
            options.wrong_call(f'{args.values} must hold an object, such as {{"cores": 4}}.')
    for setting in args.set:
        name, equals, value = setting.partition("=")
        if not equals or not name.strip():
            options.wrong_call(f"--set takes NAME=VALUE, not {setting!r}.")
        values[name.strip()] = value
    return values
