import pytest

from slipway.model.cluster import Cluster
from slipway.model.inventory import Inventory, Queue
from tests.services.templates import error_of, piece_at


def test_values_are_typed_and_block_lines_leave_nothing(templates):
    source = "  {% if gpu %}\n{{ cores * 2 }} {{ gpu }} [{{ blank }}] {{ kinds }}\n  {% endif %}\n"
    rendered = templates.jinja(source, {"gpu": True, "cores": 2, "blank": None, "kinds": ["é"]})
    assert rendered.text == '4 true [] ["é"]\n'
    assert rendered.fields_read == {"gpu", "cores", "blank", "kinds"}


@pytest.mark.parametrize(
    "source",
    [
        "key: {{ name }}",
        "key: {{ context.name }}",
        "{% set copy = name %}key: {{ copy }}",
        "{% macro item(text) %}key: {{ text }}{% endmacro %}{{ item(name) }}",
        "{% set block %} key: {{ name }} {% endset %}{{ block | trim | indent(2, first=true) }}",
        "{% include 'part.j2' %}",
        "{% from 'macros.j2' import item %}{{ item(name) }}",
    ],
)
def test_a_users_text_stays_a_value_apart_from_the_authors(templates, source):
    files = {
        "part.j2": "key: {{ name }}",
        "macros.j2": "{% macro item(text) %}key: {{ text }}{% endmacro %}",
    }
    rendered = templates.jinja(source, {"name": "a\nb: 'c'"}, files=files)
    assert piece_at(rendered, "a\nb: 'c'")[1:] == (1, "value", ("name",))
    assert piece_at(rendered, "b: 'c'").kind == "value"
    assert piece_at(rendered, "key").kind != "value"


@pytest.mark.parametrize(
    ("expression", "kind"),
    [
        ("name | tojson", "markup"),
        ("name | safe", "markup"),
        ("name | escape", "value"),
        ("('' | safe) + name", "value"),
        ("name | upper | lower", "value"),
    ],
)
def test_only_text_that_the_author_vouches_for_is_markup(templates, expression, kind):
    assert piece_at(templates.jinja(f"{{{{ {expression} }}}}", {"name": "xy"}), "xy").kind == kind


def test_output_maps_back_to_lines_and_conditions(templates):
    source = (
        "{# one\ntwo #}\n{% if gpu %}\nfirst\n{% elif big %}\nsecond {{ cores }}\n{% endif %}\n"
    )
    rendered = templates.jinja(source, {"gpu": False, "big": True, "cores": 7}, trace=True)
    assert piece_at(rendered, "second") == (0, 6, "text", ("big", "gpu"))
    assert piece_at(rendered, "7").fields == ("cores", "big", "gpu")
    assert rendered.lines_not_run == (4,)


def test_debug_prints_also_when_the_template_then_fails(templates):
    rendered = templates.jinja(
        "{{ debug('n', cores=cores) }}\n{{ fail('Too many') }}", {"cores": 9}
    )
    assert rendered.output == "n cores=9\n"
    assert (error_of(rendered).line, error_of(rendered).message) == (2, "Too many")


@pytest.mark.parametrize(
    ("source", "rule", "words"),
    [
        ("\n{{ core }}", "unknown-name", "Did you mean cores?"),
        ("\n{{ [core] }}", "unknown-name", "Did you mean cores?"),
        ("\n{{ user.nam }}", "unknown-name", "Did you mean name?"),
        ("\n{% if %}", "template-syntax", "Expected an expression"),
        ("\n{{ cores | nothing }}", "template-syntax", "nothing"),
        ("\n{{ cores / 0 }}", "template-raised", "division by zero"),
        ("\n{% include '../secret' %}", "template-raised", "no file ../secret"),
        ("\n{{ ''.__class__.__mro__ }}", "template-raised", "unsafe"),
    ],
)
def test_an_error_has_the_templates_own_line(templates, source, rule, words):
    error = error_of(templates.jinja(source, {"cores": 1}))
    assert (error.line, error.rule) == (2, rule)
    assert words in f"{error.message} {error.fix}"


def test_views_escape_what_the_job_wrote(templates):
    source = "{% macro b(x) %}<b>{{ x }}</b>{% endmacro %}{{ b(host) }}{{ host | safe }}"
    rendered = templates.render("view.html.j2", source, connection={"host": "<i>"})
    assert rendered.text == "<b>&lt;i&gt;</b><i>"


def test_a_template_reads_the_user_the_cluster_and_its_latest_inventory(templates_at):
    cluster = Cluster("owens", {"job": {"adapter": "slurm"}})
    site = templates_at(clusters={"owens": cluster})
    source = "{{ user.name }} {{ cluster }} {{ cluster.scheduler }} {{ inventory.queues[0].name }}"
    for queue in ("batch", "batch", "debug"):
        rendered = site.jinja(source, cluster=cluster, inventory=Inventory(0, (Queue(queue),)))
        assert rendered.text == f"researcher owens slurm {queue}"
    assert site.jinja("{{ inventory is none }}", cluster=cluster).text == "true"


def test_an_included_file_follows_edits_and_keeps_no_state(templates):
    source = "{% import 'lib.j2' as lib %}{% do lib.seen.append(0) %}{{ lib.seen }}"
    texts = [
        templates.jinja(source, files={"lib.j2": f"{{% set seen = [{first}] %}}"}).text
        for first in (1, 1, 2)
    ]
    assert texts == ["[1, 0]", "[1, 0]", "[2, 0]"]


def test_a_template_cannot_change_the_user(templates):
    assert error_of(templates.jinja("{% do user.update(name='root') %}"))
