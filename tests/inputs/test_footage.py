"""Videos with tracks, and the public benchmarks' layouts, on generated files."""

import cv2
import numpy as np
import pytest
from footage import film, save_image
from forms import FORMS, resaved
from helpers import REAL, needs_real_data, read_rows
from scipy.io import savemat

from rlgui.errors import InputError
from rlgui.inputs.cameras.folders import Scan
from rlgui.inputs.cameras.frames import read_frame
from rlgui.inputs.datasets.camera_sets import lay_out, read_camera_set
from rlgui.inputs.video.cutting import Cutting, cut_videos
from rlgui.inputs.video.scenes import scene_of
from rlgui.inputs.video.tracks import read_tracks
from rlgui.jobs import finish
from rlgui.protocol.dqn import Device
from rlgui.protocol.file_options import column_roles
from rlgui.protocol.reid.footage import DetectorSettings, TracksForm
from rlgui.reid.metrics import Label, retrieval


def cut_video(video, tracks, out):
    counts, warnings = yield from cut_videos(
        [Cutting(video, out, tracks)], DetectorSettings(), Device.CPU, print
    )
    return counts[0], warnings


def test_a_video_becomes_tracklets_whose_crops_find_their_frames(tmp_path):
    video, tracks = film(tmp_path / "entrée.avi", frames=300)
    with tracks.open("a") as file:
        file.write("1,7,-9,1,20,40,1\n2,7,-500,1,20,40,1\n3,7,1,1,20,40,0\n999,7,1,1,20,40,1\n")
    count, warnings = finish(cut_video(video, tracks, tmp_path / "out"))
    tracklets = finish(Scan().camera(tmp_path / "out"))
    assert (count, [each.length for each in tracklets]) == (7, [300] * 6 + [1])
    assert [w.split(": ")[-1] for w in warnings] == ["1", "1", "1"]
    assert read_frame(tmp_path / "out/0007/000001.jpg")[0].shape == (40, 10, 3)
    for number in (1, 280):
        crop = tmp_path / f"out/0001/{number:06}.jpg"
        scene = scene_of(crop)
        assert read_frame(crop)[0].mean((0, 1)) == pytest.approx([200, 40, 40], abs=12)
        # Each frame's corner shows whether its number is even.
        assert (scene.box.frame, scene.image[-4, -4, 0] > 128) == (number, number % 2 == 0)
    with pytest.raises(InputError, match="is there already"):
        finish(cut_video(video, tracks, tmp_path / "out"))


@pytest.mark.parametrize("form", [*FORMS, "spaces", "header"])
def test_every_form_of_tracks_reads_alike(tmp_path, form):
    clean = tmp_path / "gt.txt"
    clean.write_text("1,1,10.5,20.25,30,40,0.9,-1\n2,1,11.5,20.25,30,40,1,-1\n3,1,1,2,3,4,0,-1\n")
    expected = {1: [(1, 10.5, 20.25, 30, 40), (2, 11.5, 20.25, 30, 40)]}
    if form == "spaces":
        clean.write_text(clean.read_text().replace(",", " "))
    elif form == "header":
        clean.write_text("frame,id,x,y,w,h,conf\n" + clean.read_text())
    assert (
        read_tracks(resaved(clean, form, tmp_path) if form in FORMS else clean).tracks == expected
    )


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,1,1,1,9,9\n-2,1,1,1,9,9\n", "row 2: 'frame' is -2"),
        ("0 0.5 0.5 0.1 0.3 1\n", "holds YOLO labels"),
        ("frame,id,a,b,c,d\n1,1,1,1,9,9\n", "row 1: no column is the box's left"),
        ("1,1,1,1,9,9\n1,1,2,2,9,9\n", "track 1 is in frame 1 twice"),
        ("1,1,1,1,9,9\n2,1,x,1,9,9\n", "row 2: 'left' is 'x'"),
        ("hello\n", "is not a table of tracks"),
        ("1,1,1,1,9,9\n", "is not a video"),
    ],
)
def test_bad_footage_is_named_and_leaves_nothing(tmp_path, rows, message):
    (tmp_path / "gt.txt").write_text(rows)
    (tmp_path / "a.mp4").write_bytes(b"no video")
    with pytest.raises(InputError, match=message):
        finish(cut_video(tmp_path / "a.mp4", tmp_path / "gt.txt", tmp_path / "out"))
    assert {path.name for path in tmp_path.iterdir()} == {"gt.txt", "a.mp4"}


