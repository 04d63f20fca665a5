"""What the code has a list of, the manual lists too."""

from dataclasses import fields

import pytest

from bench.cli import ON_REQUEST, USUAL
from portal.sessions.models import State
from slipway.model.form import WIDGETS
from slipway.plan import Plan
from slipway.planning.form.built_in import BUILT_IN
from slipway.planning.form.vocabulary import OPTION_SOURCES
from slipway.planning.submit.resources import RESOURCE_KEYS
from slipway.schedulers.lsf.settings import LsfSettings as LsfSettings
from slipway.schedulers.registry import ADAPTERS
from slipway.schedulers.sge.settings import SgeSettings as GridEngineSettings
from tests.docs.manual import page_named, table_rows

NAMES = {
    "app-files.md": [*WIDGETS, *BUILT_IN, *OPTION_SOURCES, *RESOURCE_KEYS],
    "command-line.md": list(Plan("", "", "").as_json()),
    "performance.md": [*USUAL, *ON_REQUEST],
    "researchers.md": State.values,
    "schedulers.md": [
        *ADAPTERS,
        *(key.name for key in (*fields(GridEngineSettings), *fields(LsfSettings))),
    ],
}


@pytest.mark.parametrize("page", NAMES)
def test_a_page_names_all_of_its_kind(page):
    assert set(NAMES[page]) - set(page_named(page).code_spans) == set()


def test_the_api_page_lists_the_routes_and_no_others(client):
    paths = client.get("/api/v1/openapi.json").json()["paths"]
    routes = {
        f"`{method.upper()} {path.removeprefix('/api/v1/')}`"
        for path, methods in paths.items()
        for method in methods
    }

    assert {row[0] for row in table_rows(page_named("api.md").text)} == routes
