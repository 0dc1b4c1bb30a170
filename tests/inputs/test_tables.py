"""Files as users save them give the clean file's numbers, or a message naming the cause."""

import numpy as np
import openpyxl
import pytest
from helpers import CMU, needs_real_data, open_origin, read_enrolment
from hypothesis import given
from hypothesis import strategies as st

from rlgui.errors import InputError
from rlgui.inputs.columns import Layout
from rlgui.inputs.samples.enrolment import other_units
from rlgui.inputs.samples.labelled_table import in_time_order
from rlgui.inputs.tables.numbers import parse_number
from rlgui.inputs.tables.text import read_text
from rlgui.inputs.tables.times import TimeColumn
from rlgui.protocol.sources import SourceSpec
from rlgui.verify.ranges import Ranges

CLEAN = "subject,hold,flight\n" + "".join(
    f"{name},0.{i}25,-{i}.5\n" for name in ("José Müller", "007") for i in range(1, 6)
)
EXPECTED = [[-i - 0.5, float(f"0.{i}25")] for i in range(1, 6)]  # features go by name
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def save(tmp_path):
    def saved(text, encoding="utf-8", name="enrol.csv"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return saved


FORMS = {
    "clean": (CLEAN, "utf-8"),
    "byte-order mark": (CLEAN.replace("\n", "\r\n"), "utf-8-sig"),
    "old Mac line ends": (CLEAN.replace("\n", "\r"), "utf-8"),
    "decimal commas": (GERMAN, "cp1252"),
    "UTF-16 with tabs": (CLEAN.replace(",", "\t"), "utf-16"),
    "quoted decimal commas": ('"' + GERMAN.replace(";", '","').replace("\n", '"\n"')[:-1], "utf-8"),
    "title": ("Subject, timings\n\n" + CLEAN, "utf-8"),
    "Excel's hint": ("sep=;\n" + GERMAN, "utf-8"),
    "empty rows": (CLEAN.replace("\n", "\n,,\n\n"), "utf-8"),
    "case and spaces": (CLEAN.replace("subject", " SUBJECT ").replace(",", ", "), "utf-8"),
    "trailing separator": (CLEAN.replace("\n", ",\n"), "utf-8"),
    "repeated header": (CLEAN.replace("007", "subject,hold,flight\n007", 1), "utf-8"),
    "decomposed accents": (CLEAN.replace("é", "e\u0301", 2), "utf-8"),
    "no-break space": (CLEAN.replace(" ", "\xa0", 2), "utf-8"),
    "typographic minus": (CLEAN.replace("-", "−"), "utf-8"),
    "index column": (
        "".join(f"{i or ''},{line}\n" for i, line in enumerate(CLEAN.splitlines())),
        "utf-8",
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_as_the_clean_file(save, form):
    enrolment = read_enrolment(save(*FORMS[form]))
    assert enrolment.features == ("flight", "hold")
    assert {name: rows.tolist() for name, rows in enrolment.people.items()} == {
        "José Müller": EXPECTED,
        "007": EXPECTED,
    }
    assert not enrolment.warnings


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", r"enrol.csv: is empty"),
        ("hold,flight\n1,2\n", "the header has 'hold', 'flight'"),
        ("subject,hold\n", "a header but no samples"),
        (
            CLEAN.replace("subject", "who"),
            "row 1: there is no column 'subject'; the header has 'who'",
        ),
        (CLEAN.replace("0.325", "slow", 1), "row 4: 'hold' is 'slow', not a number"),
        (CLEAN.replace("0.325", "inf", 1), "row 4: 'hold' is 'inf', not a finite number"),
        (CLEAN.replace("0.325", "1e999", 1), "row 4: 'hold' is '1e999', beyond the limit"),
        (CLEAN.replace("0.325,-3.5", ",", 1), "has 4; rows that lack most of their values"),
        (CLEAN.replace("0.325", "0,325", 1), "row 4: there are 4 cells, but the header has 3"),
        (CLEAN.replace("0.325", '"0.325', 1), "row 4: a quotation mark is not closed"),
        (GERMAN.replace("0,325", "1.325", 1), "row 4: .* writes numbers with a decimal comma"),
        ("subject;ms\n" + "a;1,250\na;987\n" * 3, "'1,250' could mark thousands or decimals"),
        (CLEAN.replace("007", "", 1), "row 7: 'subject' is empty"),
        (
            CLEAN.replace("007", "008", 1),
            "row 7: '008' needs at least 5 samples to enrol, and has 1",
        ),
        ("subject,door\n" + "a,B2\n" * 5, "no column of numbers"),
        ("subject,hold\n" + "a,1\n" * 5, "every sample is the same"),
        ("subject," + ",".join(f"f{i}" for i in range(2000)), "limit of 2,000 columns"),
        ("subject,a\n" + "".join(f"p{i},1\n" for i in range(10_001)), "limit of 10,000 people"),
        ("PK\x03\x04" + "\0\1\2\3" * 50, "not a text file"),
    ],
    ids=lambda value: value[-25:].encode("ascii", "ignore").decode().replace("\0", ""),
)
def test_bad_enrolment_names_file_row_and_cause(save, text, message):
    with pytest.raises(InputError, match=message) as raised:
        read_enrolment(save(text))
    assert "enrol.csv" in str(raised.value)


def test_missing_and_oversized_files(tmp_path, save, monkeypatch):
    with pytest.raises(InputError, match="cannot be read"):
        read_enrolment(tmp_path / "absent.csv")
    monkeypatch.setattr("rlgui.inputs.tables.text.MAX_BYTES", 10)
    with pytest.raises(InputError, match="larger than the limit"):
        read_enrolment(save(CLEAN))


def test_a_constant_feature_and_one_with_units_only_warn(save):
    text = CLEAN.replace("flight\n", "flight,same,speed\n").replace("5\n", "5,1,3 m/s\n")
    enrolment = read_enrolment(save(text))
    assert enrolment.features == ("flight", "hold", "same")
    assert "'speed'" in enrolment.warnings[0]
    assert "constant, so of no help: 'same'" in enrolment.warnings[1]


def test_repeated_column_names_stay_apart(save):
    assert read_enrolment(save(CLEAN.replace("flight", "hold"))).features == ("hold", "hold (2)")


def test_a_stream_may_order_its_columns_freely_and_goes_on_past_bad_rows(save):
    text = 'Flight,door,Claimed,hold\n2,B2,007,1\nx,B2,007,1\n"2,B2,007,1\n2,,,1\n4,,007,3\n'
    _, stream = open_origin(SourceSpec.of(save(CLEAN), save(text, name="stream.csv")), 0)
    first, *bad, last = stream
    assert (first.values.tolist(), first.context, last.values.tolist()) == (
        [2, 1],
        {"door": "B2"},
        [4, 3],
    )
    assert [(arrival.row, arrival.values) for arrival in bad] == [(3, None), (4, None), (5, None)]
    assert bad[0].problem == "'Flight' is 'x', not a number"


def test_stream_columns_must_match_the_enrolment(save):
    stream = save("claimed,hold,latency\n007,1,2\n", name="stream.csv")
    with pytest.raises(
        InputError, match=r"stream\.csv: .* lacks 'flight'; it has 'latency' instead"
    ):
        open_origin(SourceSpec.of(save(CLEAN), stream), 0)


@given(st.floats(-1e30, 1e30), st.sampled_from(".,"))
def test_numbers_are_read_exactly(value, mark):
    assert parse_number(repr(value).replace(".", mark), mark) == value


@pytest.mark.parametrize(("cell", "mark"), [("1,234.5", "."), ("1.234,5", ","), ("1 234,5", ",")])
def test_digit_groups(cell, mark):
    assert parse_number(cell, mark) == 1234.5


def test_a_table_with_claims_keeps_them_and_its_order(save):
    rows = [("a", "a")] * 6 + [("b", "a"), ("a", "a")]
    text = "subject,claimed,hold\n" + "".join(f"{s},{c},{i}\n" for i, (s, c) in enumerate(rows))
    enrolment, stream = open_origin(SourceSpec.of(save(text)), 0)
    assert {name: len(samples) for name, samples in enrolment.people.items()} == {"a": 5}
    assert [(a.row, a.truth, a.claimed) for a in stream] == [
        (7, "a", "a"),
        (8, "b", "a"),
        (9, "a", "a"),
    ]


@needs_real_data
def test_the_cmu_file_opens_as_it_is():
    enrolment, stream = open_origin(SourceSpec.of(CMU), 0)
    assert len(enrolment.features) == 31
    assert [len(samples) for samples in enrolment.people.values()] == [50] * 51
    arrivals = list(stream)
    assert len({arrival.row for arrival in arrivals}) == 51 * 350
    assert (np.diff([int(arrival.context["sessionIndex"]) for arrival in arrivals]) >= 0).all()
    assert np.mean([a.claimed != a.truth for a in arrivals]) == pytest.approx(0.3, abs=0.02)


def test_a_large_file_streams_and_reads_as_a_small_one(save, monkeypatch):
    text = CLEAN.replace("007", '"0\n07"')
    small = read_enrolment(save(text))
    monkeypatch.setattr("rlgui.inputs.tables.text.HELD_BYTES", 64)
    large = read_enrolment(save(text))
    assert large.people["0 07"].tolist() == small.people["0 07"].tolist() == EXPECTED
    monkeypatch.setattr("rlgui.inputs.tables.text.MAX_LINES", 5)
    with pytest.raises(InputError, match="limit of 5 rows"):
        read_enrolment(save(text))


def test_a_workbook_keeps_ids_as_shown_and_rows_as_numbered(tmp_path, save):
    book = openpyxl.Workbook()
    for row in (["Timings"], [], ["User", "hold"], *([7, 0.1 * n] for n in range(1, 6))):
        book.active.append(row)
    for cell in book.active["A"][3:]:
        cell.number_format = "000"
    book.save(tmp_path / "a.xlsx")
    assert list(read_enrolment(tmp_path / "a.xlsx").people) == ["007"]
    book.active["B6"] = "slow"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="row 6: 'hold' is 'slow'"):
        read_enrolment(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="is damaged"):
        read_enrolment(save(CLEAN, name="b.xlsx"))


