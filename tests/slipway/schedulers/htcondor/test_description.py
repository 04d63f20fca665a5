import pytest
from hypothesis import given
from hypothesis import strategies as st

from slipway.model.cluster import Cluster
from slipway.model.diagnostics import Origin
from slipway.model.inventory import Inventory
from slipway.model.job import Resources
from slipway.schedulers.htcondor.macros import literal, slot_macros
from slipway.schedulers.htcondor.scheduler import HTCondor
from slipway.schedulers.matching.summary import sentence
from tests.services.jobs import job_with

CONDOR = HTCondor(Cluster("pool"))
PIECES = ["$", "$$(", "$(", ")", "[", "]", "DOLLAR", "a", "\n", "\r", "\\", '"', "'", " ", "queue"]
TEXTS = st.lists(st.sampled_from(PIECES)).map("".join) | st.text()


def made(scheduler=CONDOR, inventory=None, **keys):
    return scheduler.submission(job_with(**keys), inventory)


def lines(**keys):
    return dict(line.partition(" = ")[::2] for line in made(**keys).command.stdin.splitlines())


def test_script_keys_become_lines():
    said = lines(
        job_name="name",
        priority=3,
        accounting_id="physics",
        submit_as_hold=True,
        wall_time=3600,
        start_time=1_800_000_000,
        cores=2,
        gpus_per_node=1,
        copy_environment=False,
        args=("a b", "it's"),
        job_environment={"A": 'say "x"'},
        email=("a@example.org",),
        email_on_terminated=True,
        workdir="/work",
        input_path="/in",
        output_path="/out",
        error_path="/err",
    )
    expected = {
        "batch_name": "name",
        "priority": "3",
        "accounting_group": "physics",
        "hold": "true",
        "allowed_execute_duration": "3600",
        "deferral_time": "1800000000",
        "request_cpus": "2",
        "request_memory": "2048",
        "request_gpus": "1",
        "getenv": "false",
        "arguments": "\"'a b' 'it''s'\"",
        "environment": '"\'A=say ""x""\'"',
        "notify_user": "a@example.org",
        "notification": "Complete",
        "initialdir": "/work",
        "input": "/in",
        "output": "/out",
        "error": "/err",
    }
    assert {key: said[key] for key in expected} == expected


def test_the_cluster_file_gives_defaults_and_native_wins():
    keys = {"default_universe": "container", "additional_attributes": {"+Site": 1, "+Both": 1}}
    said = lines(scheduler=HTCondor(Cluster("pool", {"job": keys})), native={"+Both": 2})
    assert (said["container_image"], said["+Site"], said["+Both"]) == ("ubuntu:latest", "1", "2")


def test_native_adds_to_resources_and_to_the_environment():
    keys = {
        "resources": Resources(1, 4, 8192, 1, "a100", ("HasDocker",)),
        "job_environment": {"A": "1"},
        "native": {"Requirements": "Disk > 1 || X", "environment": "B=x y; C=3"},
    }
    said = lines(**keys)
    assert said["Requirements"] == "(TARGET.HasDocker =?= true) && (Disk > 1 || X)"
    assert said["environment"] == "\"A=1 'B=x y' C=3\""
    assert sentence(made(**keys).request) == "4 cores, 8 GB of memory, 1 a100 GPU with HasDocker"


