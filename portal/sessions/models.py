"""Only `portal.sessions.states` changes the state of a session."""

from datetime import timedelta
from functools import cached_property

from django.conf import settings
from django.db import models
from django.db.models import OuterRef, Q
from django.urls import reverse
from django.utils import timezone

from apps_catalog.access.people import Account
from apps_catalog.models import App
from portal.accounts.unix import AccountRefused
from portal.core.site import current_site
from slipway.model.diagnostics import Refused
from slipway.plan import Plan
from slipway.schedulers.base import Scheduler
from slipway.schedulers.registry import scheduler_for
from slipway.schedulers.session_rules import more_time

WARNING_SECONDS = 600
_TIME_TO_END = timedelta(seconds=30)  # what Slurm gives a cancelled job by default
_LIMIT_SECONDS = 60  # a job that ends this near its time limit has reached it
_WORKER_IS_LATE_SECONDS = 10
_USUAL_START = timedelta(seconds=20)


class State(models.TextChoices):
    SUBMITTING = "submitting"
    QUEUED = "queued"
    HELD = "held"
    STARTING = "starting"
    RUNNING = "running"
    COMPLETED = "completed"
    FAILED = "failed"
    CANCELLED = "cancelled"
    UNKNOWN = "unknown"


class SwitchStep(models.TextChoices):
    """How far a session has come in taking the place of another, whose job waits."""

    SUBMITTED = "submitted"  # its own job is held, and the other is untouched
    CANCELLING = "cancelling"  # the other may or may not be cancelled
    RELEASING = "releasing"  # the other is gone


ENDED = (State.COMPLETED, State.FAILED, State.CANCELLED)
LIVE = tuple(state for state in State if state not in ENDED)
# A session that has ended stays open while a job of its own may still have to be cancelled.
OPEN = Q(state__in=LIVE) | Q(stop_wanted=True)


class SessionQuerySet(models.QuerySet["Session"]):
    def of(self, user: Account) -> "SessionQuerySet":
        """The sessions that this user sees as their own."""
        return self.filter(user=user, removed=False, is_smoke=False)

    def left_by(self, user: Account) -> "SessionQuerySet":
        """Those that this user has removed, and whose folders still hold their work."""
        return self.filter(user=user, left_files=True, is_smoke=False)

    def live(self) -> "SessionQuerySet":
        return self.filter(state__in=LIVE)

    def switching(self) -> "SessionQuerySet":
        return self.live().filter(stop_wanted=False).exclude(switch_step="")

    def following(self, earlier: "Session | OuterRef") -> "SessionQuerySet":
        return self.live().filter(follows=earlier, stop_wanted=False)

    def without_plans(self) -> "SessionQuerySet":
        return self.defer("stored_plan", "values", "staged")