def test_chosen_roles_go_before_guesses(save):
    path = save(CLEAN.replace("subject", "badge").replace("hold", "rep"))
    enrolment = read_enrolment(path, badge="person", rep="feature", **{"fl*": "ignore"})
    assert (list(enrolment.people), enrolment.features) == (["José Müller", "007"], ("rep",))
    with pytest.raises(InputError, match="no column 'typo' to take as ignore"):
        open_origin(SourceSpec.of(path, roles={"badge": "person", "typo": "ignore"}))
    with pytest.raises(InputError, match="only one column can be the person"):
        read_enrolment(path, badge="person", flight="person")


def test_a_label_beside_a_claim_is_not_taken_for_the_truth(save):
    stream = save("claimed,label,hold,flight\n007,1,1,2\n", name="stream.csv")
    (arrival,) = open_origin(SourceSpec.of(save(CLEAN), stream))[1]
    assert (arrival.truth, arrival.context) == (None, {"label": "1"})


def test_one_table_is_replayed_in_the_order_of_its_dates(save):
    rows = "".join(f"a,2026-03-{day:02} 09:00,{day}\n" for day in range(7, 0, -1))
    enrolment, stream = open_origin(SourceSpec.of(save("user,Date,hold\n" + rows)))
    assert enrolment.people["a"].ravel().tolist() == [1, 2, 3, 4, 5]
    assert [arrival.values[0] for arrival in stream] == [6, 7]


