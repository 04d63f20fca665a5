"""A real Slurm with limits and a seeded load, to hold what Slipway says against what happens.

    with busy_slurm() as busy:
        for round_ in busy.rounds(12):
            user, words = round_.request()
            inventory = busy.inventory_of(user)
            submission = busy.submission(user, words, inventory)
            trial = round_.submit(user, submission.command)

A trial's `outcome` is final once its round is over. Hours pass in seconds: to move the clock on,
the jobs that would have ended are cancelled, and the others' time limits are shortened.
"""

import math
import random
import re
import time
from contextlib import contextmanager
from dataclasses import dataclass, replace

from slipway.model.command import Command, Result
from slipway.model.job import Job, Word
from slipway.model.session_files import JOB_SCRIPT
from slipway.schedulers.registry import scheduler_for
from tests.services.slurm import running_slurm
from tests.services.waiting import wait_for

_NODES = {
    **dict.fromkeys(("c1", "c2", "c3"), "CPUs=16 RealMemory=32000 Features=cpu"),
    "g1": "CPUs=16 RealMemory=64000 Features=gpu Gres=gpu:a100:2",
    "g2": "CPUs=16 RealMemory=64000 Features=gpu Gres=gpu:v100:4",
}
_PARTITIONS = {
    "batch": "Nodes=c[1-3] Default=YES MaxTime=48:00:00",
    "gpu": "Nodes=g[1-2] MaxTime=24:00:00 DenyQos=long",
    "debug": "Nodes=c1,g2 MaxTime=02:00:00 QOS=debug PriorityTier=2",
    "owners": "Nodes=c3 MaxTime=48:00:00 AllowAccounts=physics AllowQos=normal,long",
}
_SETTINGS = {
    "SchedulerParameters": "batch_sched_delay=0,sched_min_interval=0,bf_interval=1,bf_window=7200",
    "AccountingStorageTRES": "gres/gpu,gres/gpu:a100,gres/gpu:v100",
    "MinJobAge": "300",
}
_PARTITION_QOS = {"debug": {"MaxTRESPerJob": "cpu=8", "MaxJobsPerUser": 1}}
_QOS = {
    "short": {"MaxWall": "7:00:00", "MaxTRESPerUser": "gres/gpu=3"},
    "long": {"MaxTRESPerJob": "cpu=12", "GrpTRES": "cpu=20", "Flags": "DenyOnLimit"},
    "urgent": {"MaxTRESPerJob": "cpu=16", "MaxWall": "4:00:00", "Flags": "OverPartQOS"},
}
# Accounts that every Debian has stand in for researchers.
USERS = {"daemon": ("optics", "bio"), "bin": ("physics",), "sys": ("bio",), "games": ("optics",)}
_OTHERS = "nobody"  # has no limits, and makes the cluster busy
_FOR_A_LIMIT = re.compile(r"QOS|Assoc|Licenses|Reservation|Partition|BadConstraints|JobHeld")


@dataclass
class Trial:
    user: str
    command: Command
    outcome: str  # "now", "waits" or "never"
    said: str  # Slurm's reason, or its refusal
    job_id: str | None = None
    slurms_start: float | None = None  # by `squeue --start`
    started_at: float | None = None  # of one that waited and was kept, by the clock that moves on


