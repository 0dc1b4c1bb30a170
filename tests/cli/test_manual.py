"""The commands in the tutorial and the guides work as printed."""

import re
import shutil

from helpers import ROOT, commands


def test_the_guides_to_video_and_to_cases(rlgui, tmp_path, videos, by_colour):
    """With stand-ins for the models, and no network to download."""
    for video in videos[:2]:
        shutil.copy(video, tmp_path)
    for words in (*commands("video"), *commands("cases")):
        detects = words[1] == "link" or "--save-tracks" in words
        stand_ins = ["--detector", videos[2]] * detects + ["--encoder", "colour"] * (
            words[1] == "link"
        )
        if words[1] == "find" and words[2].endswith(".jpg"):
            shutil.copy(next((tmp_path / "home").rglob("footage/**/*.jpg")), tmp_path / words[2])
        code, said = rlgui(*words, *stand_ins)
        assert code == 0, (words, said)


def test_the_guide_to_live_cameras(rlgui, videos):
    """No command connects to a camera."""
    for words in commands("live"):
        stand_ins = ["--detector", videos[2], "--encoder", "colour"] * (words[1] == "add")
        code, said = rlgui(*words, *stand_ins)
        assert code == 0, (words, said)


def test_every_link_within_the_manual_leads_somewhere():
    def anchors(path):
        titles = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}

    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            assert not anchor or anchor in anchors(target), (page.name, file, anchor)
