"""What a session's job has used on its first node. Its user can forge it: it is no bill."""

from datetime import datetime, timedelta

from django.db import models
from django.utils import timezone

from portal.sessions.models import Session, State

# A sampler may rest for five minutes, and its file may wait as long to be read.
_STALE_AFTER = timedelta(minutes=12)
_NEARLY_FULL = 0.9
_WORTH_SHOWING_SECONDS = 600


class Usage(models.Model):
    """Of one run of the job: a requeue starts afresh. Null stands for unknown."""

    session = models.OneToOneField(Session, models.CASCADE, primary_key=True, related_name="usage")
    run_started_at = models.DateTimeField(null=True)  # the session's `started_at` in that run

    # Copied from the Plan's request, for all nodes together.
    requested_cores = models.FloatField(null=True)
    requested_memory_bytes = models.FloatField(null=True)
    requested_gpus = models.FloatField(null=True)

    read_at = models.DateTimeField(null=True)  # a worker last tried
    watched_until = models.DateTimeField(null=True)  # someone is looking at it
    is_final = models.BooleanField(default=False)  # it is not read again

    # The latest sample.
    sampled_at = models.DateTimeField(null=True)
    cpu_cores = models.FloatField(null=True)
    memory_bytes = models.BigIntegerField(null=True)
    gpu_percent = models.FloatField(null=True)  # the mean of its GPUs

    # The run up to that sample.
    seconds = models.FloatField(null=True)
    core_seconds = models.FloatField(null=True)
    gpu_seconds = models.FloatField(null=True)  # two GPUs at 50% for a second make one
    gpus = models.PositiveIntegerField(default=0)  # those that were measured
    peak_cores = models.FloatField(null=True)
    peak_memory_bytes = models.BigIntegerField(null=True)
    memory_limit_bytes = models.BigIntegerField(null=True)  # its cgroup's
    memory_kills = models.PositiveIntegerField(default=0)  # processes killed for lack of memory
    worked_at = models.DateTimeField(null=True)  # its last real CPU or GPU work, or else its start
    points = models.JSONField(default=list)  # at most 96 of [seconds, cores, bytes, GPU percent]
    # When it last had a connection that was not the proxy's, or one whose kind was not known.
    direct_at = models.DateTimeField(null=True)
    sees_connections = models.BooleanField(default=False)

    # See `portal.usage.idle`.
    idle_warned_at = models.DateTimeField(null=True)
    idle_ends_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Usage of session {self.session_id}"

    @classmethod
    def of(cls, session: Session) -> "Usage | None":
        """That of its present run. `select_related("usage")` spares a query."""
        usage: Usage | None = getattr(session, "usage", None)
        return usage if usage and usage.run_started_at == session.started_at else None

    @property
    def is_current(self) -> bool:
        """Whether the latest sample tells what the job does now."""
        is_recent = bool(self.sampled_at and timezone.now() - self.sampled_at < _STALE_AFTER)
        return is_recent and self.session.is_live

    @property
    def nodes(self) -> int:
        """`local` lists its one machine under two names."""
        return max(1, len(set(self.session.hosts) - {"localhost"}))

    @property
    def memory_allowed(self) -> float | None:
        """In bytes, on the node that is measured."""
        asked = self.requested_memory_bytes
        return self.memory_limit_bytes or (asked / self.nodes if asked else None)

    @property
    def memory_is_nearly_full(self) -> bool:
        return self.is_current and self._is_near_limit(self.memory_bytes)

    @property
    def ran_out_of_memory(self) -> bool:
        return self.session.ending == "memory" or self.memory_kills > 0

    @property
    def may_have_run_out_of_memory(self) -> bool:
        """Not every scheduler says why it killed a job."""
        failed = self.session.state == State.FAILED and self.session.ending != "node"
        return self.ran_out_of_memory or (failed and self._is_near_limit(self.peak_memory_bytes))

    @property
    def idle_since(self) -> datetime | None:
        """Its last work, input or direct connection. None unless all three can be seen."""
        session = self.session
        is_measured = self.is_current and self.run_started_at == session.started_at
        sees_input = session.is_batch_job or (session.port and self.sees_connections)
        if not (is_measured and sees_input and self.nodes == 1):
            return None
        if not (self.worked_at and session.ready_at):
            return None
        uses = (self.worked_at, session.ready_at, session.input_at, self.direct_at)
        return max(filter(None, uses))

    @property
    def idle_seconds(self) -> float | None:
        """Up to the latest sample."""
        if not (self.sampled_at and (since := self.idle_since)):
            return None
        return max(0, round((self.sampled_at - since).total_seconds()))

    @property
    def idle_gpu_hours(self) -> float | None:
        seconds = self.idle_seconds
        return None if seconds is None else seconds * (self.gpus or self.requested_gpus or 0) / 3600

    @property
    def is_idle(self) -> bool:
        return (self.idle_seconds or 0) >= _WORTH_SHOWING_SECONDS or self.is_warned_of_idling

    @property
    def is_warned_of_idling(self) -> bool:
        """Any use after the warning takes it back."""
        since = self.idle_since
        return bool(since and self.idle_warned_at and since < self.idle_warned_at)

    def _is_near_limit(self, size: int | None) -> bool:
        return bool(size and self.memory_allowed and size >= _NEARLY_FULL * self.memory_allowed)


class LedgerEntry(models.Model):
    """An ended session's figures, for reports. It stays when the session or its app is deleted."""

    id = models.UUIDField(primary_key=True, editable=False)  # the session's
    launched_at = models.DateTimeField(db_index=True)
    app = models.ForeignKey("apps_catalog.App", models.SET_NULL, null=True, related_name="+")
    app_name = models.CharField(max_length=120)
    user_name = models.CharField(max_length=150)
    groups = models.JSONField(default=list)  # its user's, when it was entered
    cluster = models.CharField(max_length=255)
    account = models.CharField(max_length=255, blank=True)
    has_failed = models.BooleanField()
    wait_seconds = models.FloatField(null=True)
    core_seconds_asked = models.FloatField()
    gpu_seconds_asked = models.FloatField()
    core_seconds_used = models.FloatField(null=True)
    gpu_seconds_used = models.FloatField(null=True)

    def __str__(self) -> str:
        return f"Figures of session {self.id}"
