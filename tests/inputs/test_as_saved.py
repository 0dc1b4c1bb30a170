"""Raw files as loggers and spreadsheets save them. Each must read as its clean twin."""

import io

import numpy as np
import pytest
from helpers import ENROL, ROOT, STREAM, read_rows, write_rows
from PIL import Image
from typists import prose, typed

from rlgui.errors import InputError, RlguiError
from rlgui.inputs.cameras.frames import read_array
from rlgui.inputs.gait.walks import gait_table
from rlgui.inputs.photos import read_photo
from rlgui.inputs.samples.simulated import walk
from rlgui.inputs.video.tracks import read_tracks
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


def ticking(line, per_second):
    seconds, rest = line.split(",", 1)
    return f"{round(float(seconds) * per_second)},{rest}"


def in_turns(first, second):
    for at, line in enumerate(LINES):
        yield from (first + line, f"{second}{at / 50:.2f},{90 * np.sin(at / 9):.1f},3,{at % 2}")


def without_gravity(line):
    seconds, *reading = map(float, line.split(","))
    gravity = READINGS.mean(0).round(2)
    return ",".join(map(str, [seconds, *(reading - gravity).round(4), *gravity]))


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
        (["Logger,7", "", "Rate,50", *(f"{line},0" for line in LINES)], (), "has no header"),
        (["time,x,y,z,,", *(f"{line},,note" for line in LINES)], (), ""),
        (["U1_Time,U1_Acc_X_CAL,U1_Acc_Y_CAL,U1_Acc_Z_CAL", *LINES], (), ""),
        (["SampleTime,clock,x,y,z", *(f",{line}" for line in LINES)], (), "took 'clock'"),
        (["time,x,y,z", *(ticking(line, 1e7) for line in LINES)], (), "took 100ns"),
        (["time,x,y,z", *(ticking(line, 100) for line in LINES)], ("--time-unit", "10ms"), ""),
        (["kind,time,x,y,z", *in_turns("accel,", "gyro,")], (), "took the rows of 'accel'"),
        (["time,x,y,z,gravityX,gravityY,gravityZ", *map(without_gravity, LINES)], (), ""),
        (["w,p,q,r", *LINES], [f"--column={pair}" for pair in ("time=w", "x=p", "y=q", "z=4")], ""),
    ],
)
def test_recordings(features, lines, flags, told):
    clean, _ = features("gait", ["time,x,y,z", *LINES])
    found, said = features("gait", lines, *flags)
    assert told in said
    numbers = [
        [float(cell) for row in rows for cell in list(row.values())[1:]] for rows in (found, clean)
    ]
    assert numbers[0] == pytest.approx(numbers[1], abs=1e-4)


def test_sensors_that_take_turns_with_no_names_are_refused(rlgui, tmp_path):
    (tmp_path / "in.csv").write_text("\n".join(["kind,time,x,y,z", *in_turns("1,", "4,")]))
    assert "several sensors" in rlgui("features", "gait", "in.csv", "--out", "out.csv")[1]