@pytest.mark.parametrize(
    ("native", "rule", "severity", "cure"),
    [
        ({"arguments": "$([TARGET.A])"}, "slot-macro", "warning", "$$([TARGET.A])"),
        ({"+Device": '"$(A)"'}, "slot-macro", "warning", "$$([TARGET.A])"),
        ({"environment": "A=$$(TARGET.A)"}, "slot-macro", "error", "$$([TARGET.A])"),
        ({"requirements": "A == 'Tesla S2050'"}, "single-quotes", "warning", '"Tesla S2050"'),
        ({"requirements": "A == “Tesla”"}, "pasted-punctuation", "error", 'A == "Tesla"'),
        ({"requirements": "A = 1"}, "bad-expression", "error", "=="),
        ({"request_memory": "2GiB"}, "bad-expression", "error", "2048M"),
        ({"+Project": "deep sea"}, "bad-expression", "error", '"deep sea"'),
        ({"request_cpu": 2}, "misspelt-command", "warning", "request_cpus"),
        ({"queue": 2}, "bad-submit-line", "error", "+Name"),
        ({"a\nqueue 9\nb": 2}, "bad-submit-line", "error", "+Name"),
        ({"resources": {"nodes": 1}}, "bad-submit-line", "error", "script.resources"),
        ({"executable": "/bin/x"}, "unsupported-key", "warning", "script.sh"),
        ({"MY.slipwaysession": '"x"'}, "unsupported-key", "warning", "Remove"),
    ],
)
def test_each_mistake_in_native_gets_its_cure(native, rule, severity, cure):
    (found,) = made(native=native).diagnostics
    assert (found.rule, found.severity) == (rule, severity)
    assert cure in found.fix


@pytest.mark.parametrize(
    ("keys", "rule"),
    [
        ({"qos": "high"}, "unsupported-key"),
        ({"reservation_id": "r"}, "unsupported-key"),
        ({"resources": Resources(nodes=2)}, "unsupported-key"),
        ({"email_on_started": True, "email_on_terminated": True}, "unsupported-key"),
        (
            {"email_on_started": True, "inventory": Inventory(0, settings={"version": "23.9.6"})},
            "unsupported-key",
        ),
        ({"queue_name": "gpu"}, "queue-is-a-schedd"),
        ({"job_array_request": "1\nqueue 9"}, "bad-value"),
        ({"job_environment": {"A": "x\ny"}}, "bad-submit-line"),
        ({"resources": Resources(cores=2), "native": {"request_cpus": 4}}, "resources-conflict"),
    ],
)
def test_what_htcondor_cannot_express_is_named(keys, rule):
    assert [each.rule for each in made(**keys).diagnostics] == [rule]


@pytest.mark.parametrize(
    "native",
    [
        {"requirements": 'regexp("a\\.b", Machine) &&\n  TARGET.Name != "it\'s"\n'},
        {"base": "x", "arguments": "$(base) $(Cluster) $(other:default) $$(GPU_DEVICE:0)"},
        {"request_memory": "4.5 GB", "RequestCpus": 2, "request_disk": "2 * 1024", "rank": None},
    ],
)
def test_valid_descriptions_draw_nothing(native):
    assert made(native=native).diagnostics == ()


def test_an_apps_macros_stay_beside_a_users_text():
    native = {"arguments": "$$(GPU_DEVICE) $ENV(HOME)/x"}
    said = lines(native=native, typed={"folder": "$ENV(HOME)/x"})
    assert said["arguments"] == "$$(GPU_DEVICE) $(DOLLAR)ENV(HOME)/x"


def test_a_users_text_that_the_template_changed_adds_no_macro_either():
    origins = {"job_name": Origin("submit.yml.erb", 2, ("name",))}
    said = lines(job_name="$ENV(HOME)", typed={"name": "$env(home)"}, origins=origins)
    assert said["batch_name"] == "$(DOLLAR)ENV(HOME)"


@given(TEXTS)
def test_no_text_adds_a_line_or_crashes_a_check(text):
    def keys_with(value):
        native = dict.fromkeys(("requirements", "environment", "+A", "request_memory"), f"x{value}")
        stdin = made(job_name=f"x{value}", args=(value,), native=native).command.stdin
        return [line.partition(" = ")[0] for line in stdin.replace("\\\n", "").split("\n")]

    assert keys_with(text) == keys_with("")


@given(TEXTS)
def test_literal_text_reads_no_slot(text):
    assert slot_macros(literal(text)) == []


@pytest.mark.parametrize("piece", ["$", "$$([", "$([", "$$(a:", "'", '"\\', "(", "my . "])
def test_long_input_gives_a_command(piece):
    native = dict.fromkeys(("requirements", "arguments"), piece * (60_000 // len(piece)))
    assert made(native=native).command.stdin.endswith("queue 1\n")
