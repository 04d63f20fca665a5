import pytest

from slipway.model.cluster import Cluster
from slipway.model.command import CommandError, NoAnswer, Result
from slipway.model.diagnostics import Origin, Refused
from slipway.model.job import Resources
from slipway.schedulers.matching.summary import sentence
from slipway.schedulers.registry import scheduler_for
from tests.services.jobs import job_with

SCRIPT = "/sessions/abc/job_script_content.sh"


def slurm(**keys):
    return scheduler_for(Cluster("c", {"job": {"adapter": "slurm", **keys}}))


def test_every_script_key_has_oods_spelling_and_order():
    job = job_with(
        "--exclusive",
        submit_as_hold=True,
        rerunnable=False,
        workdir="/w",
        email=("a@x", "b@x"),
        email_on_started=True,
        email_on_terminated=True,
        job_name="n",
        input_path="i",
        output_path="o",
        error_path="e",
        reservation_id="r",
        queue_name="q",
        priority=5,
        accounting_id="acc",
        wall_time=108_061,
        job_array_request="1-2",
        qos="hi",
        gpus_per_node=2,
        cores=3,
        job_environment={"A": "1,2"},
        copy_environment=True,
        args=("x",),
    )
    command = slurm().submission(job, None).command
    assert str(command) == (
        "sbatch -H --no-requeue -D /w --mail-user a@x,b@x --mail-type ALL -J n -i i -o o -e e "
        "--reservation r -p q --priority 5 -A acc -t 30:01:01 -a 1-2 --qos hi --gpus-per-node 2 "
        f"-n 3 --export ALL,A --exclusive --parsable {SCRIPT} x"
    )
    assert command.environment == {"A": "1,2"}


def test_the_cluster_file_chooses_the_program_the_settings_and_the_cluster():
    job = job_with(job_environment={"SLURM_CONF": "/the/apps"})
    command = (
        slurm(bin="/opt/bin", conf="/etc/s.conf", cluster="north").submission(job, None).command
    )
    assert (command.argv[0], *command.argv[-3:]) == ("/opt/bin/sbatch", "-M", "north", SCRIPT)
    assert command.environment == {"SLURM_CONF": "/etc/s.conf"}
    wrapped = slurm(bin="/opt/bin", bin_overrides={"sbatch": "/wrapper"})
    assert wrapped.submission(job, None).command.argv[0] == "/wrapper"


def test_resources_become_arguments_that_remember_their_field():
    origin = Origin("submit.yml", 4, ("gpus",))
    resources = Resources(2, 4, 1536, 1, "a100", ("ib", "c12"))
    job = job_with(resources=resources, wall_time=7200, origins={"resources.gpus": origin})
    submission = slurm().submission(job, None)
    assert "--nodes 2 --cpus-per-task 4 --mem 1536M --gres gpu:a100:1" in str(submission.command)
    assert [word.text for word in submission.words if word.origin == origin] == [
        "--gres",
        "gpu:a100:1",
    ]
    assert sentence(submission.request) == (
        "2 nodes, 8 cores, 3 GB of memory, 2 a100 GPUs with ib and c12 for 2 hours"
    )


@pytest.mark.parametrize(
    ("native", "said"),
    [
        ("-N1 -c4 --gres=gpu -t 120 --part batch", "1 node, 4 cores, 1 GPU for 2 hours on batch"),
        ("-n 8 --mem-per-cpu=512 -t 4-12", "8 cores, 4 GB of memory for 4 days 12 hours"),
        ("-N 2 --ntasks-per-node 3 -C a|b", "2 nodes, 6 cores with a|b"),
    ],
)
def test_native_is_read_into_one_sentence(native, said):
    assert sentence(slurm().submission(job_with(*native.split()), None).request) == said


@pytest.mark.parametrize("printed", ["42\n", "42;north\n", "Welcome\nSubmitted batch job 42\n"])
def test_the_job_id_is_found_among_what_a_wrapper_prints(printed):
    assert slurm().job_id(Result(0, printed)) == "42"


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        (Result(0, ""), NoAnswer),
        (Result(-9), NoAnswer),
        (Result(1, "", "Unable to contact slurm controller (receive failure)"), NoAnswer),
        (Result(1, "", "Unable to contact slurm controller (connect failure)"), CommandError),
    ],
)
def test_a_submission_is_in_doubt_unless_it_surely_failed(answer, kind):
    with pytest.raises(CommandError) as raised:
        slurm().job_id(answer)
    assert type(raised.value) is kind


def test_a_misspelt_adapter_is_named_with_the_near_one():
    with pytest.raises(Refused, match=r"adapter slrum.*to slurm\."):
        slurm(adapter="slrum")
