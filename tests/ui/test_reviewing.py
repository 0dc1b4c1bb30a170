import shutil
import threading
import time

import cv2
import numpy as np
import pytest
from footage import Footage, draw
from PySide6.QtCore import Qt

from rlgui.jobs import Progress
from rlgui.protocol import events
from rlgui.protocol.reid.steps import STEP
from rlgui.ui.widgets import dialogs

CONTROL, Key = Qt.KeyboardModifier.ControlModifier, Qt.Key


def reviewing(console):
    console.page, console.card = console.window.reid, console.window.reid.card
    console.window.bridge.on(events.Status, lambda status: setattr(console, "status", status))
    console.until(lambda: console.status and console.status.stream == "ended")
    console.settle()
    return console


@pytest.fixture
def review(open_console, tmp_path):
    return reviewing(open_console(draw(tmp_path), budget=0.5))


def answer(review, key):
    review.until(lambda: review.card.ready)
    episode = review.card.match.view.episode
    review.press(key)
    review.settle()
    return episode


def test_stepping_through_an_episode_shows_each_logged_step(review, monkeypatch):
    answer(review, "m")
    answer(review, "m")
    viewer = review.card.viewer
    [(logged,)] = review.log(f"select steps from episodes where id = {viewer.view.episode.id}")
    steps = np.frombuffer(logged, STEP)
    assert len(steps) > 5
    review.press(Key.Key_Home)
    for number, step in enumerate(steps, 1):
        assert viewer.bars.values == pytest.approx(step["q"])
        assert f"Step {number} of {len(steps)}  ·  {2 * number} of 24" in viewer.position.text()
        assert viewer.pair.frames[0][1].endswith(f"frame{step['query_frame'] + 1}.png")
        assert (viewer.strips[0].used, len(viewer.chart.shares)) == (number, number)
        review.press(Key.Key_Right)
    viewer.strips[1].frame_chosen.emit(2)
    review.press("+")
    assert (viewer.step, viewer.pair.zoom) == (2, 1.5)
    review.press("p")
    review.until(lambda: viewer.step == len(steps) - 1)


def test_an_answer_is_logged_trains_the_agent_and_can_be_undone(review):
    episode = answer(review, "y")
    assert review.log("select episode_id, answer from answers") == [(episode.id, "yes")]
    assert (review.status.tally.waiting, review.card.match.query.waiting) == (3, True)
    review.until(lambda: review.status.updates > 0)
    queries = review.window.reid.queries.by_number
    review.until(lambda: queries[episode.query].confirmed == (episode.gallery_name,))
    review.press("z", CONTROL)
    review.settle()
    assert (review.status.tally.waiting, review.card.match.view.episode) == (4, episode)


def test_no_none_and_the_candidates(review):
    first = answer(review, "n")
    assert review.card.match.view.episode.rank == 2
    review.press("]")
    review.settle()
    review.click(review.page.candidates.tiles[1])
    review.settle()
    assert review.card.viewer.view.episode.rank == 7
    assert answer(review, "x").query == first.query != review.card.match.view.episode.query
    assert review.log("select count(*), sum(same) from verdicts") == [(4, 0)]


def test_a_second_yes_for_one_query_is_pointed_out(review):
    query = answer(review, "y").query
    review.page.queries.view.selectRow(query)
    review.settle()
    review.press("2")
    review.settle()
    answer(review, "y")
    assert "passes a camera more than once" in review.window.notices.texts[0]


def test_strictness_is_logged_and_applies_to_matching_again(open_console, tmp_path):
    source = Footage(30, nuisance=0.3).only(range(20), range(10, 30)).save(tmp_path)
    review = reviewing(open_console(source, strictness=-2))
    controls, queries = review.page.controls, review.page.queries
    queries.filter.setCurrentText("Unsure")
    before = len(queries.view.records)
    assert controls.strictness.text.text() == "-2.0"
    controls.strictness.slider.setValue(controls.strictness.slider.maximum())
    review.until(lambda: review.status.strictness == 4)
    assert review.log("select count(*) from events where detail ->> 'strictness'") == [(1,)]
    review.click(controls.run)
    review.until(lambda: review.log("select count(*) from rankings") == [(40,)])
    review.until(lambda: len(queries.view.records) > before)
    review.close()
    assert reviewing(open_console(origin=None)).page.controls.strictness.text.text() == "+4.0"


def test_a_reopened_review_resumes(review, open_console):
    answer(review, "y")
    episode, tally = review.card.match.view.episode, review.status.tally
    review.close()
    again = reviewing(open_console(origin=None))
    assert (again.card.match.view.episode, again.status.tally) == (episode, tally)


def test_a_replay_has_the_q_values_of_its_time(review):
    review.page.queries.view.selectRow(0)
    review.settle()
    then = review.card.viewer.view
    review.page.queries.view.selectRow(1)
    review.settle()
    answer(review, "y")
    review.click(review.page.controls.run)
    review.until(lambda: review.log("select count(*) from rankings") == [(15,)])
    review.page.queries.view.selectRow(0)
    review.settle()
    assert review.card.viewer.view.steps.tobytes() != then.steps.tobytes()
    review.press("5", CONTROL)
    replays = review.window.sessions.replays
    review.settle()
    review.until(replays.replay.isEnabled)
    review.click(replays.replay)
    review.until(replays.replay_window.isVisible)
    assert replays.replay_window.viewer.view.steps.tobytes() == then.steps.tobytes()
    assert replays.replay_window.viewer.bars.values == pytest.approx(then.steps["q"][0])


def test_an_episode_saves_as_a_picture_with_true_colours(review, tmp_path, monkeypatch):
    monkeypatch.setattr(dialogs, "choose_export_path", lambda *_: tmp_path / "episode.png")
    review.click(review.card.viewer.picture)
    picture, film = (
        cv2.imread(tmp_path / "episode.png")[..., ::-1],
        review.card.viewer.view.films[0],
    )
    # The middle of the first frame's top band.
    assert picture[144:156, 70:130].mean((0, 1)) == pytest.approx(
        film.images[film.frames[0]][:8].mean((0, 1)), abs=15
    )


def test_the_camera_demo_is_labelled_simulated(open_console):
    console = open_console(origin=None)
    console.settle()
    console.click(console.window.start.camera_demo)
    reviewing(console)
    assert console.page.controls.badge.isVisible()
    assert (console.status.tally.seen, console.status.tally.waiting) == (40, 4)


def test_training_runs_beside_answers_and_can_be_cancelled(review, tmp_path, monkeypatch):
    for tracklet in tmp_path.glob("[ab]/*"):
        shutil.copytree(tracklet, tmp_path / "people" / tracklet.name / tracklet.parent.name)
    form, training = review.window.intake.train, threading.Event()
    form.tracklets.setText(str(tmp_path / "people"))
    form.out.setText(str(tmp_path / "model"))
    form.encoder.setText("colour")

    def practise_for_ever(*_):
        training.set()
        while True:
            time.sleep(0.005)  # as real work does, this lets the window's thread run
            yield Progress("Training the agent", 0.5)

    with monkeypatch.context() as endless:
        endless.setattr("rlgui.reid.training.model.practise", practise_for_ever)
        form.accept()
        review.until(lambda: training.is_set() and review.window.status.cancel.isVisible())
        answer(review, "y")
        assert review.log("select answer from answers") == [("yes",)]
        review.click(review.window.status.cancel)
        review.settle()
    assert not (tmp_path / "model").exists()
    form.accept()
    review.until(lambda: review.window.intake.match.model.text())
    assert (tmp_path / "model/model.json").exists()
