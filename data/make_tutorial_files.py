"""Writes the simulated videos and the changed typist that the tutorial uses."""

import csv
from pathlib import Path

import av
import numpy as np

from rlgui.inputs.cameras.simulated import draw_walker
from rlgui.inputs.video.excerpts import ClipWriter

HERE = Path(__file__).parent
RATE, APART, CROSSING, WIDTH = 10, 15, 30, 400  # frames a second; frames; frames; pixels


def film(name: str, camera: int, began: str, order: list[int]) -> None:
    """Their clothes differ plainly, so that the `colour` encoder can tell them apart."""
    rng = np.random.default_rng(1)
    walkers, rows = [(rng.uniform(20, 235, (6, 3)), rng.random(4)) for _ in range(6)], []
    with av.open(HERE / f"videos/{name}.mp4", "w") as file:
        file.metadata["creation_time"] = began
        writer = ClipWriter(file, crf="30")
        for frame in range(APART * len(order) + CROSSING):
            image = np.full((180, WIDTH, 3), (170, 176, 170), np.uint8)
            image[130:] = 128, 132, 128
            for track, person in enumerate(order, 1):
                if 0 <= (step := frame - APART * (track - 1)) < CROSSING:
                    x = 35 + 11 * (CROSSING - step if camera else step)
                    draw_walker(image, (x, 30), *walkers[person], camera, step)
                    rows.append(f"{frame + 1},{track},{x - 27},31,56,126,1\n")
            writer.add(frame / RATE, image)
        writer.finish()
    (HERE / f"videos/{name}.txt").write_text("".join(rows))


def change_keyboard() -> None:
    """The first typist's rhythm shifts once, as on another keyboard."""
    with (HERE / "simulated-enrol.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["subject"] == "sim-01"]
    names, rng = [name for name in rows[0] if " " in name], np.random.default_rng(3)
    usual = np.log([[float(row[name]) for name in names] for row in rows])
    changed = usual.mean(0) + rng.normal(0, 2 * usual.std(0))
    with (HERE / "simulated-new-keyboard.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["claimed", "simulated", *names])
        for _ in range(12):
            writer.writerow(
                ["sim-01", "yes", *np.exp(rng.normal(changed, 0.6 * usual.std(0))).round(4)]
            )


if __name__ == "__main__":
    (HERE / "videos").mkdir(exist_ok=True)
    (HERE / "videos/SIMULATED").touch()
    film("lobby", 0, "2026-03-01T09:00:00Z", [*range(6), 2, 0, 4, 1, 5, 3, 0, 2, 5, 1, 3, 4])
    film("yard", 1, "2026-03-01T09:02:00Z", [4, 2, 0, 5, 1, 3])
    change_keyboard()
