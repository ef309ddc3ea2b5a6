import gzip
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import long_csv, seasonal_counts

import epihorizon as eh
from epihorizon.core.data import reader, uploads
from epihorizon.core.data.reader import frames

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

TRUTH = seasonal_counts(30, ["São Paulo", "Zürich"]) * 20.25
TRUTH.iloc[4, 0] = np.nan


def read(text, **choices):
    return eh.read(text.encode() if isinstance(text, str) else text, **choices)


def notes(frame):
    return " ".join(frame.attrs["notes"])


def assert_same(frame, expected):
    assert [name.lower() for name in frame] == [name.lower() for name in expected]
    assert frame.index.tolist() == expected.index.tolist()
    np.testing.assert_allclose(frame, expected)


def laid_out(layout, spell):
    table = TRUTH.set_axis(TRUTH.index.strftime(spell))
    if layout == "long":
        rows = table.melt(ignore_index=False).reset_index().to_numpy().tolist()
        return [["Date", "Region", "Cases"], *rows[::-1]]
    table = table if layout == "wide" else table.T
    return [["Date" if layout == "wide" else "Region", *table], *table.reset_index().to_numpy().tolist()]


@pytest.mark.slow
@given(
    layout=st.sampled_from(["long", "wide", "dates as columns"]),
    spell=st.sampled_from(
        ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%Y%m%d", "%Y-%m-%dT00:00:00Z"]
    ),
    separator=st.sampled_from(",;\t|"),
    marks=st.sampled_from([("", "."), (",", "."), ("", ","), (".", ","), ("\u00a0", ",")]),
    missing=st.sampled_from(["", "NA", "X", "-", "<5", "*", "#N/A"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    newline=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    above=st.sampled_from([[], [["Weekly report"], []], [["Exported", "2026-01-01"]], [["# from the registry, v2"]]]),
    below=st.sampled_from([[], [[], ["Source: ministry; provisional"]]]),
    case=st.sampled_from([str, str.upper, str.lower]),
)
def test_a_table_reads_the_same_however_it_is_saved(
    layout, spell, separator, marks, missing, encoding, newline, above, below, case
):
    def cell(value):
        if isinstance(value, float):
            value = (
                missing if np.isnan(value) else f"{value:,.2f}".translate(dict(zip(map(ord, ",."), marks, strict=True)))
            )
        return f'"{value}"' if separator in value else value

    rows = [*above, *laid_out(layout, spell), *below]
    assert_same(read(case(newline.join(separator.join(map(cell, row)) for row in rows)).encode(encoding)), TRUTH)


@pytest.mark.parametrize("layout", ["long", "wide", "dates as columns"])
def test_excel_and_parquet(layout):
    header, *rows = laid_out(layout, "%Y-%m-%d")
    table, workbook = pd.DataFrame(rows, columns=header), io.BytesIO()
    if "Date" in table:
        table["Date"] = pd.to_datetime(table["Date"])
    with pd.ExcelWriter(workbook) as writer:
        pd.DataFrame({"About": ["Made up"]}).to_excel(writer, sheet_name="Notes")
        table.to_excel(writer, sheet_name="Data", startrow=2, startcol=1, index=False)
    assert_same(read(workbook.getvalue()), TRUTH)
    assert_same(read(table.to_parquet()), TRUTH)


CELLS = [
    "",
    "date",
    "week",
    "year",
    "month",
    "state",
    "cases",
    "Total",
    "start date",
    "end date",
    "2020",
    "202053",
    "2021-W53",
]
CELLS += [
    "2020-01-05",
    "2020-01-12",
    "13/01/20",
    "1/2/20",
    "0001-01-01",
    "9999-12-31",
    "5",
    "0",
    "1.5",
    "1,234",
    "1e999",
    "x",
    '"',
    "²",
]


@pytest.mark.slow
@given(
    st.lists(st.lists(st.sampled_from(CELLS), max_size=5), max_size=8),
    st.sampled_from([[], ["date,state,cases"], ["year,week,a,b"], ["start date,end date,value"], ["state,2020,2021"]]),
    st.sampled_from(
        [
            {},
            {"rows": "cases"},
            {"add_rows": True},
            {"per": "month"},
            {"cumulative": True},
            {"time": ["state", "cases"]},
        ]
    ),
)
def test_any_table_gives_data_or_a_sentence(rows, header, choices):
    outcome = reader.read(
        "\n".join(header + [",".join(row) for row in rows]).encode(), reader.Choices(**choices)
    ).outcome
    assert (
        str(outcome).endswith((".", "?"))
        if isinstance(outcome, eh.InputError)
        else outcome.table.index.is_monotonic_increasing
    )


@given(
    st.sampled_from([b"", b"PAR1", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\xff\xfe", b"%PDF-1.4"]),
    st.binary(max_size=200),
)
def test_any_bytes_give_a_sentence(start, rest):
    with pytest.raises(eh.InputError):
        read(start + rest)


@pytest.mark.parametrize(
    ("text", "choices", "first", "periods"),
    [
        ("year,week,n\n2014,52,1\n2014,53,2\n2015,2,3", {}, "2014-12-21", 4),
        ("year,week,n\n2015,52,1\n2015,53,2\n2016,1,3", {}, "2015-12-21", 3),
        ("week,year,n\n14,2026,1\n15,2026,2", {"weeks": "iso"}, "2026-03-30", 2),
        ("week,n\n2026-W14,1\n2026-W16,2", {}, "2026-03-30", 3),
        ("epiweek,n\n202614,1\n202615,2", {}, "2026-04-05", 2),
        ("week ending,n\n2026-01-10,1\n2026-01-24,2\n2026-01-31,2", {}, "2026-01-04", 4),
        ("month,n\n2025-11,1\n2026-02,2", {}, "2025-11-01", 4),
        ("year,month,n\n2025,Nov,1\n2026,January,2", {}, "2025-11-01", 3),
        ("date,n\n2025-01-31,1\n2025-02-28,2\n2025-04-30,2", {}, "2025-01-01", 4),
        ("quarter,n\n2025-Q3,1\n2026-Q1,2", {}, "2025-07-01", 3),
        ('year,week,n\n"2,019",52,1\n"2,020",1,2', {}, "2019-12-22", 2),
        ("year,n\n2019,1\n2021,2", {}, "2019-01-01", 3),
        ("date,n\n46023,1\n46024,2", {}, "2026-01-01", 2),
        ("date,n\n01/02/2024,1\n01/03/2024,2", {"dates": "day-first"}, "2024-02-01", 2),
        ("week,n\n2026-01-05 to 2026-01-11,1\n2026-01-19 to 2026-01-25,2", {"per": "week"}, "2026-01-05", 3),
        ('week,n\n"Dec 28 - Jan 3, 2026",1\n"Jan 4-10, 2026",2', {}, "2025-12-28", 2),
        ("Woche,n\n29.12.2025 - 04.01.2026,1\n05.01.2026 - 11.01.2026,2", {}, "2025-12-29", 2),
        ("mois,n\nfévrier 2025,1\naoût 2025,2", {}, "2025-02-01", 7),
        ("Datum,n\n3. März 2025,1\n10. März 2025,2", {}, "2025-03-03", 2),
        ("año,mes,n\n2025,enero,1\n2025,Abril,2", {}, "2025-01-01", 4),
        ("data,n\n5 de outubro de 2025,1\n12 de outubro de 2025,2", {}, "2025-10-05", 2),
        ("week ending,n\n2026-01-09,1\n2026-01-16,2", {}, "2026-01-03", 2),
        ("week_end_date,n\n2026-01-05,1\n2026-01-12,2", {}, "2025-12-30", 2),
        ("2026-01-04,5\n2026-01-11,7", {}, "2026-01-04", 2),
    ],
)
def test_time_spellings_and_absent_periods(text, choices, first, periods):
    frame = read(text, **choices)
    assert (str(frame.index[0].date()), len(frame)) == (first, periods)
    assert frame.count().sum() == len(text.splitlines()) - (not text[0].isdigit())


AGES = "date,state,age,cases\n2026-01-04,A,young,3\n2026-01-04,A,old,3\n2026-01-04,B,old,1\n2026-01-11,A,old,2\n"
MIXED = "start,end,kind,n\n2019-01-01,2019-12-31,Year,90\n2020-01-01,2020-01-31,Month,8\n2020-02-01,2020-02-29,Month,9"


@pytest.mark.parametrize(
    ("text", "choices", "cause"),
    [
        ("", {}, "empty"),
        ("date,n\n01/02/2024,1\n01/03/2024,2", {}, "day-first or month-first"),
        ("date,n\n13/02/2024,1\n02/14/2024,2", {}, "one way"),
        ("date;n\n2024-01-01;1.234\n2024-01-02;987", {}, "point or comma"),
        ("date,n\n2024-01-01,1\n2024-01-02,3\n2024-01-03,1O", {}, "“1O” in row 4"),
        (AGES, {}, "differ in “age”"),
        (AGES.replace("cases", "rate"), {"add_rows": True}, "never added"),
        (AGES.replace("young,3", "Total,9"), {"add_rows": True}, "twice"),
        (AGES, {"where": {"age": "middle"}}, "holds “young”, “old”"),
        (AGES, {"value": "count"}, "no column “count”"),
        (MIXED, {}, "different lengths.*“kind”"),
        (long_csv(TRUTH).decode().replace("1990-03-04", "2090-03-04"), {}, "2090-03-04.*mistyped"),
        ("date,n\n1020-01-01,1\n2020-01-01,2\n2020-01-02,2", {}, "mistyped"),
        ("a,b\nx,y", {}, "No dates"),
        ("date,state,n\n" + "".join(f"2026-01-04,P{n},1\n" for n in range(5_001)), {}, "limit is 5,000"),
    ],
    ids=lambda case: case[:30] if isinstance(case, str) else "",
)
def test_what_is_ambiguous_or_wrong_is_named(text, choices, cause):
    with pytest.raises(eh.InputError, match=cause):
        read(text, **choices)


def test_repeated_rows_are_filtered_or_added_on_request():
    assert read(AGES, where={"AGE": "Old"})["A"].tolist() == [3, 2]
    assert read(AGES, add_rows=True)["A"].tolist() == [6, 2]
    repeated = read(AGES.replace("young", "old"))
    assert repeated["A"].tolist() == [3, 2] and "1 exact repeat" in notes(repeated)


def test_totals_are_kept_and_empty_places_left_out_aloud():
    frame = read("County,2020,2021,Total\nA,1,2,3\nB,-,-,-\nC,3,1,4\nTotal,4,3,7\nSource: somewhere")
    assert frame.to_dict("list") == {"A": [1, 2], "C": [3, 1], "Total": [4, 3]}
    assert all(words in notes(frame) for words in ("pooled results: “Total”", "no values: “B”", "footnotes"))


def test_places_in_two_columns_stay_apart():
    frame = read(
        "date,state,county,cases\n2026-01-04,OH,Lake,1\n2026-01-04,IN,Lake,2\n2026-01-04,OH,Knox,3\n2026-01-04,OH,Erie,4"
    )
    assert frame.iloc[0].to_dict() == {"Erie, OH": 4, "Knox, OH": 3, "Lake, IN": 2, "Lake, OH": 1}


def test_a_line_list_is_counted_with_zeros():
    frame = read("case_id,age,onset\n1,34,2026-01-05\n2,8,2026-01-05\n3,51,NA\n4,60,2026-01-20")
    assert frame["Cases"].tolist() == [2, 0, 1] and "1 undated row" in notes(frame)


def test_running_totals_become_increases():
    counts = seasonal_counts(160)
    with pytest.warns(UserWarning, match="running totals"):
        assert_same(read(long_csv(counts.cumsum())), counts[1:])
    years = (counts.index + pd.Timedelta(days=3)).year
    assert_same(read(long_csv(counts.groupby(years).cumsum())), counts[1:])
    assert_same(read(long_csv(counts.cumsum()), cumulative=False), counts.cumsum())


@pytest.mark.parametrize("season", ["2021-22", "2021/2022", "2021"])
def test_seasons_run_across_new_year(season):
    text = f"Season,Week,n\n{season},51,1\n{season},52,2\n{season},1,3"
    with pytest.raises(eh.InputError, match="season_start"):
        read(text)
    frame = read(text, season_start=40)
    assert frame["n"].tolist() == [1, 2, 3] and str(frame.index[-1].date()) == "2022-01-02"


@pytest.mark.parametrize(
    "text", ["Year,Jan,Feb,Mar,Apr\n2020,4,2,3,1\n2021,5,1,7,2", "Month,2020,2021\n1,4,5\n2,2,1\n3,3,7\n4,1,2"]
)
def test_a_grid_of_years_is_one_series(text):
    series = read(text).squeeze()
    assert series.dropna().tolist() == [4, 2, 3, 1, 5, 1, 7, 2] and len(series) == 16


def test_merged_labels_belong_to_each_of_their_rows():
    workbook, saved = openpyxl.Workbook(), io.BytesIO()
    for row in [["Region", "Year", "Week", "n"], ["A", 2020, 1, 5], [None, None, 2, 3], ["B", None, 1, 4]]:
        workbook.active.append(row)
    for cells in ("A2:A3", "B2:B4"):
        workbook.active.merge_cells(cells)
    workbook.save(saved)
    assert read(saved.getvalue()).sum().to_dict() == {"A": 8, "B": 4}


def test_subtotals_missing_codes_and_grouped_headers():
    assert read(
        "year,area,n\n2020,A,1\n2021,A*,-99\n2022,A,2\n2020,North subtotal,1\n2020,Statewide,1"
    ).count().to_dict() == {"A": 2, "North subtotal": 1, "Statewide": 1}
    assert list(read(",North,,South,\nYear,Cases,Deaths,Cases,Deaths\n2020,5,1,7,0", value="South Cases").sum()) == [7]


def test_the_lower_of_two_header_rows_names_the_columns():
    frame = read("Details,Values\nWeek ending,cases\n2025-01-05,22\n2025-01-12,17")
    assert frame["cases"].tolist() == [22, 17] and str(frame.index[0].date()) == "2024-12-30"


def test_look_alike_characters():
    frame = read("year,state,n\n2020.0,Gene\u0300ve,\uff11\uff12\n2021.0,GEN\u00c8VE.,34\u00b9")
    assert frame.to_dict("list") == {"Genève": [12, 34]}


def test_another_encoding_can_be_named():
    assert list(read("date,state,n\n2026-01-04,Москва,1".encode("cp1251"), encoding="cp1251")) == ["Москва"]


def test_oversized_files_are_refused_before_they_are_unpacked(monkeypatch):
    workbook, saved = openpyxl.Workbook(), io.BytesIO()
    workbook.active["A1"], workbook.active["XFD1048576"] = "date", 1
    workbook.save(saved)
    with pytest.raises(eh.InputError, match="30,000,000 cells"):
        read(saved.getvalue())
    monkeypatch.setattr(reader.limits, "MAX_UNPACKED_BYTES", 2**20)
    with zipfile.ZipFile(saved, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", bytes(2**21))
    with pytest.raises(eh.InputError, match="unpacks to more than 1 MB"):
        read(saved.getvalue())
    with pytest.raises(eh.InputError, match="larger than 100 MB"):
        read(bytes(reader.limits.MAX_FILE_BYTES + 1))


@pytest.mark.slow
@pytest.mark.parametrize("first", ["1500-01-07", "1665-01-04", "2188-01-06"])
@pytest.mark.parametrize("step", [1, 7])
def test_dates_from_1500_to_2200_work_everywhere(first, step, home):
    days = np.datetime64(first) + np.arange(0, 4_400, step).astype("timedelta64[D]")
    counts = np.random.default_rng(0).poisson(50, len(days))
    frame = read("date,n\n" + "".join(f"{day},{count}\n" for day, count in zip(days, counts, strict=True)))
    assert frame["n"].tolist() == counts.tolist() and str(frame.index[0].date()) == first
    stored = uploads.save(frames.to_dataset(frame), "Bills", {}, "someone")
    assert_same(eh.load(stored.id), frame)
    for analysis in ("rolling", "length", "compare", "vaccine", "forecast"):
        result = eh.analyse(analysis, stored.id, start=first[:4])
        assert result.findings and eh.figure(result).to_json()
    assert len(eh.rolling(frame, period="2-week")) > 200


@pytest.mark.filterwarnings("error::DeprecationWarning", "error::FutureWarning")
def test_calendars_use_nothing_that_is_deprecated():
    dataset = frames.to_dataset(read("year,week,n\n2020,53,1\n2021,1,2"))
    assert dataset.years.tolist() == [2020, 2021] and str(dataset.last_day.date()) == "2021-01-09"


def test_a_compressed_csv(monkeypatch):
    assert_same(read(gzip.compress(long_csv(TRUTH))), TRUTH)
    with pytest.raises(eh.InputError, match="damaged"):
        read(gzip.compress(long_csv(TRUTH))[:-20])
    monkeypatch.setattr(reader.limits, "MAX_UNPACKED_BYTES", 2**20)
    with pytest.raises(eh.InputError, match="unpacks to more than 1 MB"):
        read(gzip.compress(bytes(2**21)))


def test_a_wide_file_at_the_limit_of_places():
    names = [f"The United Parishes of Upper and Lower Something-on-the-Wold, number {n}" for n in range(5_000)]
    table = seasonal_counts(3, names)
    assert_same(read(table.to_csv(index_label="date")), table)


@pytest.mark.parametrize("months_in_columns", [True, False])
def test_a_grid_of_years_for_several_places(months_in_columns):
    months = ["janv.", "févr.", "mars", "avr.", "mai", "juin", "juil.", "août", "sept.", "oct.", "nov.", "déc."]
    counts = np.random.default_rng(0).poisson(30, (2, 36))
    index = pd.MultiIndex.from_product([["A", "B"], [2019, 2020, 2021], months], names=["pays", "année", "mois"])
    grid = pd.Series(counts.ravel(), index).unstack("mois" if months_in_columns else "année", sort=False)
    frame = read(grid.assign(Total=grid.sum(axis=1)).to_csv())
    assert frame.to_dict("list") == {"A": counts[0].tolist(), "B": counts[1].tolist()}
    assert str(frame.index[0].date()) == "2019-01-01"


def test_a_grid_that_starts_in_mid_year_is_asked_about():
    text = "Year,Nov,Dec,Jan,Feb\n2020,1,2,3,4\n2021,5,6,8,7"
    with pytest.raises(eh.InputError, match="season_start=11"):
        read(text)
    assert read(text, season_start=11).squeeze().dropna().tolist() == [1, 2, 3, 4, 5, 6, 8, 7]


def test_a_grid_of_weeks_has_a_week_53_only_where_the_year_does():
    rows = [f"{week},{week % 7 + 1 if week < 53 else 0},{week % 5 + 1}" for week in range(1, 54)]
    frame = read("\n".join(["Week,2019,2020", *rows]))
    assert len(frame) == frame.count().sum() == 105 and frame.iloc[-1, 0] == 4


@pytest.mark.parametrize("spelling", ["%d/%m/%Y", "%m/%d/%Y", "%d%b%Y:00:00:00"])
def test_the_first_of_each_month_needs_no_question(spelling):
    months = pd.date_range("2022-01-01", periods=24, freq="MS")
    rows = pd.DataFrame({"date": months.strftime(spelling), "cases": np.arange(24) % 5})
    assert read(rows.to_csv(index=False)).index.tolist() == months.tolist()


def test_cases_per_week_are_counts():
    assert read("week,NumberCasesPerWeek\n2024-W01,3\n2024-W02,1").attrs["measure"] == "counts"
    assert read("week,Cases per million per week\n2024-W01,3\n2024-W02,1").attrs["measure"] == "rates"


@pytest.mark.parametrize("code", [-1, -9])
def test_a_negative_code_for_suppressed_counts_is_missing(code):
    counts = seasonal_counts(52)
    assert_same(read(long_csv(counts.mask(counts < 15, code))), counts.mask(counts < 15))


def test_a_few_revisions_are_no_code():
    counts = seasonal_counts(52) % 3
    counts.iloc[[5, 9, 20, 30], 0] = -1
    assert_same(read(long_csv(counts)), counts)


def test_whole_percentages_are_rates():
    assert read("week,Positivity\n2024-W01,3%\n2024-W02,12%").attrs["measure"] == "rates"


def test_row_numbers_from_r_shift_no_headings():
    rows = pd.read_csv(io.BytesIO(long_csv(seasonal_counts(30))))
    frame = read(rows.set_axis(rows.index + 1).to_csv(sep="\t", index_label=False), time="date", value="cases")
    assert_same(frame, seasonal_counts(30))


@pytest.mark.parametrize("order", [1, -1])
def test_a_year_that_turns_in_week_40_is_a_season(order):
    weeks = [*range(40, 53), *range(1, 40)]
    rows = pd.DataFrame({"Year": np.repeat([2021, 2022], 52), "Week": 2 * weeks, "cases": np.arange(104) % 5})
    text = rows[::order].to_csv(index=False)
    with pytest.raises(eh.InputError, match="season_start=40"):
        read(text)
    assert read(text, season_start=40)["cases"].tolist() == rows["cases"].tolist()


@pytest.mark.parametrize("row", ["1,204,7", "7,1,204", "7,12,5"])
def test_a_number_split_by_an_unquoted_comma_is_refused(row):
    with pytest.raises(eh.InputError, match="Line 4 has more cells than the header"):
        read(f"Weekly cases\ndate,North,South\n2024-01-07,5,6\n2024-01-14,{row}\n2024-01-21,8,9\n")


@pytest.mark.parametrize(("ending", "aside"), [(",", ",113"), ("", ",revised")])
def test_a_remark_beside_the_table_is_no_split_number(ending, aside):
    text = f"date,cases{ending}\n2024-01-07,5{ending}\n2024-01-14,100{aside}\n2024-01-21,8{ending}\n"
    assert read(text)["cases"].tolist() == [5, 100, 8]


@pytest.mark.parametrize(
    ("months", "first"),
    [
        (["NİSAN 2025", "MAYIS 2025", "HAZİRAN 2025"], "2025-04-01"),
        (["Jänner 2025", "Feber 2025", "Mrz 25"], "2025-01-01"),
        (["agosto 2025", "setiembre 2025", "octubre 2025"], "2025-08-01"),
        (["21-Dec", "22-Jan", "22-Feb"], "2021-12-01"),
    ],
)
def test_months_as_they_are_written(months, first):
    rows = pd.DataFrame({"Ashwick": [5, 3, 4], "Corven": [1, 7, 2]}, months)
    for table in (rows, rows.T):
        assert read(table.to_csv()).index.tolist() == pd.date_range(first, periods=3, freq="MS").tolist()


@pytest.mark.parametrize("step", ["D", "7D"])
def test_days_with_no_year_are_no_months(step):
    days = pd.date_range("2022-01-10", "2022-12-20", freq=step).strftime("%d-%b")
    with pytest.raises(eh.InputError, match="No dates"):
        read(pd.DataFrame({"date": days, "cases": 5}).to_csv(index=False))


@pytest.mark.parametrize("time", [["2024-01-07", "2024-01-14", "2024-01-21", "2024-01-28"], [2020, 2021, 2022, 2023]])
@pytest.mark.parametrize("aside", ["mean,4.5", "mean,4.5,least,3,most,6,sum,18"])
def test_a_calculation_beside_the_table_hides_no_header(time, aside):
    text = f"Weekly report\nwhen,flu\n{time[0]},5\n{time[1]},3,,{aside}\n{time[2]},4\n{time[3]},6"
    assert read(text).to_dict("list") == {"flu": [5, 3, 4, 6]}


@pytest.mark.parametrize("above", ["# date,flu", "Weekly report"])
def test_a_row_above_columns_with_no_names_is_asked_about(above):
    text = f"{above}\n2024-01-07,5\n2024-01-14,3\n2024-01-21,4"
    with pytest.raises(eh.InputError, match="header=1 or header=0"):
        read(text)
    assert read(text, header=0).to_dict("list") == {"Column 2": [5, 3, 4]}
    assert read(text, header=1).to_dict("list") == {"flu" if "flu" in above else "Column 2": [5, 3, 4]}


def test_numbered_districts_with_one_value_a_row_stay_apart():
    districts = np.random.default_rng(0).integers(0, 14, 200)
    cells = pd.DataFrame(np.where(np.eye(14)[districts], 2, np.nan), pd.date_range("2024-01-01", periods=200))
    assert read(cells.set_axis(range(1, 15), axis=1).to_csv(), absent="zero").shape == (200, 14)


@pytest.mark.parametrize(("zone", "spelling"), [("Europe/Paris", "%Y-%m-%dT%H:%M:%S.000Z"), ("Europe/Kyiv", None)])
def test_local_midnights_in_utc_keep_their_days(zone, spelling):
    days = pd.date_range("2024-03-01", periods=300)
    rows = pd.DataFrame({"date": days.tz_localize(zone).tz_convert("UTC"), "cases": np.arange(300) % 5})
    for file in (rows.to_csv(index=False, date_format=spelling), rows):
        assert read(file).index.tolist() == days.tolist()


@pytest.mark.parametrize(("closing", "months"), [("-,-,-", 24), ("-,,", 22), (",,", 21)])
def test_closing_dashes_are_zeros_but_a_grids_blank_end_is_not(closing, months):
    grid = f"Year,{','.join(map(str, range(1, 13)))}\n2020,{'3,-,1,' * 3}3,-,1\n2021,{'3,-,1,' * 3}{closing}"
    assert len(read(grid, absent="zero")) == months
    columns = ",".join(pd.date_range("2020-01-01", periods=24, freq="MS").strftime("%Y-%m"))
    assert len(read(f"Place,{columns}\nAshwick,{'3,-,1,' * 7}{closing}", absent="zero")) == months


def test_dashes_laid_out_for_the_future_are_no_zeros():
    months = pd.date_range(pd.Timestamp.today().date() - pd.DateOffset(months=8), periods=12, freq="MS")
    assert len(read(f"Place,{','.join(months.strftime('%Y-%m'))}\nAshwick,3,1,4{',-' * 9}", absent="zero")) == 3


@pytest.mark.parametrize("mark", ["<5", "*"])
def test_suppressed_counts_are_refused_as_such(mark):
    counts = seasonal_counts(156, ["cases"]).astype(int).astype(str)
    counts.iloc[np.r_[:60, 75:156]] = mark
    frame = read(counts.to_csv())
    assert (len(frame), frame["cases"].count()) == (156, 15)
    for analysis in ("rolling", "compare", "forecast"):
        with pytest.raises(eh.InputError, match="suppressed"):
            eh.analyse(analysis, frame)
    with pytest.raises(eh.InputError, match="suppressed"):
        read(counts.assign(cases=mark).to_csv())
