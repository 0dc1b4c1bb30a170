"""Handles targets and metrics."""

import shutil

from rlgui.engine.delivery import secret_for
from rlgui.engine.engine import Call
from rlgui.inputs.arguments import as_name
from rlgui.jobs import Job, Waiting, in_thread
from rlgui.protocol.requests.monitoring import (
    AddTarget,
    GetMetrics,
    ListTargets,
    RemoveTarget,
    TargetState,
)
from rlgui.store.desk import outbox


def add_target(call: Call, request: AddTarget) -> Job[str | None]:
    secret = yield from in_thread(lambda: secret_for(request.url), lambda: Waiting(""))
    outbox.add_target(call.workspace, as_name(request.name), request.url, secret)
    return secret


def remove_target(call: Call, request: RemoveTarget) -> None:
    outbox.remove_target(call.workspace, as_name(request.name))


def list_targets(call: Call, request: ListTargets) -> list[TargetState]:
    return call.engine.notifier.states()


def get_metrics(call: Call, request: GetMetrics) -> bytes:
    engine, free = call.engine, shutil.disk_usage(call.workspace.path).free
    prompts = sum(engine.waiting_by_session().values())
    return engine.metrics.text(prompts, engine.open_alerts(), free, engine.notifier.states())
