import pytest

from apps_catalog.builder import AppText, VisibilityRule
from apps_catalog.builder.form_text import FormText
from slipway.model.app import AppFile
from slipway.model.diagnostics import Refused

FORM = """\
# The form
form:
  # How many
  - cores   # at least one
  - [gpu, kind]
  - queue
site_key: {kept: yes}
attributes:
  cores: &count
    widget: number_field  # a number
    label: 'Cores'
    max:    8   # per node
  gpu: {widget: check_box}
  kind:
    widget: select
    options:
    # The old ones
    - ["V 100", v100, data-max-cores: 4]
    - a100
  queue: batch
"""


def edited(edit, text=FORM):
    form = FormText(text, "form.yml")
    edit(form)
    return form.text


@pytest.mark.parametrize(
    ("name", "key", "value", "old", "new"),
    [
        ("cores", "max", 16, "max:    8 ", "max:    16 "),
        ("cores", "label", "It's", "'Cores'", "'It''s'"),
        ("cores", "min", 1, "# per node\n", "# per node\n    min: 1\n"),
        ("cores", "label", None, "    label: 'Cores'\n", ""),
        ("cores", "help", "One\n\nTwo", "node\n", "node\n    help: |-\n      One\n\n      Two\n"),
        ("gpu", "label", "a, b", "check_box}", 'check_box, label: "a, b"}'),
        ("gpu", "widget", None, "  gpu: {widget: check_box}\n", ""),
        ("queue", "value", "no", "queue: batch", 'queue: "no"'),
        ("queue", "value", "01:30:00", "queue: batch", 'queue: "01:30:00"'),
        ("queue", "label", "Q", " batch", "\n    value: batch\n    fixed: true\n    label: Q"),
    ],
)
def test_an_attribute_changes_where_it_stands(name, key, value, old, new):
    assert edited(lambda form: form.set_attribute(name, key, value)) == FORM.replace(old, new)


def test_a_moved_field_takes_its_comments_along():
    lines = "  # How many\n  - cores   # at least one\n"
    expected = FORM.replace(lines, "").replace("  - queue\n", f"  - queue\n{lines}")
    assert edited(lambda form: form.move_field("cores")) == expected


def test_a_field_joins_and_leaves_a_row():
    assert "  - [gpu, kind, queue]\nsite" in edited(lambda f: f.move_field("queue", beside="gpu"))
    assert "  - [kind]\n  - gpu\n" in edited(lambda f: f.move_field("gpu", before="queue"))


def test_options_keep_their_rules_and_comments():
    options = [["Volta", "v100"], ["a100", "a100"], ["H 100", "010"]]
    expected = FORM.replace('"V 100"', '"Volta"').replace("a100\n", 'a100\n    - [H 100, "010"]\n')
    assert edited(lambda form: form.set_options("kind", options)) == expected


def test_an_edit_through_an_alias_leaves_the_anchor_alone():
    text = FORM.replace("queue: batch", "queue: *count")
    expected = text.replace("queue: *count", "queue:\n    <<: *count\n    max: 2")
    assert edited(lambda form: form.set_attribute("queue", "max", 2), text) == expected


def test_a_field_whose_anchor_is_in_use_cannot_be_removed():
    with pytest.raises(Refused, match="anchor"):
        edited(lambda f: f.remove_field("cores"), FORM.replace("queue: batch", "queue: *count"))


@pytest.mark.parametrize("start", ["", "# Nothing yet", "---\n", "form: []\nattributes: {}\n"])
def test_the_first_field_makes_plain_block_yaml(start):
    text = edited(lambda form: form.add_field("gpu", {"widget": "check_box"}), start)
    assert text.endswith("form:\n  - gpu\nattributes:\n  gpu:\n    widget: check_box\n")


@pytest.mark.parametrize("name", ["cores", "Two words", "if", ""])
def test_a_name_that_is_taken_or_unusable_is_refused(name):
    with pytest.raises(Refused):
        edited(lambda form: form.add_field(name))


def test_crlf_and_the_byte_order_mark_survive():
    def saved(text):
        return AppFile(("\ufeff" + text.replace("\n", "\r\n")).encode())

    app = AppText({"form.yml": saved(FORM)})
    app.form.add_field("note", {"help": "a\nb"})
    expected = edited(lambda form: form.add_field("note", {"help": "a\nb"}))
    assert app.changes() == {"form.yml": saved(expected)}


def test_rules_are_written_as_ood_reads_them_and_read_back():
    app = AppText({"form.yml": AppFile(FORM.encode())})
    rules = [
        VisibilityRule("kind", "hide", "gpu", ("un-checked",)),
        VisibilityRule("cores", "show", "kind", ("a100",)),
    ]
    for rule in rules:
        app.set_rule(rule)
    assert app.rules() == rules
    assert "data: {hide-kind-when-un-checked: true}" in app.form.text
    assert "- [a100, a100, {data-show-cores: true}]" in app.form.text
    assert app.form.get(("attributes", "cores", "hide_by_default")) is True


def test_removing_a_field_frees_those_that_it_showed():
    app = AppText({"form.yml": AppFile(FORM.encode())})
    app.set_rule(VisibilityRule("cores", "show", "gpu", ("checked",)))
    app.remove_field("gpu")
    assert app.form.text == FORM.replace("gpu, ", "").replace("  gpu: {widget: check_box}\n", "")


def test_a_rename_reaches_rules_templates_and_scripts_but_no_look_alike():
    texts = {
        "form.yml": FORM,
        "submit.yml.erb": 'cores: <%= cores.to_i + max_cores %> <%= "cores #{cores}" %>\n',
        "template/script.sh.erb": "<% cores = 1 %><%= context.cores %> cores\n",
        "form.js": "$('#batch_connect_session_context_cores');\nwatch('cores');\n",
    }
    app = AppText({path: AppFile(text.encode()) for path, text in texts.items()})
    assert [(u.file, u.line) for u in app.uses("cores") if not u.follows_rename] == [("form.js", 2)]
    app.rename_field("cores", "n_cpus")
    assert {path: file.content.decode() for path, file in app.changes().items()} == {
        "form.yml": FORM.replace("max-cores", "max-n-cpus").replace("cores", "n_cpus"),
        "submit.yml.erb": 'cores: <%= n_cpus.to_i + max_cores %> <%= "cores #{n_cpus}" %>\n',
        "template/script.sh.erb": "<% cores = 1 %><%= context.n_cpus %> cores\n",
        "form.js": "$('#batch_connect_session_context_n_cpus');\nwatch('cores');\n",
    }


def test_a_form_that_is_a_program_is_not_edited():
    with pytest.raises(Refused, match="is a program"):
        AppText({"form.yml.erb": AppFile(b"form: []")}).form.add_field("cores")


@pytest.mark.parametrize(
    ("box", "defined"),
    [
        ("mail", "{mail: {widget: checkbox}}"),
        ("mail", "{mail: {widget: Check_Box}}"),
        ("bc_email_on_started", "{}"),
        ("bc_email_on_started", "{bc_email_on_started: 1}"),
    ],
)
def test_a_rule_follows_any_field_that_is_drawn_as_a_check_box(box, defined):
    app = AppText({"form.yml": AppFile(f"form: [{box}, to]\nattributes: {defined}\n".encode())})
    before = app.fields()[box]
    app.set_rule(VisibilityRule("to", "hide", box, ("un-checked",)))
    app.rename_field("to", "address")
    assert app.rules() == [VisibilityRule("address", "hide", box, ("un-checked",))]
    assert (app.fields()[box].value, app.fields()[box].fixed) == (before.value, before.fixed)
