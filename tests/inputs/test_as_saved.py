"""Raw files as loggers and spreadsheets save them. Each must read as its clean twin."""

import io

import numpy as np
import pytest
from helpers import ENROL, STREAM, read_rows, write_rows
from PIL import Image
from typists import prose, typed

from rlgui.errors import InputError
from rlgui.inputs.cameras.frames import read_array
from rlgui.inputs.gait.walks import gait_table
from rlgui.inputs.photos import read_photo
from rlgui.inputs.samples.simulated import walk
from rlgui.jobs import finish
from rlgui.protocol.file_options import Units
from rlgui.protocol.sources import Walk

READINGS = walk(np.zeros((3, 6, 2)), 12, np.random.default_rng(0)).round(4)
LINES = [f"{at / 50:.2f},{x},{y},{z}" for at, (x, y, z) in enumerate(READINGS.tolist())]
RNG = np.random.default_rng(0)
KEYS = [
    (key["key"], round(key["down"]) + 9000 * entry, round(key["up"]) + 9000 * entry)
    for entry in range(6)
    for key in typed(0, "5082", RNG)
]
EVENTS = sorted((at, key, side) for key, *times in KEYS for side, at in enumerate(times))


@pytest.fixture
def features(rlgui, tmp_path):
    def made(kind, lines, *flags):
        (tmp_path / "in.csv").write_text("\n".join(lines), encoding="utf-8")
        code, said = rlgui("features", kind, "in.csv", "--out", "out.csv", *flags)
        assert code == 0, said
        return read_rows(tmp_path / "out.csv"), said

    return made


@pytest.mark.parametrize(
    ("lines", "flags", "told"),
    [
        (LINES, (), "has no header"),
        ([f"7,walk,{line};" for line in LINES], (), "columns 4, 5, 6"),
        (["stamp,x,y,z", *LINES], (), "took 'stamp' for the time"),
        (["time,x,y,z", *LINES[:99], "Time,a,b,c", *LINES[99:]], (), "left out: 1"),
        (["w,p,q,r", *LINES], [f"--column={pair}" for pair in ("time=w", "x=p", "y=q", "z=4")], ""),
    ],
)
def test_recordings(features, lines, flags, told):
    clean, _ = features("gait", ["time,x,y,z", *LINES])
    found, said = features("gait", lines, *flags)
    assert (found == clean, told in said) == (True, True)


@pytest.mark.parametrize(
    ("lines", "flags"),
    [
        (["time,key,state", *(f"{at},{key},{side}" for at, key, side in EVENTS)], ()),
        (
            ["time,key,what", *(f"{at},{key},{('down', 'up')[side]}" for at, key, side in EVENTS)],
            (),
        ),
        (["key,press,release", *(f"numpad_{k},{down},{up}" for k, down, up in KEYS), "x,?,?"], ()),
        (
            ["a,b,c", *(f"{key},{down},{up}" for key, down, up in KEYS)],
            ("--column=key=a", "--column=press=b", "--column=release=c"),
        ),
    ],
)
def test_key_logs(features, lines, flags):
    clean, _ = features("keys", ["key,press,release", *(",".join(map(str, key)) for key in KEYS)])
    assert len(clean) == 6
    assert features("keys", lines, *flags)[0] == clean


def test_a_log_of_free_text_gives_windows_and_opens_directly(features, rlgui):
    keys = [(at, key) for at in range(3) for key in typed(at, prose(700, RNG), RNG)]
    lines = (f"p{at},{key['key']},{key['down']:.0f},{key['up']:.0f}" for at, key in keys)
    rows, _ = features("text", ["subject,key,press,release", *lines], "--hop", 300)
    assert [row["start"] for row in rows if row["subject"] == "p1"] == ["0", "300", "600"]
    code, said = rlgui("check", "in.csv")
    assert (code, "taken as free text" in said, "People: 3" in said) == (0, True, True)


def decisions(rlgui, tmp_path, enrolment, stream):
    files = write_rows(tmp_path / "e.csv", enrolment), write_rows(tmp_path / "s.csv", stream)
    assert rlgui("verify", *files, "--out", "o.csv")[0] == 0
    return [(row["decision"], row["score"]) for row in read_rows(tmp_path / "o.csv")]


def test_column_order_and_a_total_row_change_no_decision(rlgui, tmp_path):
    enrolment, stream = read_rows(ENROL), read_rows(STREAM)[:40]
    moved = [dict(reversed(row.items())) for row in enrolment]
    total = dict.fromkeys(moved[0], "") | {"subject": "Total"}
    assert decisions(rlgui, tmp_path, [*moved, total], stream) == decisions(
        rlgui, tmp_path, enrolment, stream
    )


