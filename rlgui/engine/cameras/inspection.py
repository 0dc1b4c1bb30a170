"""Gathers an episode's frames and candidates. It reads the log, and never a model."""

from collections.abc import Sequence

import numpy as np

from rlgui.arrays import Ints, Pixels
from rlgui.engine.cameras.session import CameraSession
from rlgui.errors import InputError, NotFound
from rlgui.inputs.cameras.frames import read_frame, resized, shrunk
from rlgui.inputs.video.scenes import SCENE_FILE
from rlgui.protocol.reid.cameras import Tracklet
from rlgui.protocol.reid.cards import (
    PICTURES_OF_A_SIDE,
    Candidate,
    EpisodeView,
    Film,
    MatchView,
    PromptSide,
)
from rlgui.protocol.reid.records import EpisodeRecord
from rlgui.protocol.reid.steps import FRAME_FIELDS, Steps
from rlgui.protocol.sessions import CameraRecord
from rlgui.store.reid.log import ReidLog
from rlgui.store.reid.site_log import SiteLog

# A film of thousands of large frames would hold up the worker and fill the memory.
_READ_FRAMES, _UNREAD_FRAMES = 400, 40
_LARGE, _SMALL = 512, 96


def view_episode(log: ReidLog, episode: EpisodeRecord, session: CameraRecord) -> EpisodeView:
    steps = log.steps(episode.id)
    query, gallery = (
        _film(log.tracklets(number)[0], steps[field], (session.id, number))
        for number, field in zip((episode.query, episode.gallery), FRAME_FIELDS, strict=True)
    )
    return EpisodeView(
        episode=episode,
        steps=steps,
        films=(query, gallery),
        simulated=session.simulated,
        clearest=_clearest(steps, (query, gallery)),
    )


def view_match(session: CameraSession, number: int, rank: int | None) -> MatchView:
    """Gathers a query's card.

    Without a rank: the confirmed match, or else the best candidate not yet ruled out.
    """
    if number not in session.queries:
        raise NotFound(f"Session {session.record.id} has not ranked a query {number}.")
    query, log = session.queries[number], session.log
    ranking, size = query.best.ranking_id, log.size(query.best.ranking_id)
    if rank is None:
        ranks = log.ranks(ranking, list(query.verdicts))
        confirmed = [rank for gallery, rank in ranks.items() if query.verdicts[gallery]]
        rank = min(confirmed or set(range(1, len(ranks) + 2)) - set(ranks.values()))
        rank = 1 if rank > size or log.is_site or (query.outcome and not confirmed) else rank
    rank = min(max(rank, 1), size)
    page = log.page(ranking, rank)
    candidates = tuple(
        Candidate(
            episode,
            portrait(session.features.tracklets[episode.gallery]),
            query.verdicts.get(episode.gallery),
        )
        for episode in page
    )
    view = view_episode(log, page[rank - page[0].rank], session.record)
    members = log.prompt_members(number) if query.waiting else ()
    return MatchView(view, query, candidates, size, _sides(session, members))


def _sides(session: CameraSession, members: Sequence[Sequence[int]]) -> tuple[PromptSide, ...]:
    site, tracklets = SiteLog(session.workspace, session.record.id), session.features.tracklets
    shown = [site.numbered(side[:PICTURES_OF_A_SIDE]) for side in members]
    if not (shown and all(shown)):
        return ()
    owners = [seen[0].identity for seen in shown]
    titles = [site.identities([owner])[owner].title for owner in owners]
    if owners[0] == owners[1]:
        titles = [f"Part of {titles[0]}", f"The rest of {titles[0]}"]
    return tuple(
        PromptSide(
            title,
            len(side),
            tuple((portrait(tracklets[each.number]), (each.camera, each.time)) for each in seen),
        )
        for title, side, seen in zip(titles, members, shown, strict=True)
    )


def _film(tracklet: Tracklet, read: Ints, place: tuple[int, int]) -> Film:
    used = list(dict.fromkeys(read.tolist()))
    unused = np.setdiff1d(np.arange(tracklet.length), used).tolist()
    heights = dict.fromkeys(used[:_READ_FRAMES], _LARGE)
    heights |= dict.fromkeys(unused[:_UNREAD_FRAMES], _SMALL)
    images, problems = {}, []
    for frame, height in heights.items() if tracklet.files else ():
        try:
            images[frame] = _image(tracklet, frame, height)
        except InputError as error:
            problems.append(str(error))
    more = f" (and {len(problems) - 1} more frames)" if len(problems) > 1 else ""
    problem = problems[0] + more if problems else None
    files = tracklet.files or tuple(f"row {row + 1}" for row in range(tracklet.length))
    scenes = place if (tracklet.path / SCENE_FILE).is_file() else None
    return Film(tracklet.label, (*used, *unused), files, images, problem, scenes)


def _clearest(steps: Steps, films: tuple[Film, Film]) -> int:
    """The step whose frames are most like their tracklets' usual ones, and so not hidden."""
    oddness = np.zeros(len(steps))
    for film, field in zip(films, FRAME_FIELDS, strict=True):
        if small := {frame: resized(image, 16, 8) for frame, image in film.images.items()}:
            usual = np.median(list(small.values()), 0)
            odd = {frame: np.abs(image - usual).mean() for frame, image in small.items()}
            oddness += [odd.get(frame, 255) for frame in steps[field].tolist()]
    return len(steps) - 1 - int(oddness[::-1].argmin())


def portrait(tracklet: Tracklet) -> Pixels | None:
    """A frame that cannot be read is reported when its episode is opened."""
    try:
        return _image(tracklet, tracklet.length // 2, 2 * _SMALL) if tracklet.files else None
    except InputError:
        return None


def _image(tracklet: Tracklet, frame: int, most: int) -> Pixels:
    image, _ = read_frame(tracklet.path / tracklet.files[frame], tracklet.digests[frame])
    return shrunk(image, most)
