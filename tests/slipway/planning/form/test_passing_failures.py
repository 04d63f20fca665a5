from dataclasses import replace

from slipway.model.limits import Limits
from slipway.planning import make_plan
from slipway.render.renderer import Renderer
from tests.services.planning import app_of, only
from tests.services.waiting import wait_for


def test_an_open_form_recovers_once_there_is_room_to_render_it(engine):
    app, surroundings = app_of({"form.yml.j2": "form: [{{ 'note' }}]"}), engine.surroundings
    full = replace(
        surroundings, renderer=Renderer(replace(surroundings.site, limits=Limits(sandboxes=0)))
    )
    assert only(make_plan(app, {}, full, session_id="open").diagnostics, "limit")
    assert (
        "note" in wait_for(lambda: make_plan(app, {}, surroundings, session_id="open").form).by_name
    )


def test_more_values_than_a_form_can_have_fields_are_refused(engine):
    plan = engine.plan({}, {f"name{number}": "" for number in range(1000)})
    assert "SLIPWAY_LIMIT_FORM_FIELDS" in only(plan.diagnostics, "limit").fix
