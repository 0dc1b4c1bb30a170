"""The tutorial and the guides do what they say, in the real window. The people are simulated."""

import shutil

import pytest
from helpers import ROOT, STREAM, commands, read_rows

from rlgui.protocol.records import Answer
from rlgui.protocol.reid.footage import Source
from rlgui.ui.case.forms import IdentityForm


@pytest.fixture
def follow(rlgui, open_console, tmp_path, monkeypatch):
    """Runs a page's commands. `use` is given each console that one of them opens on files."""

    def run(page, use):
        def show(launch):
            options = {"hold": launch.hold, "episodes": launch.episodes}
            console = open_console(launch.origin, tmp_path / launch.workspace, **options)
            console.until(lambda: console.status)
            if launch.origin:
                console.page.controls.speed.setValue(console.page.controls.speed.maximum())
                used.append(use(console))
            console.close()

        used = []
        monkeypatch.setattr("rlgui.cli.window.show", show)
        shutil.copytree(ROOT / "data", tmp_path / "data")
        for words in commands(page):
            code, said = rlgui(*words)
            assert not code, (words, said)
        return used

    return run


def test_the_tutorials_correction_teaches_the_model(follow):
    def correct(console):
        def select(sample):
            console.card.keeper.select(sample)
            console.until(
                lambda: console.card.inspection and console.card.inspection.item == sample
            )
            return console.card.inspection.reasoning

        console.until(lambda: console.status.stream == "ended")
        *others, (newest,) = console.log("select id from samples where decision = 'reject'")
        select(newest)
        console.answer("y")
        return [now.score < now.threshold for now in (select(at) for (at,) in others)]

    assert follow("tutorial", correct) == [[True] * 11]


def test_the_tutorials_named_person_is_found_in_the_second_video(open_console):
    def add(name):
        videos, form = ROOT / "data/videos", window.intake.footage
        form.add((Source(videos / f"{name}.mp4", name, tracks=videos / f"{name}.txt"),))
        form.encoder.setText("colour")
        form.go.click()
        console.until(lambda: page.view and name in page.view.cameras and page.view.identities)
        console.until(lambda: not form.rows)

    console = open_console(None)
    window, page, card = console.window, console.window.case, console.window.reid.card
    console.settle()
    add("lobby")
    page.people.go_to(1)
    console.until(lambda: (shown := page.people.identity.page) and shown.identity.id == 1)
    console.click(page.people.identity.name)
    console.until(lambda: window.findChild(IdentityForm))
    window.findChild(IdentityForm).name.setText("Ann")
    window.findChild(IdentityForm).go.click()
    console.until(lambda: page.view.identities[0].name == "Ann")
    add("yard")
    console.until(lambda: page.view.identities[1].suggested == "Ann")
    console.until(lambda: console.status.stream == "ended")
    console.click(page.prompts)
    console.until(lambda: card.ready and card.question.text() == "Is this Ann too?")
    console.click(card.buttons[Answer.YES])
    window.show_page(page)
    console.until(lambda: page.people.identity.page.identity.cameras == ("lobby", "yard"))
    console.until(lambda: page.view.simulated and page.view.identities[0].sightings == 4)
    seen = [(each.camera, each.tracklet) for each in page.people.identity.page.sightings]
    assert seen == [("lobby", "0002"), ("lobby", "0010"), ("lobby", "0016"), ("yard", "0005")]


def test_the_desk_follows_its_file_and_holds_after_five_rejects(follow, tmp_path):
    def attack(console):
        console.until(lambda: console.status.tally.seen == 240)
        rows = (
            row
            for row in read_rows(ROOT / "data/simulated-logins.csv")
            if row["subject"] == "sim-06"
        )
        header = list(read_rows(STREAM)[0])
        with (tmp_path / "data" / STREAM.name).open("a", encoding="utf-8") as feed:
            for row in list(rows)[:8]:
                print(
                    *((row | {"claimed": "sim-01"}).get(name, "1") for name in header),
                    sep=",",
                    file=feed,
                )
        console.until(lambda: console.status.tally.seen == 248)
        console.settle()
        flags = [flag for (flag,) in console.log("select flag from samples where position > 240")]
        [(rule,)] = console.log("select detail from events where kind = 'controls' limit 1")
        return flags[-3:], '"rejects": 5, "seconds": 300' in rule

    assert follow("desk", attack) == [(["held"] * 3, True)]


def test_continuous_episodes_notice_a_change_of_hands(follow):
    def watch(console):
        console.until(lambda: console.status.stream == "ended")
        console.settle()
        alerts = console.log("select detail from events where kind = 'alert' and session_id = 2")
        return any("hands" in detail for (detail,) in alerts)

    assert follow("episodes", watch) == [True]


def test_the_guide_to_evaluating(follow, tmp_path):
    follow("evaluate", id)
    assert "EER" in (tmp_path / "comparison.html").read_text("utf-8")