def ordered(save, times):
    """The rows' places in the file, in time order, and the warnings."""
    rows = "".join(f"p,{time},{at}\n" for at, time in enumerate(times))
    layout = Layout(read_text(save(f"subject,time,hold\n{rows}")), {})
    return [int(row.cells[2]) for row in in_time_order(layout)], layout.warnings


@pytest.mark.parametrize(
    "times",
    [
        ["01.04.2026", "02.03.2026", "03.03.2026"],
        ["01/04/2026 09:00", "02/03/2026 09:00", "13/03/2026 09:00"],
        ["4/1/26 9:00 AM", "3/2/26 9:00 AM", "3/13/26 9:00 AM"],
        ["2026-04-01", "2026-03-02", "2026-03-03"],
        ["03/02/2026 00:01", "01/02/2026 23:59", "02/02/2026 00:01"],
    ],
)
def test_a_columns_dates_are_all_read_one_way(save, times):
    assert ordered(save, times) == ([1, 2, 0], [])


def test_dates_that_give_no_sure_order_leave_the_files_own(save):
    places, [warning] = ordered(save, ["01/04/2026", "02/03/2026", "03/03/2026"])
    assert (places, "the day or the month first" in warning) == ([0, 1, 2], True)
    for odd in ("", "morning"):
        assert ordered(save, ["2026-04-01", odd, "2026-03-03"])[0] == [0, 1, 2]