def test_a_huge_image_is_refused_from_its_header(tmp_path, monkeypatch):
    path = save_image(tmp_path / "a.png", np.zeros((8000, 7000), np.uint8))
    monkeypatch.delattr(cv2, "imdecode")
    with pytest.raises(InputError, match="limit of 50 megapixels"):
        read_frame(path)


def touch(root, names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(name)
    return root


def people(clips):
    return [clip.person for clip in clips]


def test_prid_pairs_only_its_first_two_hundred(tmp_path):
    shots = {"multi_shot": "person_{:04}/0001.png", "single_shot": "person_{:04}.png"}
    names = [
        f"prid/{kind}/cam_{c}/{file.format(n)}"
        for kind, file in shots.items()
        for c in "ab"
        for n in range(1, 211)
    ]
    held = read_camera_set(touch(tmp_path, names))
    train, query, gallery = held.split(3)
    assert (held.name, len(train), people(query)) == ("PRID2011", 200, people(gallery))
    assert sorted(set(people(train)) ^ set(people(query))) == list(range(1, 201))
    assert held.split(3) == held.split(3) != held.split(4)


def test_ilids_has_gaps_and_frames_that_start_anywhere(tmp_path):
    names = [
        f"sequences/cam{c}/person{n:03}/cam{c}_person{n:03}_{f:05}.png"
        for c in (1, 2)
        for n in (1, 2, 5, 319)
        for f in (318, 317)
    ]
    train, query, gallery = read_camera_set(touch(tmp_path, names)).split()
    assert sorted(people(train + query + gallery)) == [1, 1, 2, 2, 5, 5, 319, 319]
    assert [frame.stem[-3:] for frame in query[0].frames] == ["317", "318"]
    assert (query[0].camera, gallery[0].camera) == (1, 2)


def test_mars_counts_from_one_and_leaves_out_junk(tmp_path):
    test = [
        "00-1C1T0001F001.jpg",
        "0000C2T0001F001.jpg",
        "0002C1T0001F001.jpg",
        "0002C1T0001F002.jpg",
        "0002C2T0002F001.jpg",
    ]
    touch(
        tmp_path,
        [f"bbox_test/{n[:4]}/{n}" for n in test]
        + ["bbox_train/0001/0001C1T0001F001.jpg", "info/x"],
    )
    (tmp_path / "info/test_name.txt").write_text("\r\n".join(test))
    (tmp_path / "info/train_name.txt").write_text("0001C1T0001F001.jpg\n")
    rows = [[1, 1, -1, 1], [2, 2, 0, 2], [3, 4, 2, 1], [5, 5, 2, 2]]
    savemat(tmp_path / "info/tracks_test_info.mat", {"track_test_info": rows})
    savemat(tmp_path / "info/tracks_train_info.mat", {"track_train_info": [[1, 1, 1, 1]]})
    with pytest.raises(InputError, match=r"query_IDX\.mat: cannot be read"):
        read_camera_set(tmp_path)
    savemat(tmp_path / "info/query_IDX.mat", {"query_IDX": [[3]]})
    split = read_camera_set(tmp_path).split()
    assert [frame.name for frame in split.query[0].frames] == test[2:4]
    assert (people(split.train), people(split.gallery)) == ([1], [0, 2, 2])
    finish(lay_out(split, tmp_path / "out"))
    [frame] = tmp_path.glob("out/query/*/0002.jpg")
    assert frame.read_text().endswith(test[3]) and "0002" not in frame.parent.name
    assert [row["camera"] for row in read_rows(tmp_path / "out/truth.csv")] == ["1", "2", "2"]


def test_market_passes_over_junk_and_strays(tmp_path):
    gallery = [
        "-1_c1s1_000401_03.jpg",
        "0000_c2s1_000151_01.jpg",
        "0003_c3s1_000451_03.jpg.jpg",
        "Thumbs.db",
    ]
    names = [f"bounding_box_test/{name}" for name in gallery]
    names += ["bounding_box_train/0002_c1s1_000451_03.jpg", "query/0003_c1s6_015971_00.jpg"]
    split = read_camera_set(touch(tmp_path, names)).split()
    assert [clip[:3] for clip in split.gallery] == [
        ("0000_c2s1_000151_01", 0, 2),
        ("0003_c3s1_000451_03", 3, 3),
    ]
    with pytest.raises(InputError, match="is not laid out as"):
        read_camera_set(tmp_path / "query")


@needs_real_data
def test_ward_is_read_whole():
    held = read_camera_set(REAL / "ward")
    assert (len(held.clips), sum(len(clip.frames) for clip in held.clips)) == (210, 4786)
    assert list(map(len, held.split(cameras=(3, 1)))) == [105, 35, 35]


def test_cmc_and_map_on_a_case_worked_by_hand():
    a1, a2, a3, b2, c1, c2 = (Label(*name) for name in ("a1", "a2", "a3", "b2", "c1", "c2"))
    # The first query's own camera is passed over, which leaves it right at 2 and 4: AP ½.
    result = retrieval([(a1, [a1, b2, a2, c2, a3]), (c1, [c2, a2]), (b2, [b2, a1])])
    # By the trapezoid rule it has the mean of (0 + ½) / 2 and (⅓ + ½) / 2, which is ⅓.
    assert result == ({1: 0.5, 5: 1, 10: 1, 20: 1}, 0.75, 2, 1, pytest.approx(2 / 3))


def test_a_header_gives_the_tracks_columns_in_any_order(tmp_path):
    (tmp_path / "t.csv").write_text("Track ID,Frame,bb_top,bb_left,w,h\n7,1,20,10,32,64\n")
    assert read_tracks(tmp_path / "t.csv").tracks == {7: [(1, 10, 20, 32, 64)]}


@pytest.mark.parametrize(
    "text",
    [
        "frame,track_id,x1,y1,x2,y2\n1,7,10,20,42,84\n",
        "frame,track_id,x1,y1,w,h,class_id\n1,7,10,20,32,64,0\n1,8,1,1,9,9,2\n",
        "Frame,ID,label,cx,cy,w,h\n1,7,person,26,52,32,64\n1,8,car,9,9,9,9\n",
        "1,7,10,20,32,64,1,1,0.9\n1,8,1,1,9,9,1,3,1\n2,7,10,20,32,64,1,1,0.1\n",
        "0,7,10,20,32,64,0.9,-1,-1,-1\n0,-1,1,1,9,9,0.9,-1,-1,-1\n",
        "1,7,10,20,32,64\n" * 9 + "2,7,lost,20,32,64\n",
    ],
    ids=["corners", "class numbers", "centres", "MOT's truth", "from zero", "a bad row"],
)
def test_trackers_spellings_give_the_same_box(tmp_path, text):
    (tmp_path / "t.csv").write_text(text)
    found = read_tracks(tmp_path / "t.csv")
    assert found.tracks == {7: [(1, 10, 20, 32, 64)]}
    assert bool(found.warnings) == ("x2" not in text)


@pytest.mark.parametrize(
    ("text", "roles"),
    [
        ("a,b,c,d,e,f,g\n7,x,4,10,20,42,84\n", "id=A frame=3 left=d top=e right=f bottom=g"),
        ("frame,who,x,y,x2,y2\n4,7,10,20,42,84\n", "id=who"),
        ("frame,id,x,y,width,height,e,f\n4,7,10,20,640,480,42,84\n", "right=e bottom=f"),
        ("4,7,10,20,42,84,0\n", "right=5 bottom=6 ignore=7"),
        ("7,4,26,52,32,64\n", "id=1 frame=2 centre-x=3 centre-y=4"),
    ],
    ids=["all", "one", "corners over sizes", "no header", "centres"],
)
def test_flags_give_roles_and_the_first_frame(tmp_path, text, roles):
    (tmp_path / "t.csv").write_text(text)
    form = TracksForm(column_roles(roles.split()), 0)
    assert read_tracks(tmp_path / "t.csv", form).tracks == {7: [(5, 10, 20, 32, 64)]}


@pytest.mark.parametrize(
    ("roles", "cause"),
    [("id=whom", "has not each of the columns 'whom'"), ("name=who", "cannot be the name")],
)
def test_a_mistyped_role_is_refused(tmp_path, roles, cause):
    (tmp_path / "t.csv").write_text("frame,who,x,y,x2,y2\n4,7,10,20,42,84\n")
    with pytest.raises(InputError, match=cause):
        read_tracks(tmp_path / "t.csv", TracksForm(column_roles([roles])))
