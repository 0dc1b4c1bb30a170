"""The worker's jobs on the user's files, before there is a session on them."""

from dataclasses import replace

from rlgui.jobs import Job, Progress
from rlgui.session import commands, events
from rlgui.sources.catalogue import CATALOGUE
from rlgui.sources.fetching import fetch_set
from rlgui.sources.origin import Origin
from rlgui.sources.preview import preview
from rlgui.sources.recognising import recognise, walks_origin
from rlgui.sources.tracklet import Benchmark
from rlgui.sources.video import cut_video, scene_of


def run_errand(command: commands.Errand, emit: events.Emit) -> Job[None]:
    match command:
        case commands.Recognise(paths, walks):
            yield Progress("Looking at the files")
            emit(events.Recognised((walks_origin if walks else recognise)(list(paths))))
        case commands.CheckOrigin(origin):
            emit(events.OriginChecked((yield from preview(origin))))
        case commands.CutVideo(video, tracks, out):
            count, warnings = yield from cut_video(video, tracks, out)
            if warnings:
                emit(events.Notice("\n".join(warnings), "warning"))
            emit(events.Notice(f"Cut {count:,} tracklets into {out}", "done"))
            emit(events.VideoCut(out))
        case commands.FetchSet(name, copy):
            public = CATALOGUE[name]
            yield from fetch_set(public, public.folder, copy)
            source = recognise([*public.folder.glob("*.csv")] or [public.folder])
            if isinstance(source, Origin) and source.walks:
                source = replace(source, location=public.title)
            assert isinstance(source, Origin | Benchmark)
            emit(events.SetFetched(source))
        case commands.ShowScene(crop):
            image, (frame, left, top, width, height), name = scene_of(crop)
            box = left - 1, top - 1, width, height
            emit(events.SceneShown(crop, image, box, f"{name}, frame {frame:,}"))
