"""The paper's feature learning: on images, on video, and end to end with the agent."""

import numpy as np

from rlgui.benchmark.reid.footage import EncodedSet
from rlgui.benchmark.trial import Trial
from rlgui.charts import Chart
from rlgui.engine.cameras.training import open_backbone, read_examples
from rlgui.engine.compute import all_cores
from rlgui.jobs import Job, Progress
from rlgui.protocol.profile import Profile
from rlgui.protocol.reid.settings import ReidSettings
from rlgui.reid.training.backbone import VIDEO_FRAMES, Backbone, fine_tune
from rlgui.reid.training.tuning import Examples, join_training, train_on_frames
from rlgui.store.reid.model_files import save_encoder

_STEPS = 2000
_LOSS = Chart("Fine-tuning loss", "Step", "Sum of the three losses")


def tuning(trial: Trial) -> Job[None]:
    """Equation 1 on eight frames a tracklet, with no metric on top."""
    footage, steps = EncodedSet(trial), trial.steps or _STEPS
    examples = yield from _examples(footage)
    tested = yield from read_examples(footage.tracklets[: len(footage.cameras)], footage.cameras)
    tested = tested._replace(tracklets=[frames[:VIDEO_FRAMES] for frames in tested.tracklets])
    backbone = yield from open_backbone(trial.encoder, trial.device)
    yield from _pool(footage, backbone, tested, "As downloaded")
    # As in the paper, the video stage starts from the image one. Its batches are twice as large.
    for row, count, video in (("Image", steps, False), ("Then video", steps // 4 + 1, True)):
        losses = fine_tune(backbone, *examples, count, trial.seed, video)
        with all_cores():
            for step, loss in enumerate(losses, 1):
                yield Progress(f"{row} fine-tuning", step / count)
                trial.results.point(_LOSS, row, step, loss)
        yield from _pool(footage, backbone, tested, f"{row} fine-tuning")


def end_to_end(trial: Trial) -> Job[None]:
    footage, steps = EncodedSet(trial), trial.steps or _STEPS
    examples = yield from _examples(footage)
    settings = ReidSettings(Profile.PAPER, seed=trial.seed)
    backbone = yield from open_backbone(trial.encoder, trial.device)
    with all_cores():
        model = yield from train_on_frames(backbone, examples, settings, steps)
    for row, joined in (("Fixed features", False), ("End to end", True)):
        if joined:
            with all_cores():
                model = yield from join_training(backbone, examples, model, steps // 4 + 1)
        name = save_encoder(trial.scratch.path, backbone.config, backbone.weights())
        yield from footage.encode_with(str(trial.scratch.path / name))
        rankings = yield from footage.rank((yield from footage.matcher(settings, model)))
        trial.results.add("The paper's agent on tuned features", row, footage.figures(rankings))


def _examples(footage: EncodedSet) -> Job[Examples]:
    return read_examples(footage.tracklets[len(footage.cameras) :], footage.people)


def _pool(footage: EncodedSet, backbone: Backbone, tested: Examples, row: str) -> Job[None]:
    means = np.array([each.mean(0) for each in (yield from backbone.features(tested.tracklets))])
    first = len(footage.queries)
    orders = first + np.argsort(-means[:first] @ means[first:].T)
    footage.trial.results.add("Pooled features", row, footage.retrieval(enumerate(orders)))