def test_a_missing_value_is_no_evidence(rlgui, tmp_path):
    enrolment, stream = read_rows(ENROL), read_rows(STREAM)[:120]
    holed = [row | {"hold m": ""} for row in stream]
    assert {said for said, _ in decisions(rlgui, tmp_path, enrolment, holed)} == {"invalid"}
    enrolment[0]["hold m"] = "NaN"
    whole, without = (decisions(rlgui, tmp_path, enrolment, rows) for rows in (stream, holed))
    assert np.mean([a[0] == b[0] for a, b in zip(whole, without, strict=True)]) > 0.88


def test_thousands_are_read_with_spaces_and_refused_with_points(features, rlgui, tmp_path):
    def saved(mark):
        rows = (f"{key};{down - 900:,};{up - 900:,}".replace(",", mark) for key, down, up in KEYS)
        return ["key;press;release", *rows]

    assert features("keys", saved(" "))[0] == features("keys", saved(""))[0]
    (tmp_path / "in.csv").write_text("\n".join(saved(".")))
    code, said = rlgui("features", "keys", "in.csv", "--out", "out.csv")
    assert (code, "could mark thousands" in said) == (1, True)


def test_a_browsers_names_and_its_numbers_for_keys_give_the_same_text(features):
    keys = typed(0, "a8 b" * 30, RNG)

    def saved(column, names):
        rows = (f"{names[key['key']]},{key['down']:.0f},{key['up']:.0f}" for key in keys)
        return features("text", [f"{column},press,release", *rows])[0]

    plain = saved("key", {"a": "a", "8": "8", " ": "space", "b": "b"})
    assert saved("code", {"a": "KeyA", "8": "Digit8", " ": "Space", "b": "KeyB"}) == plain
    assert saved("keycode", {"a": 65, "8": 56, " ": 32, "b": 66}) == plain


def test_a_phrase_is_found_in_a_log_of_key_codes(features):
    lines = ["keycode,press,release", *(f"{ord(key)},{down},{up}" for key, down, up in KEYS)]
    assert len(features("keys", lines, "--phrase", "5082")[0]) == 6


def test_an_export_folder_is_read_again_once_its_file_has_changed(tmp_path):
    counts = []
    for lines in (LINES[:300], LINES):
        (tmp_path / "Accelerometer.csv").write_text("\n".join(["time,x,y,z", *lines]))
        counts.append(len(finish(gait_table([Walk(str(tmp_path), "p")], None, Units.AUTO)).records))
    assert counts[0] < counts[1]


def test_a_photo_of_sixteen_bits_keeps_its_grey(tmp_path):
    Image.fromarray(np.full((20, 20), 100 * 256, np.uint16)).save(tmp_path / "a.png")
    kept = Image.open(io.BytesIO(read_photo(tmp_path / "a.png")))
    assert kept.getpixel((5, 5)) == pytest.approx((100, 100, 100), abs=2)


def test_an_array_with_a_damaged_header_is_named(tmp_path):
    np.save(path := tmp_path / "a.npy", np.ones((2, 3)))
    path.write_bytes(path.read_bytes().replace(b"}", b" "))
    with pytest.raises(InputError, match="is not an array"):
        read_array(path)


def test_a_log_that_names_no_key_says_so(features):
    rows = (f"p,,{key['down']:.0f},{key['up']:.0f}" for key in typed(0, prose(120, RNG), RNG))
    assert "names no key" in features("text", ["subject,key,press,release", *rows])[1]


@pytest.mark.parametrize(
    ("file", "clean", "saved", "told"),
    [
        ("truth", "a,Ann Lee", "a,Ann\xa0Lee", ""),
        ("matches", ",1,", ",1.0,", ""),
        ("truth", "Bo", "", "row 4: 'c' needs a person"),
        ("matches", "different", "no", "is not same, different or unsure"),
    ],
)
def test_scoring_reads_its_files_as_saved_or_names_the_cause(
    rlgui, tmp_path, file, clean, saved, told
):
    texts = {
        "matches": "query,gallery,rank,decision\na,b,1,same\na,c,2,different\n",
        "truth": "tracklet,person,camera\na,Ann Lee,1\nb,Ann Lee,2\nc,Bo,2\n",
    }

    def said(texts):
        for name, text in texts.items():
            (tmp_path / f"{name}.csv").write_text(text, encoding="utf-8")
        return rlgui("reid", "score", "matches.csv", "truth.csv")[1]

    found = said(texts | {file: texts[file].replace(clean, saved)})
    assert told in found if told else found == said(texts)
