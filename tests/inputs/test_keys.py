import pytest
from forms import FORMS, resaved
from helpers import read_enrolment

from rlgui.errors import InputError
from rlgui.inputs.keys.logs import key_table
from rlgui.inputs.tables.text import read_text

# In milliseconds. The l goes down before the first o is up, and the o comes twice.
ENTRY = [("c", 0, 80), ("o", 150, 260), ("l", 240, 300), ("o", 420, 515)]
EXPECTED = {
    **{"hold 1 c": 0.08, "hold 2 o": 0.11, "hold 3 l": 0.06, "hold 4 o": 0.095},
    **{"flight 1 c→o": 0.07, "flight 2 o→l": -0.02, "flight 3 l→o": 0.12},
}
TYPO = [
    ("c", 0, 80),
    ("p", 150, 200),
    ("Backspace", 300, 350),
    *((k, d + 400, u + 400) for k, d, u in ENTRY[1:]),
]


@pytest.fixture
def save(tmp_path):
    def saved(header, rows):
        lines = [header, *(", ".join(map(str, row)) for row in rows)]
        (tmp_path / "keys.csv").write_text("\n".join(lines) + "\n")
        return tmp_path / "keys.csv"

    return saved


def presses(entries, scale=1.0):
    return [
        ("007", at, key, (10**12 + 700 * at + down) * scale, (10**12 + 700 * at + up) * scale)
        for at, entry in enumerate(entries)
        for key, down, up in entry
    ]


def events(entry, start=0):
    moves = [
        (start + time, key, word)
        for key, *times in entry
        for time, word in zip(times, ("keydown", "keyup"), strict=True)
    ]
    return sorted(moves)


def timings(table):
    return [{n: v for n, v in row.items() if " " in n} for row in table.records]


@pytest.mark.parametrize("scale", [1e-3, 1, 1000, 10**6])
@pytest.mark.parametrize(
    "header",
    ["user,session,keyname,timepress,timerelease", "UserId, SessionId, Key, DownTime, UpTime"],
)
def test_presses_give_holds_and_flights_and_typos_are_counted(save, header, scale):
    table = key_table([read_text(save(header, presses([ENTRY, TYPO, ENTRY], scale)))])
    assert timings(table) == [EXPECTED] * 2
    assert [(row["subject"], row["session"]) for row in table.records] == [
        ("007", "0"),
        ("007", "2"),
    ]
    assert table.warnings[0].endswith("keys.csv: 1 of 3 entries have typos, and are left out")


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_log_gives_the_same_timings(save, tmp_path, form):
    clean = save("user,session,key,press,release", presses([ENTRY] * 2, 1e-3))
    assert timings(key_table([read_text(resaved(clean, form, tmp_path))])) == [EXPECTED] * 2


def test_events_with_shift_repeats_and_strays(save):
    shifted = [("Shift", -50, 40), ("C", 0, 80), *ENTRY[1:]]
    noisy = [(-200, "x", "keyup"), *events(shifted), (30, "C", "keydown"), (60, "C", "keydown")]
    cut_short = events(ENTRY, 20_000)[:-1]
    rows = [*sorted(noisy), *events(ENTRY, 10_000), *cut_short, *events(ENTRY, 30_000)]
    table = key_table([read_text(save("time,key,event", rows))])
    assert timings(table) == [EXPECTED] * 3
    assert "1 of 4 entries lack a key's release" in table.warnings[0]
    assert "releases without a press, ignored: 1" in table.warnings[1]


def test_enter_ends_an_entry_and_is_timed_if_it_comes_up(save):
    rows = [row for at in (0, 900) for row in events([*ENTRY, ("Return", 600, 650)], at)]
    assert timings(key_table([read_text(save("time,key,event", rows))]))[1]["hold 5 enter"] == 0.05
    rows = [row for row in rows if row[1:] != ("Return", "keyup")]
    assert timings(key_table([read_text(save("time,key,event", rows))])) == [EXPECTED] * 2


def test_a_log_with_no_releases_gives_intervals(save):
    rows = [(key, start + down) for start in (0, 9000) for key, down, _ in ENTRY]
    table = key_table([read_text(save("key,timestamp", rows))])
    assert list(timings(table)[1].values()) == [0.15, 0.09, 0.18]
    assert "has no releases" in table.warnings[0]


def test_the_phrase_may_be_given_and_bad_logs_say_why(save):
    text = read_text(save("user,session,key,down,up", presses([TYPO, TYPO, ENTRY])))
    assert timings(key_table([text], "colo")) == [EXPECTED]
    with pytest.raises(InputError, match="no entry is 'lamp'"):
        key_table([text], "lamp")
    with pytest.raises(InputError, match="row 3: 'event' is 'sideways'"):
        key_table([read_text(save("time,key,event", [(1, "a", "down"), (2, "a", "sideways")]))])
    with pytest.raises(InputError, match="there is no column 'key'"):
        key_table([read_text(save("time,event", [(1, "down")]))])


def test_a_key_log_opens_as_a_table_of_samples(save):
    entries = [[(key, down, up + n) for key, down, up in ENTRY] for n in range(5)]
    enrolment = read_enrolment(save("user,session,key,down,up", presses(entries)))
    assert (enrolment.features, len(enrolment.people["007"])) == (tuple(sorted(EXPECTED)), 5)
