"""Handles work on the user's files. Each job has a thread of its own, since its steps are long."""

from dataclasses import replace
from functools import partial

from rlgui.engine.engine import Call
from rlgui.errors import NotFound
from rlgui.inputs.datasets.fetching import fetch_model, fetch_set
from rlgui.inputs.dropped_files import recognise, walks_origin
from rlgui.inputs.samples.preview import preview
from rlgui.jobs import Job, Progress, Waiting, aside, in_thread
from rlgui.names import first_lines
from rlgui.protocol.datasets import CATALOGUE
from rlgui.protocol.message import Done
from rlgui.protocol.models import MODELS
from rlgui.protocol.requests.files import (
    CheckSource,
    FetchModel,
    FetchSet,
    Recognise,
    Recognised,
    TrainModel,
)
from rlgui.protocol.sources import Preview, SourceSpec
from rlgui.store.sessions import get_verification


def recognise_files(call: Call, request: Recognise) -> Job[Recognised]:
    look = partial(walks_origin if request.walks else recognise, list(request.paths))
    return in_thread(look, lambda: Waiting("Looking at the files"))


def check_source(call: Call, request: CheckSource) -> Job[Preview]:
    call.cancel_earlier(lambda earlier: isinstance(earlier, CheckSource))
    enrolled: tuple[str, ...] = ()
    if people_of := request.origin.people_of:
        enrolled = get_verification(call.workspace, people_of, deleted_too=True).gallery.features
    return aside(preview(request.origin, enrolled))


def fetch_public_set(call: Call, request: FetchSet) -> Job[Recognised]:
    public = CATALOGUE[request.name]

    def job() -> Job[Recognised]:
        yield from fetch_set(public, public.folder, request.copy_from)
        source = recognise([*public.folder.glob("*.csv")] or [public.folder])
        if isinstance(source, SourceSpec) and source.walks:
            return replace(source, location=public.title)
        return source

    return aside(job())


def fetch_published_model(call: Call, request: FetchModel) -> Job[Done]:
    if request.name not in MODELS:
        raise NotFound(f"There is no model called '{request.name}'.")
    yield from aside(fetch_model(MODELS[request.name]))
    return Done(f"{request.name} is checked and saved. It is now the default detector on a CPU.")


def train(call: Call, request: TrainModel) -> Job[Done]:
    yield Progress("Starting")
    from rlgui.engine.cameras.training import train_model

    device = call.sessions.device
    training = train_model(
        request.tracklets, request.out, request.encoder, request.settings, device
    )
    made, warnings = yield from aside(training)
    done = f"Trained on {made.people:,} people: {request.out}"
    return Done(done, (first_lines(warnings),) if warnings else ())
