"""Jobs on the user's files, which need no workspace. Each ends with the events to send."""

from dataclasses import replace
from typing import TYPE_CHECKING

from rlgui.inputs.datasets.fetching import fetch_set
from rlgui.inputs.recognising import recognise, walks_origin
from rlgui.inputs.samples.preview import preview
from rlgui.jobs import Job, Progress
from rlgui.names import first_lines
from rlgui.protocol import events
from rlgui.protocol.datasets import CATALOGUE
from rlgui.protocol.reid.cameras import Benchmark
from rlgui.protocol.requests.consoles import CheckSource, FetchSet, FileJob, Recognise, TrainModel
from rlgui.protocol.sources import SourceSpec

if TYPE_CHECKING:
    import torch


def run_file_job(
    job: FileJob, device: "torch.device | None", enrolled: tuple[str, ...]
) -> Job[list[events.Event]]:
    """`enrolled` has the features of the people for whom a stream is to be checked."""
    match job:
        case Recognise(paths, walks):
            yield Progress("Looking at the files")
            return [events.Recognised((walks_origin if walks else recognise)(list(paths)))]
        case CheckSource(origin):
            return [events.SourceChecked((yield from preview(origin, enrolled)))]
        case FetchSet(name, copy):
            public = CATALOGUE[name]
            yield from fetch_set(public, public.folder, copy)
            source = recognise([*public.folder.glob("*.csv")] or [public.folder])
            if isinstance(source, SourceSpec) and source.walks:
                source = replace(source, location=public.title)
            assert isinstance(source, SourceSpec | Benchmark)
            return [events.SetFetched(source)]
    from rlgui.engine.cameras.training import train_model

    assert isinstance(job, TrainModel) and device
    made, warnings = yield from train_model(
        job.tracklets, job.out, job.encoder, job.settings, device
    )
    done = f"Trained on {made.people:,} people: {job.out}"
    return [*_told(warnings, done), events.ModelTrained(job.out)]


def _told(warnings: list[str], done: str) -> list[events.Notice]:
    notices = [events.Notice(first_lines(warnings), "warning")] if warnings else []
    return [*notices, events.Notice(done, "done")]