class Session(models.Model):
    id = models.UUIDField(primary_key=True, editable=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="launches")
    version = models.ForeignKey("apps_catalog.AppVersion", models.PROTECT, related_name="sessions")
    sub_app = models.CharField(max_length=255, blank=True)
    values = models.JSONField(default=dict)  # without passwords
    stored_plan = models.BinaryField()  # without passwords or files
    is_smoke = models.BooleanField(default=False)  # a test of its app, which counts as no use
    has_passwords = models.BooleanField(default=False)  # see `portal.sessions.payload`
    staged = models.JSONField(default=dict)  # the fingerprint of each staged file

    # Copied from the Plan, so that a list of sessions loads none.
    title = models.TextField()
    cluster = models.CharField(max_length=255)
    folder = models.TextField()
    template = models.CharField(max_length=50, blank=True)  # "basic" or "vnc"
    choices = models.JSONField(default=list)  # [label, value] of the fields marked `display`
    asked = models.TextField(blank=True)  # the resources that it asks for, as a sentence
    has_notes = models.BooleanField(default=False)  # the app has info.md.erb or the like

    state = models.CharField(max_length=10, choices=State, default=State.SUBMITTING)
    reason = models.TextField(blank=True)  # why it waits, or why it ended
    notice = models.TextField(blank=True)  # what happened to its job, such as a requeue
    job_id = models.CharField(max_length=255, blank=True)
    job_run = models.CharField(max_length=255, blank=True)  # tells its job's runs apart
    hosts = models.JSONField(default=list)  # as the scheduler names them
    resources = models.TextField(blank=True)  # those that it was given, as a sentence
    given = models.JSONField(default=dict)  # parts of a Request, where the scheduler says
    connection = models.JSONField(default=dict)  # host and ports when it became ready; no password
    address = models.CharField(max_length=100, blank=True)  # where it last answered
    port = models.PositiveIntegerField(null=True)
    is_batch_job = models.BooleanField(default=False)  # it is ready, with nothing to connect to
    connect_problem = models.TextField(blank=True)  # the proxy's last refusal, with its cure
    ending = models.CharField(max_length=10, blank=True)  # the scheduler's, such as "memory"
    end_of_log = models.TextField(blank=True)
    stop_wanted = models.BooleanField(default=False)  # its job is to be cancelled, once it is known
    stop_reason = models.TextField(blank=True)  # if it was neither its user's wish nor an admin's
    cancelled_by = models.CharField(max_length=150, blank=True)  # an admin's name
    removed = models.BooleanField(default=False)
    left_files = models.BooleanField(default=False)  # it was removed, but its folder stays

    # See `portal.sessions.worker.switch`. The step is blank again once that is done or given up.
    replaces = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    switch_step = models.CharField(max_length=10, choices=SwitchStep, blank=True)
    switch_note = models.TextField(blank=True)  # what holds the switch up, or why it was given up
    switch_tried_at = models.DateTimeField(null=True)

    # See `portal.sessions.worker.more_time`.
    hour_wanted = models.BooleanField(default=False)
    added_hours = models.PositiveIntegerField(default=0)
    time_note = models.TextField(blank=True)  # why the last hour was not added
    follows = models.ForeignKey("self", models.SET_NULL, null=True, related_name="follow_ons")

    # Written by the proxy.
    input_at = models.DateTimeField(null=True)  # a person's last
    proxied = models.PositiveIntegerField(default=0)  # the connections that it holds
    proxied_at = models.DateTimeField(null=True)

    created_at = models.DateTimeField(default=timezone.now)
    claimed_at = models.DateTimeField(null=True)  # a worker took it
    attempted_at = models.DateTimeField(null=True)  # that worker went on to call the scheduler
    asked_at = models.DateTimeField(null=True)  # the scheduler was last asked as its owner
    stop_tried_at = models.DateTimeField(null=True)
    expected_start = models.DateTimeField(null=True)  # the scheduler's estimate, while it is queued
    started_at = models.DateTimeField(null=True)
    ready_at = models.DateTimeField(null=True)
    expires_at = models.DateTimeField(null=True)  # when its time runs out
    ended_at = models.DateTimeField(null=True)

    objects = SessionQuerySet.as_manager()

    class Meta:
        ordering = ["-created_at"]
        indexes = [
            models.Index(fields=["user", "-created_at"], name="sessions_of_user"),
            models.Index(fields=["user", "state"], name="sessions_of_user_by_state"),
            models.Index(fields=["-created_at"], name="newest_sessions"),
            models.Index(fields=["state", "cluster"], name="sessions_by_state"),
            models.Index(fields=["stop_wanted"], name="sessions_to_stop"),
            models.Index(fields=["ended_at"], name="sessions_by_end"),
        ]

    def __str__(self) -> str:
        return f"{self.title} ({self.id})"

    def get_absolute_url(self) -> str:
        return reverse("sessions:detail", args=[self.id])

    @cached_property
    def plan(self) -> Plan:
        """As it is stored: with its passwords masked, and without its files."""
        return Plan.loads(bytes(self.stored_plan))

    @property
    def is_live(self) -> bool:
        return self.state in LIVE

    @property
    def is_running(self) -> bool:
        return self.state == State.RUNNING

    @property
    def is_switching(self) -> bool:
        return bool(self.switch_step) and self.is_live and not self.stop_wanted

    @property
    def is_waiting(self) -> bool:
        """Its job is in the queue, and is meant to stay there."""
        return self.state == State.QUEUED and not (self.stop_wanted or self.switch_step)

    @property
    def is_start_ahead(self) -> bool:
        return self.expected_start is not None and self.expected_start > timezone.now()

    @property
    def can_connect(self) -> bool:
        """A scheduler that gives no answer does not stop a job that was running."""
        was_ready = self.state == State.UNKNOWN and self.ready_at is not None
        return (self.is_running or was_ready) and not self.is_batch_job

    @property
    def is_slow_to_start(self) -> bool:
        is_late = self.started_at and timezone.now() - self.started_at > _USUAL_START
        return self.state == State.STARTING and bool(is_late)

    @property
    def may_add_an_hour(self) -> bool:
        scheduler = self._scheduler_while_it_counts_down()
        if not (scheduler and scheduler.can_extend):
            return False
        return self.added_hours < more_time(scheduler.cluster).most_hours

    @property
    def may_be_followed(self) -> bool:
        scheduler = self._scheduler_while_it_counts_down()
        return bool(scheduler and scheduler.options_to_follow((), self.job_id))

    @property
    def unix_name(self) -> str | None:
        """The account that its job should run as. None once its user has no usable one."""
        try:
            return self.user.unix_user.name
        except AccountRefused:
            return None

    @property
    def is_orphaned(self) -> bool:
        """Nobody is left whose rights could follow or cancel its job."""
        return self.is_live and bool(self.job_id) and self.unix_name is None

    @property
    def lacks_a_worker(self) -> bool:
        is_late = (timezone.now() - self.created_at).total_seconds() > _WORKER_IS_LATE_SECONDS
        return self.state == State.SUBMITTING and not self.claimed_at and is_late

    @property
    def was_refused(self) -> bool:
        """It failed before it had a job."""
        return self.state == State.FAILED and not self.job_id

    @property
    def seconds_left(self) -> int | None:
        if not (self.is_live and self.expires_at):
            return None
        return max(0, int((self.expires_at - timezone.now()).total_seconds()))

    @property
    def is_nearly_over(self) -> bool:
        return self.seconds_left is not None and self.seconds_left <= WARNING_SECONDS

    @property
    def has_just_ended(self) -> bool:
        """A scheduler agrees to a cancel before the job has ended, so it may still be writing."""
        return self.ended_at is not None and timezone.now() - self.ended_at < _TIME_TO_END

    @property
    def log_explains_end(self) -> bool:
        """After a cancel, a time limit or a desktop's logout, a log ends with mere complaints."""
        if self.state != State.COMPLETED:
            return self.state == State.FAILED
        if not self.ready_at:
            return True
        left = self.expires_at - self.ended_at if self.expires_at and self.ended_at else None
        return self.template != "vnc" and (left is None or left.total_seconds() > _LIMIT_SECONDS)

    def path(self, name: str) -> str:
        return f"{self.folder}/{name}"

    def _scheduler_while_it_counts_down(self) -> Scheduler | None:
        cluster = current_site().clusters.get(self.cluster)
        if not (cluster and self.is_running and self.expires_at) or self.stop_wanted:
            return None
        try:
            return scheduler_for(cluster)
        except Refused:  # its file now names an adapter that we lack
            return None