@pytest.mark.parametrize(
    ("lines", "flags"),
    [
        (["time,key,state", *(f"{at},{key},{side}" for at, key, side in EVENTS)], ()),
        (
            ["time,key,what", *(f"{at},{key},{('down', 'up')[side]}" for at, key, side in EVENTS)],
            (),
        ),
        ([f"{key} {('KeyDown', 'KeyUp')[side]} {at}" for at, key, side in EVENTS], ()),
        ([f"{key},{down},{up}" for key, down, up in KEYS], ()),
        (
            [f"x,{up},{key},{down}" for key, down, up in KEYS],
            ("--column=key=3", "--column=press=4", "--column=release=2"),
        ),
        (["key,press,release", *(f"{key},{down}0000,{up}0000" for key, down, up in KEYS)], ()),
        (["key,press,release", *(f"{key},{down}0,{up}0" for key, down, up in KEYS)], ()),
        (
            ["key,press,release", *(f"{key},{down / 10},{up / 10}" for key, down, up in KEYS)],
            ("--time-unit", "10ms"),
        ),
        (["key,press,release", *(f"{k},{down % 9000},{up % 9000}" for k, down, up in KEYS)], ()),
        (["key,press,release", *(f"KEY_{k},{down},{up}" for k, down, up in reversed(KEYS))], ()),
        (
            [
                "time,key,type",
                *(
                    f"{at},{key},{word}"
                    for at, key, side in EVENTS
                    for word in (("keydown", "keypress", "input"), ("keyup",))[side]
                ),
            ],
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
    assert saved("key", {"a": 65, "8": "0x38", " ": 32, "b": 66}) == plain


def test_the_codes_of_characters_give_the_same_text(features):
    keys = typed(0, "just try six puns " * 6, RNG)

    def saved(name):
        rows = (f"{name(key['key'])},{key['down']:.0f},{key['up']:.0f}" for key in keys)
        return features("text", ["key,press,release", *rows])

    assert saved(ord)[0] == saved(str)[0]
    assert "few of its keys are letters" in saved(lambda key: f"sc{ord(key)}")[1]


def test_a_keyboard_on_a_screen_is_named(features):
    rows = (f"Unidentified,{200 * at + at % 7},{200 * at + at % 7 + 2}" for at in range(120))
    assert features("text", ["key,press,release", *rows])[1].count("keyboard on a screen") == 2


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
    assert "names no keys" in features("text", ["subject,key,press,release", *rows])[1]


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


def test_a_phones_photo_is_read(tmp_path):
    photo = Image.open(io.BytesIO(read_photo(ROOT / "tests/inputs/simulated.heic")))
    assert (photo.format, min(photo.size) > 0) == ("JPEG", True)


@pytest.mark.parametrize(
    ("header", "stays", "left", "flags"),
    [
        ("Block credential", "False", "True", ()),
        ("Sign-in allowed", "yes", "no", ()),
        ("Terminated on", "", "3 March 2020", ()),
        ("End of contract", "31.12.2199", "01.02.2020", ()),
        ("AccountExpirationDate", "Never", "2020-03-01 00:00", ()),
        ("userAccountControl", "512", "514", ()),
        ("Zustand", "Active", "Left", ()),
        ("Austritt", "", "2020-03-01", ("--column", "left=Austritt")),
    ],
)
def test_a_leaver_comes_in_suspended(rlgui, tmp_path, header, stays, left, flags):
    rows = f"Sim One,{stays},true,left", f"Sim Two,{left},false,right"
    (tmp_path / "a.csv").write_text("\n".join([f"name,{header},PasswordExpired,Hand", *rows]))
    assert rlgui("people", "import", "a.csv", *flags)[0] == 0
    listed = rlgui("people", "list")[1].splitlines()[1:]
    assert [line.split()[1:4] for line in listed] == [
        ["Sim", "One", "active"],
        ["Sim", "Two", "suspended"],
    ]


def test_people_are_read_by_their_columns_numbers(rlgui, tmp_path):
    (tmp_path / "a.csv").write_text("7;Sim One;active\n8;Sim Two;disabled\n")
    assert "--column" in rlgui("people", "import", "a.csv")[1]
    assert "no column 'who'" in rlgui("people", "import", "a.csv", "--column", "name=who")[1]
    said = rlgui("people", "import", "a.csv", "--column", "name=2", "--column", "status=3")[1]
    assert "no header, so 'Sim One' is a person" in said
    assert rlgui("people", "list")[1].count("suspended") == 1


@pytest.mark.parametrize(
    ("row", "labels", "told"),
    [
        ("{at} 7 {x} 40 {right} 80 -1 -1 -1 -1", None, "far corner"),
        ("{at},person,7,{x},40,20,40\n{at},car,8,90,90,50,25", None, "not a person's"),
        (
            "{at},7,{x},40,20,40,1,2,1.0\n{at},8,90,90,50,25,1,1,1.0",
            "car\nPerson\n",
            "not a person's",
        ),
    ],
)
def test_boxes_with_no_header(tmp_path, row, labels, told):
    rows = (row.format(at=at, x=30 + 4 * at, right=50 + 4 * at) for at in range(1, 9))
    (tmp_path / "gt.txt").write_text("\n".join(rows))
    if labels:
        (tmp_path / "labels.txt").write_text(labels)
    found = read_tracks(tmp_path / "gt.txt")
    assert found.tracks == {7: [(at, 30 + 4 * at, 40, 20, 40) for at in range(1, 9)]}
    assert told in "".join(found.warnings)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.xml", "<annotations><track/></annotations>"),
        ("a.json", '[{"id": 1, "box": []}]'),
        ("b.json", "{}"),
    ],
)
def test_an_annotation_tools_own_file_says_how_to_export(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(RlguiError, match="in the MOT form"):
        read_tracks(tmp_path / name)


def test_one_word_among_the_boxes_is_a_bad_row_and_no_class(tmp_path):
    rows = (f"{at},7,{30 + at},40,20,40,{'n/a' if at == 1 else 1}" for at in range(1, 9))
    (tmp_path / "gt.txt").write_text("\n".join(rows))
    assert len(read_tracks(tmp_path / "gt.txt").tracks[7]) == 7