class BusySlurm:
    def __init__(self, slurm):
        self.slurm, self.scheduler = slurm, scheduler_for(slurm.cluster)
        self._script = slurm.folder / JOB_SCRIPT
        self._script.write_text("#!/bin/sh\nexec sleep 3600\n")
        self._script.chmod(0o755)
        for name, limits in _QOS.items():
            slurm.add_qos(name, **limits)
        levels = {"QOS": "normal,short,long,urgent", "DefaultQOS": "normal"}
        slurm.add_account("physics", GrpTRES="cpu=32,gres/gpu=4", **levels)
        slurm.add_account("optics", parent="physics", MaxWall="12:00:00")
        slurm.add_account("bio", QOS="normal,short", DefaultQOS="short", MaxJobs=2)
        for user, accounts in USERS.items():
            for account in accounts:
                own = {"GrpTRES": "mem=40000"} if user == "games" else {}
                slurm.add_user(user, account, **own)
        slurm.add_user(_OTHERS, "others")

    def rounds(self, count, seed=0):
        """Each starts with a new load. The cluster is empty again after each."""
        for number in range(count):
            round_ = Round(self, random.Random(f"{seed}/{number}"), number)
            yield round_
            round_.finish()

    def inventory_of(self, user, poller=None):
        """As the portal stores it for that user, read just now. By default root polls."""
        inventory, run = self.scheduler.inventory(self._run_as(poller)), self._run_as(user)
        standing = self.scheduler.standing(run, user, inventory)
        return replace(inventory, accounts=self.scheduler.accounts(run, user), standing=standing)

    def submission(self, user, words, inventory=None):
        job = Job("busy", "/", str(self._script), user, native=tuple(map(Word, words.split())))
        job = replace(job, output_path="/dev/null", copy_environment=True)
        return self.scheduler.submission(job, inventory)

    def submit(self, user, command):
        """Returns at once. The job only sleeps, whatever script the command names."""
        options = command.argv[: command.argv.index("--parsable") + 1]
        argv = (*options, "-D", "/", "-o", "/dev/null", "--export=ALL", str(self._script))
        done = self.slurm.run(*argv, user=user, check=False)
        if done.returncode:
            return Trial(user, command, "never", done.stderr.strip())
        return Trial(user, command, "waits", "", done.stdout.strip())

    def attempt(self, user, command):
        """ "now" means that it started within one cycle of the backfill scheduler."""
        trial = self.submit(user, command)
        if trial.job_id:
            state, trial.said, start = self.settled(trial.job_id)[trial.job_id]
            trial.outcome = "now" if state == "RUNNING" else "waits"
            trial.slurms_start = float(start) if start.isdecimal() else None
        return trial

    def cancel(self, *job_ids):
        self.slurm.run("scancel", *job_ids)
        wait_for(lambda: self.jobs().keys().isdisjoint(job_ids), "the jobs to end")

    def jobs(self):
        """By id: the state, the reason and the expected start."""
        argv = ("env", "SLURM_TIME_FORMAT=%s", "squeue", "-a", "-h", "-o", "%i|%T|%r|%S")
        rows = (line.split("|") for line in self.slurm.run(*argv).stdout.splitlines())
        return {job_id: tuple(rest) for job_id, *rest in rows}

    def settled(self, only=None):
        """The jobs, once each of them, or this one, has started or been passed over."""
        jobs, cycles = {}, []

        def has_settled():
            jobs.clear()
            jobs.update(self.jobs())
            undecided = [
                job_id
                for job_id, (state, reason, _) in jobs.items()
                if only in (None, job_id) and state == "PENDING" and not _FOR_A_LIMIT.match(reason)
            ]
            if undecided and not cycles:
                cycles.append(self._backfill_cycles())
                # Backfill rests while nothing changes.
                self.slurm.run(
                    "scontrol", "update", f"job={undecided[0]}", "comment=-", check=False
                )
            elif undecided and self._backfill_cycles() > cycles[0]:
                jobs.update(self.jobs())
                return True
            elif undecided:
                time.sleep(0.2)  # a cycle comes each second, and each look costs two processes
            return not undecided

        wait_for(has_settled, "a scheduling cycle")
        return jobs

    def _backfill_cycles(self):
        backfill = self.slurm.run("sdiag").stdout.partition("Backfilling stats")[2]
        return int(re.search(r"Total cycles: *(\d+)", backfill)[1])

    def _run_as(self, user):
        def run(command):
            settings = [f"{name}={value}" for name, value in command.environment.items()]
            done = self.slurm.run("env", *settings, *command.argv, user=user, check=False)
            return Result(done.returncode, done.stdout, done.stderr)

        return run


