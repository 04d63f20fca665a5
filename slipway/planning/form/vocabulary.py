"""The keys of a form, each with its meaning. Checks and editors both take them from here."""

FORM_KEYS = {
    "cluster": "Where it runs: a name, a list or a pattern",
    "form": "The fields in order. A nested list is one row",
    "attributes": "The definition of each field",
    "title": "The form's heading",
    "description": "Markdown that describes the app or sub-app",
    "form_header": "Markdown above the fields",
    "cacheable": "False forgets the user's last values",
    "submit": "A sub-app's own submit file",
    "view": "A sub-app's own file for Connect",
    **dict.fromkeys(
        ("icon", "caption", "category", "subcategory", "metadata", "tile"),
        "For Open OnDemand's catalog",
    ),
}
FIELD_KEYS = {
    "widget": "The kind of input",
    "label": "Its name on the page",
    "help": "Markdown below it",
    "header": "Markdown above it",
    "value": "Its default",
    "options": "Each is a value, or [label, value] followed by rules",
    "options_from": "Takes the options from the site",
    "exclude_options": "The labels of options to leave out",
    "min": "The lowest number",
    "max": "The highest number",
    "step": "The distance between allowed numbers",
    "pattern": "A regular expression that the value must match",
    "required": "It may not be blank",
    "readonly": "It is shown, but cannot be edited",
    "fixed": "It is not shown, and keeps its default",
    "multiple": "A select takes several options",
    "display": "Shows the value on the session's card",
    "checked": "A check box starts ticked",
    "checked_value": "A ticked box's value, by default 1",
    "unchecked_value": "An unticked box's value, by default 0",
    "selected": "The option to start with, in place of `value`",
    "include_blank": "Adds a blank option with this label",
    "cacheable": "False forgets the user's last value",
    "hide_by_default": "Hidden until a rule shows it",
    "hide_when_empty": "Hidden if its default is blank",
    "html_options": "HTML attributes, and a check box's rules",
    "placeholder": "A hint in the empty input",
}
# The values of `options_from`.
OPTION_SOURCES = {
    "queues": "The cluster's queues",
    "accounts": "The user's accounts",
    "qos": "The user's QoS",
    "gpu_types": "The cluster's GPU types",
    "features": "The cluster's node features",
    "groups": "The user's Unix groups",
    "clusters": "The user's clusters",
}
# The sections of a submit file.
SUBMIT_KEYS = {
    "script": "What the scheduler is asked for",
    "batch_connect": "How the job script is put together",
    "cluster": "Overrides the form's cluster",
}
