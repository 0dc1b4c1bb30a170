"""Simulated footage for the re-identification tests."""

from fractions import Fraction

import av
import cv2
import numpy as np
import onnx
from helpers import CPU

from rlgui.engine.cameras.factory import open_cameras, start_ranking
from rlgui.engine.cameras.preparation import prepare
from rlgui.jobs import finish
from rlgui.protocol.reid.cameras import Cameras
from rlgui.protocol.reid.settings import ReidSettings
from rlgui.reid.calibration import calibrate, reading_orders
from rlgui.reid.frame_points import FramePoints
from rlgui.reid.matcher import TrackletMatcher
from rlgui.reid.model import new_agent
from rlgui.store.sessions import get_cameras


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
        return TrackletMatcher(bank, start.space.whitening(), agent)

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


def draw(folder, people=8, frames=12, names="p{}", cameras="ab", seed=0):
    """Each person is a stack of coloured bands, under the same name in every camera."""
    rng = np.random.default_rng(seed)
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


def reopened(workspace, session_id):
    return open_cameras(workspace, get_cameras(workspace, session_id), CPU)


def matched(workspace, source, **settings):
    prepared = finish(prepare(workspace, source, ReidSettings(**settings), CPU))
    session = start_ranking(workspace, prepared, CPU)
    for query in session.method.unmatched:
        finish(session.method.match(query))
    return session


COLOURS = (
    (210, 40, 40),
    (40, 200, 40),
    (40, 60, 210),
    (210, 200, 40),
    (40, 200, 200),
    (200, 40, 200),
)
SIZE = 128, 320
PEOPLE = [0, 1, 2, 3, 4, 0, 1, 3, 2, 1, 0, 2, 3]  # in the two videos of the fixture `videos`


def write_video(path, pictures, times=None, began=None):
    """H.264 with a key frame every two seconds. `times` make its rate vary."""
    with av.open(str(path), "w") as file:
        stream = file.add_stream("h264", 25, options={"g": "50", "crf": "14", "preset": "veryfast"})
        stream.height, stream.width = SIZE
        stream.codec_context.time_base = Fraction(1, 1000)
        if began:
            file.metadata["creation_time"] = began
        for at, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(picture, "rgb24")
            frame.time_base, frame.pts = (
                Fraction(1, 1000),
                round(1000 * (times[at] if times else at / 25)),
            )
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path


def passing(path, order, began=None, pan=0):
    """Simulated people of these colours cross two seconds apart, for three seconds each."""
    ground = np.random.default_rng(0).integers(70, 130, (16, 200, 1), np.uint8).repeat(3, 2)
    ground = cv2.resize(ground, (1600, SIZE[0]), interpolation=cv2.INTER_NEAREST)

    def picture(frame):
        shift = round(pan * np.sin(frame / 5)) + pan
        image = ground[:, shift : shift + SIZE[1]].copy()
        for at, person in enumerate(order):
            if 0 <= (step := frame - 50 * at) < 75:
                left = 30 + 3 * step - shift + pan
                image[30:62, left : left + 32] = COLOURS[person]
                image[62:94, left : left + 32] = COLOURS[(2 * person + 1) % 6]
        return image

    return write_video(path, map(picture, range(50 * len(order) + 30)), began=began)


def save_onnx(path, nodes, constants, shape):
    graph = onnx.helper.make_graph(
        [onnx.helper.make_node(kind, ins.split(), [out], **more) for kind, ins, out, more in nodes],
        "simulated",
        [onnx.helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, shape)],
        [onnx.helper.make_tensor_value_info(nodes[-1][2], onnx.TensorProto.FLOAT, None)],
        [onnx.numpy_helper.from_array(np.asarray(v), name) for name, v in constants.items()],
    )
    opsets = [onnx.helper.make_opsetid("", 13)]
    onnx.save(onnx.helper.make_model(graph, opset_imports=opsets, ir_version=8), path)
    return path


def blob_detector(path):
    """In YOLOX's form. It finds colourful boxes of 32 by 64 pixels, on the grid of stride 8."""
    ys, xs = (np.mgrid[:72, :40] + 0.5 - [[[36]], [[20]]]) / 8
    kernels = np.zeros((85, 1, 72, 40), np.float32)
    kernels[0], kernels[1], kernels[4] = xs / 2048, ys / 2048, 0.9 / 2048
    bias = np.float32([0, 0, np.log(4), np.log(8), 0, 1, *[0] * 79])
    constants = {"kernels": kernels, "bias": bias, "flat": [1, 85, -1]}
    constants |= {"grey": np.float32(100), "none": np.float32(0), "one": np.float32(1)}
    constants["coarse"] = np.zeros((1, 85, 8 * 20 + 4 * 10), np.float32)
    nodes = [
        ("ReduceMax", "x", "most", {"axes": [1]}),
        ("ReduceMin", "x", "least", {"axes": [1]}),
        ("Sub", "most least", "colour", {}),
        ("Sub", "colour grey", "vivid", {}),
        ("Clip", "vivid none one", "mask", {}),
        ("Conv", "mask kernels bias", "cells", {"strides": [8, 8], "pads": [36, 20, 28, 12]}),
        ("Reshape", "cells flat", "fine", {}),
        ("Concat", "fine coarse", "all", {"axis": 2}),
        ("Transpose", "all", "y", {"perm": [0, 2, 1]}),
    ]
    return save_onnx(path, nodes, constants, [1, 3, *SIZE])