class Round:
    """Every third has maintenance ahead, and every sixth a node that is reserved for a class."""

    def __init__(self, busy, chance, number):
        self.busy, self.chance = busy, chance
        self._trials, self._kept, self._reservations = [], [], []
        for words in self._load():
            busy.submit(_OTHERS, busy.submission(_OTHERS, words).command)
        for _ in range(4):
            user, words = self.request()
            busy.submit(user, busy.submission(user, words).command)
        busy.settled()
        if number % 3 == 1:
            start = f"now+{chance.choice([100, 200, 320])}minutes"
            self._reserve("service", StartTime=start, Flags="MAINT,IGNORE_JOBS")
        if number % 6 == 2:
            self._reserve("class", Nodes="c2", Accounts="bio", Duration=3000, Flags="IGNORE_JOBS")
        busy.settled()

    def request(self):
        """A user, and options for sbatch."""
        pick, roll = self.chance.choice, self.chance.random
        user, queue = (
            pick(list(USERS)),
            pick(["batch"] * 4 + ["gpu"] * 4 + ["debug"] * 2 + ["owners"]),
        )
        minutes = pick(
            [15, 15, 30, 30, 60, 60, 120, 180]
            if queue == "debug"
            else [30, 60, 60, 120, 240, 480, 960]
        )
        words = [f"-p {queue} -t {minutes}"]
        words.append(pick([*(f"-c {n}" for n in (1, 1, 2, 2, 4, 4, 8, 14)), "-n 10", "-N2 -c 2"]))
        if queue == "gpu":
            words.append(f"--gres=gpu:{pick(['1', '1', '2', 'a100:1', 'v100:1', 'v100:2', '4'])}")
        for share, word in (
            (0.3, f"--mem={pick([2, 4, 8, 24, 48])}G"),
            (0.3, f"--qos={pick(['normal', 'short', 'short', 'long', 'urgent'])}"),
            (0.3, f"-A {pick([*USERS[user] * 5, 'bio'])}"),
            (0.08, f"-L matlab:{pick([1, 1, 2, 4])}"),
            (0.04, "--exclusive"),
            (0.4 * ("class" in self._reservations and "bio" in USERS[user]), "--reservation=class"),
        ):
            if roll() < share:
                words.append(word)
        return user, " ".join(words)

    def submit(self, user, command, *, may_stay=True):
        """Some jobs stay, as load for later requests. The others are cancelled at once."""
        trial = self.busy.attempt(user, command)
        self._trials.append(trial)
        share = 0.6 if trial.outcome == "waits" and len(self._kept) < 8 else 0.15
        if self.chance.random() < share and may_stay and trial.job_id:
            self._kept += [trial] if trial.outcome == "waits" else []
        elif trial.job_id:
            self.busy.cancel(trial.job_id)
            if trial.outcome == "waits":
                self.busy.settled()  # since the others' places may have moved
        return trial

    def finish(self):
        """A job that waited counts as "never" if it does not start on the empty cluster either."""
        busy = self.busy
        if not self._reservations:
            self._let_time_pass()
        busy.slurm.cancel_all()
        if "service" in self._reservations:
            busy.slurm.remove_reservation("service")
        in_doubt = [x for x in self._trials if x.outcome == "waits" and not x.started_at]
        self._try_alone([x for x in in_doubt if "--reservation=class" in x.command.argv])
        if "class" in self._reservations:
            busy.slurm.remove_reservation("class")
        self._try_alone([x for x in in_doubt if "--reservation=class" not in x.command.argv])

    def _try_alone(self, trials):
        for trial in trials:
            again = self.busy.attempt(trial.user, trial.command)
            if again.outcome != "now":
                trial.outcome, trial.said = "never", again.said
            if again.job_id:
                self.busy.cancel(again.job_id)

    def _load(self):
        pick = self.chance.choice
        for _ in range(self.chance.randint(4, 7)):
            yield f"-c {pick([4, 6, 8, 12])} -t {self.chance.randint(30, 600)}"
        for _ in range(self.chance.randint(1, 2)):
            yield f"-p gpu -c 4 --gres=gpu:{pick([1, 2])} -t {self.chance.randint(30, 600)}"
        yield f"-L matlab:2 -p gpu -t {self.chance.randint(30, 600)}"

    def _reserve(self, name, **fields):
        self.busy.slurm.add_reservation(name, **fields)
        self._reservations.append(name)

    def _let_time_pass(self):
        """Each job runs for 50% to 100% of its time limit, which neither estimate can know."""
        busy, skipped, spare = self.busy, 0, {}
        while True:
            jobs = busy.settled()
            for trial in self._kept:
                if not trial.started_at and jobs[trial.job_id][0] == "RUNNING":
                    trial.started_at = time.time() + 60 * skipped
            rows = (line.split() for line in busy.slurm.jobs("%i %l", states="running"))
            limits = {job_id: _minutes(limit) for job_id, limit in rows}
            if not limits or all(trial.started_at for trial in self._kept):
                return
            for job_id, limit in limits.items():
                spare.setdefault(job_id, math.floor(limit * self.chance.uniform(0, 0.5)))
            step = min(limit - spare[job_id] for job_id, limit in limits.items())
            ended = [
                job_id for job_id, limit in limits.items() if limit - spare[job_id] <= step + 2
            ]
            for job_id in limits.keys() - ended:
                shorter = f"TimeLimit={limits[job_id] - step}"
                busy.slurm.run("scontrol", "update", f"job={job_id}", shorter)
            skipped += step
            busy.cancel(*ended)


def _minutes(limit):
    days, _, clock = limit.rpartition("-")
    *hours, minutes, _ = map(int, clock.split(":"))
    return int(days or 0) * 1440 + sum(hours) * 60 + minutes


@contextmanager
def busy_slurm():
    variation = {"nodes": _NODES, "partitions": _PARTITIONS, "settings": _SETTINGS}
    with running_slurm(**variation, qos=_PARTITION_QOS, licences={"matlab": 3}) as slurm:
        yield BusySlurm(slurm)


def verdicts_and_trials(busy, rounds, each, seed=0):
    """Slipway's verdict on each seeded request, beside what came of submitting it."""
    for round_ in busy.rounds(rounds, seed):
        for _ in range(each):
            user, words = round_.request()
            submission = busy.submission(user, words, busy.inventory_of(user))
            yield submission.verdict, round_.submit(user, submission.command)
