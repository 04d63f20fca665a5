"""The Catalog's tiles: one for each app, or for each of its sub-apps."""

import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from html import unescape

from django.core.cache import cache
from django.db.models import Exists, OuterRef, QuerySet
from django.utils.html import strip_tags
from django.utils.text import Truncator
from redis import RedisError

from apps_catalog.access.people import Account
from apps_catalog.models import App, Field
from apps_catalog.text.markup import markdown
from portal.launch.chosen_app import ChosenApp
from portal.launch.fingerprint import fingerprint
from portal.launch.models import LAST_LAUNCH, SavedValues

OTHER = "Other"
_RECENT = 4
_SUMMARY_SOURCE = 2000  # characters of Markdown, for every tile of a Catalog
_SUB_APP_SECONDS = 15 * 60


@dataclass(frozen=True)
class Tile:
    chosen: ChosenApp
    title: str
    description: str  # Markdown
    is_one_click: bool = False
    is_offered: bool = True  # false for a sub-app that runs on none of the user's clusters
    is_guess: bool = False  # a sub-app's form has not been rendered yet; the page asks for that

    @property
    def app(self) -> App:
        return self.chosen.version.app

    @property
    def category(self) -> str:
        """OOD files nearly every app under one category, and tells them apart one level down."""
        app = self.app
        is_general = app.category.casefold() in ("", "interactive apps")
        return (app.subcategory if is_general else "") or app.category or OTHER

    @property
    def summary(self) -> str:
        text = unescape(strip_tags(markdown(self.description[:_SUMMARY_SOURCE])))
        return Truncator(" ".join(text.split())).chars(160)

    @property
    def submit_url(self) -> str:
        return self.chosen.url("one_click")

    @property
    def tile_url(self) -> str:
        return self.chosen.url("tile")

    def matches(self, search: str) -> bool:
        app = self.app
        texts = (self.title, self.description, app.name, app.slug, app.category, app.subcategory)
        text = " ".join(texts).casefold()
        return all(word in text for word in search.casefold().split())


def tiles_for(user: Account) -> list[Tile]:
    """It renders no form, so its cost does not depend on the apps' templates."""
    fields = Field.objects.filter(version=OuterRef("current"))
    asked = fields.filter(fixed=False).exclude(widget="hidden_field")
    listed: QuerySet[App] = App.objects.listed_for(user)
    tiles = []
    for app in listed.annotate(is_one_click=Exists(fields) & ~Exists(asked)):
        if not (version := app.current):
            continue
        version.app = app
        tiles += [guessed_tile(ChosenApp(user, version, name)) for name in version.sub_apps] or [
            Tile(ChosenApp(user, version), app.name, app.description, app.is_one_click)
        ]
    keys = {_key(tile.chosen): tile for tile in tiles if tile.is_guess}
    with suppress(RedisError):
        cached = {keys[key]: facts for key, facts in cache.get_many(keys).items()}
        tiles = [replace(tile, **cached.get(tile, {})) for tile in tiles]
    return [tile for tile in tiles if tile.is_offered]


def sub_app_tile(chosen: ChosenApp) -> Tile:
    """Renders the sub-app's form, and caches the result for `tiles_for`."""
    guess = guessed_tile(chosen)
    form = chosen.plan({}, str(uuid.uuid4())).form
    tile = replace(guess, is_guess=False)
    if form:
        tile = Tile(
            chosen,
            form.title if form.title not in ("", guess.app.name) else guess.title,
            form.description or guess.description,
            form.is_one_click,
            bool(form.clusters),
        )
    facts = {name: value for name, value in vars(tile).items() if name != "chosen"}
    with suppress(RedisError):
        cache.set(_key(chosen), facts, _SUB_APP_SECONDS)
    return tile


def recently_launched(user: Account, tiles: Sequence[Tile]) -> list[Tile]:
    by_app = {(tile.app.pk, tile.chosen.sub_app): tile for tile in tiles}
    launches = SavedValues.objects.filter(user=user, name=LAST_LAUNCH).order_by("-saved_at")
    used = launches.values_list("app", "sub_app")[: _RECENT * 5]
    return [by_app[each] for each in used if each in by_app][:_RECENT]


def guessed_tile(chosen: ChosenApp) -> Tile:
    app = chosen.version.app
    name = chosen.sub_app.replace("_", " ").title()
    return Tile(chosen, f"{app.name}: {name}", app.description, is_guess=True)


def _key(chosen: ChosenApp) -> str:
    return f"tile:{chosen.user.pk}:{chosen.version.pk}:{fingerprint(chosen.sub_app)}"