class WaitingPlan(models.Model):
    """The whole Plan, with passwords and uploads, until a worker takes it. It is encrypted."""

    session = models.OneToOneField(Session, models.CASCADE, primary_key=True, related_name="+")
    sealed = models.BinaryField()

    def __str__(self) -> str:
        return f"Plan of session {self.session_id}"


class SessionEvent(models.Model):
    session = models.ForeignKey(Session, models.CASCADE, related_name="events")
    at = models.DateTimeField(default=timezone.now)
    state = models.CharField(max_length=10, choices=State)
    text = models.TextField(blank=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.state}: {self.text}"


class ReportQuerySet(models.QuerySet["Report"]):
    def for_owner(self, user: Account) -> "ReportQuerySet":
        return self.filter(version__app__in=App.objects.editable_by(user))


class Report(models.Model):
    """A failed session, as its user sent it to the app's owners. It outlives the session."""

    id = models.UUIDField(primary_key=True, editable=False)  # the session's
    sender = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    version = models.ForeignKey("apps_catalog.AppVersion", models.CASCADE, related_name="reports")
    sent_at = models.DateTimeField(auto_now=True)
    message = models.TextField(blank=True)
    reason = models.TextField()
    log = models.TextField(blank=True)
    stored_plan = models.BinaryField()  # masked

    objects = ReportQuerySet.as_manager()

    class Meta:
        ordering = ["-sent_at"]

    def __str__(self) -> str:
        return f"Report of session {self.id}"

    @cached_property
    def plan(self) -> Plan:
        return Plan.loads(bytes(self.stored_plan))


class Pause(models.Model):
    """A cluster that takes no launches for now. Its sessions go on."""

    cluster = models.CharField(max_length=255, primary_key=True)
    message = models.TextField()

    def __str__(self) -> str:
        return f"{self.cluster}: {self.message}"


class Turn(models.Model):
    """When a periodic job was last begun, by any worker."""

    TICK = "tick"  # a recent one shows that both beat and a worker are running

    name = models.CharField(max_length=300, primary_key=True)
    taken_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name

    @classmethod
    def take(cls, name: str, seconds: float) -> bool:
        """True for one caller in every `seconds`, however many workers ask."""
        now = timezone.now()
        turn, created = cls.objects.get_or_create(name=name, defaults={"taken_at": now})
        # A tenth early, or a tick that comes a moment too soon would double the wait.
        if created or abs(now - turn.taken_at) < timedelta(seconds=seconds * 0.9):
            return created
        return bool(cls.objects.filter(name=name, taken_at=turn.taken_at).update(taken_at=now))
