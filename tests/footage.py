"""Simulated footage for the re-identification tests."""

import cv2
import numpy as np
from helpers import CPU

from rlgui.engine.reid.preparation import prepare
from rlgui.engine.reid.session import ReviewSession
from rlgui.jobs import finish
from rlgui.protocol.reid.cameras import Cameras
from rlgui.protocol.reid.settings import ReidSettings
from rlgui.reid.calibration import calibrate, reading_orders
from rlgui.reid.frame_points import FramePoints
from rlgui.reid.matcher import Matcher
from rlgui.reid.model import new_agent


class Footage:
    """Features of people seen by two cameras. Query n and gallery tracklet `count` + n are one."""

    def __init__(self, count=30, noise=0.8, nuisance=0.0, frames=20, seed=0):
        rng, self.count = np.random.default_rng(seed), count
        looks = rng.normal(size=(count, 64))
        # The same few directions vary from camera to camera for everyone, as pose or light would.
        directions = np.random.default_rng(99).normal(size=(4, 64))
        seen = np.tile(looks, (2, 1)) + rng.normal(0, 0.5, (2 * count, 64))
        seen += nuisance * rng.normal(size=(2 * count, 4)) @ directions
        self.features = np.float32(seen[:, None] + rng.normal(0, noise, (2 * count, frames, 64)))
        self.cameras, self.people = np.repeat([0, 1], count), np.tile(np.arange(count), 2)

    def only(self, queries, gallery):
        """Leaves these people in each camera. After this, go by `people` and not by numbers."""
        kept = np.r_[list(queries), np.array(gallery) + self.count]
        self.features, self.cameras = self.features[kept], self.cameras[kept]
        self.people, self.count = self.people[kept], len(queries)
        return self

    def fetch(self, tracklets, frames):
        yield from ()
        return self.features[tracklets, frames]

    def matcher(self, model=None, device=CPU, **changes):
        settings = model.settings if model else ReidSettings(**changes)
        orders = reading_orders(list(map(len, self.features)), settings)
        start = finish(calibrate(orders, self.cameras, self.fetch, settings, model))
        agent = new_agent(settings, len(start.space.within), start.weights, device)
        bank = FramePoints(orders, self.cameras, start.space, self.fetch)
        return finish(Matcher.of(bank, start.space.whitening(), agent))

    def rankings(self, matcher, queries=None, effort=0.5, strictness=0):
        queries = queries or range(self.count)
        return [finish(matcher.rank(query, effort, strictness)) for query in queries]

    def rank_one(self, rankings):
        return np.mean([each.gallery[0] == each.query + self.count for each in rankings])

    def balanced_accuracy(self, rankings):
        same, different = [], []
        for each in rankings:
            for gallery, steps in zip(each.gallery, each.episodes, strict=True):
                truth = int(gallery != each.query + self.count)
                (same, different)[truth].append(steps["action"][-1] == truth)
        return (np.mean(same) + np.mean(different)) / 2

    def save(self, folder):
        for number, rows in enumerate(self.features):
            camera = folder / "ab"[self.cameras[number]]
            camera.mkdir(parents=True, exist_ok=True)
            np.save(camera / f"p{self.people[number]}.npy", rows)
        return Cameras(folder / "a", folder / "b")


def save_image(path, image):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, image)[1].tobytes())
    return path


def draw(folder, people=8, frames=12, names="p{}", cameras="ab"):
    """Each person is a stack of coloured bands, under the same name in every camera."""
    rng = np.random.default_rng(0)
    for person in range(people):
        bands = rng.integers(0, 256, (8, 1, 3)).repeat(8, 0).repeat(31, 1)
        for camera in cameras:
            for frame in range(1, frames + 1):
                image = np.uint8((bands + rng.normal(0, 40, bands.shape)).clip(0, 255))
                save_image(folder / camera / names.format(person) / f"frame{frame}.png", image)
    return Cameras(folder / cameras[0], folder / cameras[1], encoder="colour")


def film(path, frames=12):
    """Six people of plain colours who drift to the right, and their tracks."""
    colours = [
        (200, 40, 40),
        (40, 200, 40),
        (40, 40, 200),
        (200, 200, 40),
        (40, 200, 200),
        (200, 40, 200),
    ]
    writer, rows = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 25, (320, 128)), []
    for frame in range(1, frames + 1):
        image = np.random.default_rng(frame).integers(90, 110, (128, 320, 3), np.uint8)
        image[-16:, -16:] = 255 * (frame % 2 == 0)
        for person, colour in enumerate(colours):
            left = 48 * person + frame % 16
            image[16:80, left : left + 32] = colour[::-1]
            rows.append(f"{frame},{person + 1},{left + 1},17,32,64,1,-1,-1,-1\n")
        writer.write(image)
    writer.release()
    path.with_suffix(".txt").write_text("".join(rows))
    return path, path.with_suffix(".txt")


def matched(workspace, source, **settings):
    prepared = finish(prepare(workspace, source, ReidSettings(**settings), CPU))
    session = ReviewSession.start(workspace, prepared, CPU)
    for query in session.unmatched:
        finish(session.match(query))
    return session
