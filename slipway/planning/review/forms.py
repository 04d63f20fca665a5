"""The rules that hold for a form's definition, whatever its values."""

from threading import Lock

from cachetools import LRUCache, cached

from slipway.model.app import SUB_APP_FOLDER, App
from slipway.model.diagnostics import Diagnostic
from slipway.model.limits import OPEN_FORMS
from slipway.model.site import Site
from slipway.planning.form.definition import Definition
from slipway.planning.review.rules.forms import (
    bad_file_pattern,
    default_out_of_limits,
    form_keys,
    missing_file,
    option_never_hidden,
    resolution_dropped,
    rule_cannot_apply,
    rule_given_twice,
    rule_names_no_field,
    site_attribute,
    unknown_widget,
    unlisted_attribute,
)
from slipway.planning.submit.scripts import is_shell_script
from slipway.planning.submit.staged_files import staged_name
from slipway.planning.submit.submit_file import submit_paths
from slipway.render.yaml.rules import idle_tag

_FORM_FILES = ("form.", f"{SUB_APP_FOLDER}/", "blocks/")


def _by_all_files(app: App, definition: Definition, site: Site) -> object:
    return app.digest, definition, site


@cached(LRUCache(OPEN_FORMS), key=_by_all_files, lock=Lock())
def review_form(app: App, definition: Definition, site: Site) -> tuple[Diagnostic, ...]:
    """Cached for previews, in which only the values change."""
    scripts = [
        path
        for path, file in app.files.items()
        if path.startswith("template/")
        and is_shell_script(staged_name(path), file.content)
        and staged_name(path).endswith(".sh")
    ]
    tagged = [*submit_paths(app, definition), *scripts]
    return (
        *_in_the_form(app, definition, site),
        *(found for file in tagged for found in idle_tag.find(app, file, definition.form)),
    )


def _by_form_files(app: App, definition: Definition, site: Site) -> object:
    read = [name for name in app.files if name.lower().startswith(_FORM_FILES)]
    return definition, site, *(app.files[x].digest for x in (*read, *definition.form.scripts))


@cached(LRUCache(OPEN_FORMS), key=_by_form_files, lock=Lock())
def _in_the_form(app: App, definition: Definition, site: Site) -> tuple[Diagnostic, ...]:
    """Cached for the studio, so that an edit to a file outside the form does not run it again."""
    return (
        *rule_names_no_field.find(app, definition),
        *default_out_of_limits.find(definition),
        *unknown_widget.find(definition),
        *bad_file_pattern.find(definition),
        *rule_cannot_apply.find(app, definition),
        *rule_given_twice.find(definition),
        *option_never_hidden.find(app, definition),
        *missing_file.find(app, definition),
        *resolution_dropped.find(definition, site),
        *unlisted_attribute.find(app, definition),
        *site_attribute.find(definition),
        *form_keys.ignored(definition),
        *form_keys.retyped(definition),
    )