def test_features_that_differ_only_in_case_are_found_in_any_order(save):
    enrolled = read_enrolment(save("subject,hold a,hold A\n" + "p,1,2\np,3,4\n" * 3))
    stream = Layout(read_text(save("claimed,hold A,hold a\np,2,1\n", name="stream.csv")), {})
    values = stream.table.numbers(next(stream.table.rows()), stream.match(enrolled.features))
    assert values.tolist() == enrolled.people["p"][0].tolist()


def test_a_point_that_may_mark_thousands_in_a_feature_is_refused(save):
    with pytest.raises(InputError, match=r"'1\.043' could mark thousands"):
        read_enrolment(save("subject;hold\n" + "p;987\np;1.043\n" * 3))


def test_a_sparse_row_and_a_total_are_left_out_and_named(save):
    text = CLEAN.replace("007", "007,,NaN\n007", 1) + "Total,1,2\n"
    enrolment = read_enrolment(save(text))
    assert enrolment.people["007"].tolist() == EXPECTED
    total, sparse = enrolment.warnings
    assert "row 13: begins with 'Total'" in total
    assert "The first is row 7" in sparse


def test_a_stray_byte_in_utf_8_is_named_and_changes_no_name(tmp_path):
    (tmp_path / "a.csv").write_bytes(CLEAN.encode() + "Zoé,1,2\n".encode("latin-1"))
    with pytest.raises(InputError, match="row 12: is UTF-8, but for a letter"):
        read_enrolment(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("cells", "seconds"),
    [
        (["2026-03-01T09:30:00Z", "Sun Mar 01 2026 10:30:01 GMT+0100 (Central European Time)"], 1),
        (["2026-03-01 09:30:00 UTC", "2026-03-01 04:30:02 UTC-0500"], 2),
        (["11:59:59 PM", "12:00:02 AM"], 3),
    ],
)
def test_zones_and_times_of_day(save, cells, seconds):
    table = Layout(read_text(save("subject,time\n" + "".join(f"p,{c}\n" for c in cells))), {}).table
    first, second = map(TimeColumn(table, 1), table.rows())
    assert second - first == seconds
    assert ("PM" in cells[0]) == (first < 86_400)


def test_a_spreadsheets_numbers_of_days_are_named(save):
    assert "numbers of days" in ordered(save, ["46083.5", "46082.5"])[1][0]


def test_a_short_year_that_could_stand_first_is_not_guessed(save):
    places, [warning] = ordered(save, ["26-03-02", "26-03-01"])
    assert (places, "the year first or last" in warning) == ([0, 1], True)


def test_columns_are_given_by_number_with_a_header_or_none(save):
    unnamed = read_enrolment(save(CLEAN.partition("\n")[2]), **{"1": "person"})
    named = read_enrolment(save(CLEAN.replace("subject", "who")), **{"1": "person"})
    assert np.fliplr(unnamed.people["José Müller"]).tolist() == EXPECTED
    assert named.people["José Müller"].tolist() == EXPECTED


def test_one_feature_far_from_a_thin_enrolment_is_no_sign_of_other_units():
    ranges, names = Ranges.of(8, [np.linspace(0.1, 0.2, 40).reshape(5, 8)]), list("abcdefgh")
    rows = np.full((5, 8), 0.15)
    assert not other_units(ranges, rows * [12, *[1] * 7], names)
    assert "1,000 times too large in 'a'" in other_units(ranges, rows * [1000, *[1] * 7], names)[0]
    assert "10 times too large" in other_units(ranges, rows * 9.8, names)[0]
