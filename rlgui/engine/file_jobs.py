"""The worker's jobs on the user's files, before there is a session on them."""

from dataclasses import replace

from rlgui.inputs.cameras.video import cut_video, scene_of
from rlgui.inputs.datasets.fetching import fetch_set
from rlgui.inputs.recognising import recognise, walks_origin
from rlgui.inputs.samples.preview import preview
from rlgui.jobs import Job, Progress
from rlgui.protocol import events, requests
from rlgui.protocol.datasets import CATALOGUE
from rlgui.protocol.reid.cameras import Benchmark
from rlgui.protocol.sources import SourceSpec


def run_file_job(command: requests.FileJob, emit: events.Emit) -> Job[None]:
    match command:
        case requests.Recognise(paths, walks):
            yield Progress("Looking at the files")
            emit(events.Recognised((walks_origin if walks else recognise)(list(paths))))
        case requests.CheckSource(origin):
            emit(events.SourceChecked((yield from preview(origin))))
        case requests.CutVideo(video, tracks, out):
            count, warnings = yield from cut_video(video, tracks, out)
            if warnings:
                emit(events.Notice("\n".join(warnings), "warning"))
            emit(events.Notice(f"Cut {count:,} tracklets into {out}", "done"))
            emit(events.VideoCut(out))
        case requests.FetchSet(name, copy):
            public = CATALOGUE[name]
            yield from fetch_set(public, public.folder, copy)
            source = recognise([*public.folder.glob("*.csv")] or [public.folder])
            if isinstance(source, SourceSpec) and source.walks:
                source = replace(source, location=public.title)
            assert isinstance(source, SourceSpec | Benchmark)
            emit(events.SetFetched(source))
        case requests.ShowScene(crop):
            image, (frame, left, top, width, height), name = scene_of(crop)
            box = left - 1, top - 1, width, height
            emit(events.SceneShown(crop, image, box, f"{name}, frame {frame:,}"))
