"""Counts what the engine does, for Prometheus. The counts begin anew with each start."""

from collections.abc import Iterable

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest

from rlgui.protocol.records import Decision
from rlgui.protocol.requests.monitoring import TargetState

_BUCKETS = 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5


class Metrics:
    def __init__(self) -> None:
        self._registry = ours = CollectorRegistry()
        by = "session", "decision"
        self._claims = Counter("rlgui_claims", "Claims that were sent.", by, registry=ours)
        self._seconds = Histogram(
            "rlgui_claim_seconds", "The time to decide a claim.", buckets=_BUCKETS, registry=ours
        )
        self.faults = Counter("rlgui_faults", "Faults of the engine's own.", registry=ours)
        self._prompts = Gauge("rlgui_open_prompts", "Prompts that wait.", registry=ours)
        self._alerts = Gauge("rlgui_open_alerts", "Alerts that are open.", registry=ours)
        self._disk = Gauge("rlgui_disk_free_bytes", "Room on the workspace's disk.", registry=ours)
        self._unsent = Gauge("rlgui_unsent_notices", "Up to 1,000.", ["target"], registry=ours)

    def note_claim(self, session: int, decision: Decision, seconds: float) -> None:
        self._claims.labels(session, decision.value).inc()
        self._seconds.observe(seconds)

    def text(self, prompts: int, alerts: int, free: int, targets: Iterable[TargetState]) -> bytes:
        for gauge, value in ((self._prompts, prompts), (self._alerts, alerts), (self._disk, free)):
            gauge.set(value)
        self._unsent.clear()
        for target in targets:
            self._unsent.labels(target.name).set(target.waiting)
        return generate_latest(self._registry)
