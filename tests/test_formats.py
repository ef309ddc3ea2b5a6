"""Files as analysts bring them: made-up look-alikes, and real exports that are not in this repository."""

import re
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import epihorizon as eh
from epihorizon.cli import main
from epihorizon.core.data import reader
from epihorizon.core.data.reader import filters, frames

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

MADE_UP = Path(__file__).parent / "formats"
GIARDIASIS = {"value": "Giardiasis, Current week"}
ILI = {"indicator": "ILIconsultationrate", "age": "total"}
WEEKLY = {"PartOfCumulativeCountSeries": 0}


def by_answering(file, choices):
    """Read with no choices at first. Each of these must be asked for and offered, and nothing else may be asked."""
    right = reader.Choices(**choices)
    given = {}
    while isinstance(question := reader.read(file.read_bytes(), reader.Choices(**given)).outcome, eh.InputError):
        fitting = [
            answer.choices
            for answer in question.answers
            if all(getattr(reader.Choices(**answer.choices), name) == getattr(right, name) for name in answer.choices)
        ]
        assert fitting, question
        given |= fitting[0]
    assert reader.Choices(**given) == right
    return eh.read(file, **given)


@pytest.mark.parametrize(
    ("file", "choices", "place", "periods", "first", "total"),
    [
        ("cdc_fluview_ilinet.csv", {"value": "ILITOTAL"}, "Texas", 815, "2010-10-03", 1_019_233),
        ("tycho_v2_west_nile.csv", {"where": WEEKLY, "absent": "missing"}, "TEXAS", 22, "2010-04-04", 70),
        ("nndss_table2_2017.csv", GIARDIASIS | {"absent": "zero"}, "OHIO", 52, "2017-01-01", 361),
        ("nndss_table2_2017.csv", GIARDIASIS | {"absent": "zero"}, "IOWA", 52, "2017-01-01", 3),
        ("ecdc_erviss_ili_ari.csv", {"where": ILI}, "Belgium", 254, "2021-06-21", 48_645.7),
        ("jhu_confirmed_global.csv", {}, "Italy", 352, "2020-01-23", 2_237_890),
        ("sentinelles_ili_france.csv", {}, "France", 1_832, "1984-10-29", 113_099_387),
        ("infodengue_fortaleza.csv", {}, "casos", 575, "2013-12-29", 271_916),
        ("opendengue_national_searo.csv", {"where": {"T_res": "Month"}}, "THAILAND", 195, "2009-01-01", 1_036_161),
        ("tennessee_covid_daily.xlsx", {}, "NEW_CASES", 1_774, "2020-03-05", 2_821_399),
        ("linelist_ebola_simulated.csv", {}, "Cases", 102, "2013-12-29", 3_736),
        ("hungary_chickenpox_dayfirst.csv", {}, "BUDAPEST", 522, "2005-01-03", 52_850),
        ("datasus_dengue_annual_latin1.csv", {}, "420910 JOINVILLE", 4, "2018-01-01", 25_229),
    ],
)
def test_right_reading(formats, file, choices, place, periods, first, total):
    series = by_answering(formats / file, choices)[place].dropna()
    assert (len(series), str(series.index[0].date()), series.sum()) == (periods, first, pytest.approx(total))


@pytest.mark.parametrize(
    ("file", "named"),
    [
        ("ecdc_erviss_ili_ari.csv", "“indicator”, “age”"),
        ("tycho_v2_west_nile.csv", "PartOfCumulativeCountSeries"),
        ("opendengue_national_searo.csv", "T_res"),
    ],
)
def test_mixed_rows_name_their_filter(formats, file, named):
    with pytest.raises(eh.InputError, match=named):
        eh.read(formats / file)


def test_what_is_announced(formats):
    cases = eh.read(formats / "linelist_ebola_simulated.csv")
    assert cases["Cases"].max() == 335 and "1,264 undated rows" in " ".join(cases.attrs["notes"])
    assert (eh.read(formats / "jhu_confirmed_global.csv")["Italy"] < 0).sum() == 1
    giardiasis = eh.read(formats / "nndss_table2_2017.csv", **GIARDIASIS, absent="zero")
    assert "TEXAS" not in giardiasis and (giardiasis["OHIO"] == 0).sum() == 10
    assert {"UNITED STATES", "NEW ENGLAND", "PACIFIC"} < set(frames.to_dataset(giardiasis).totals)
    with pytest.raises(eh.InputError, match="too short"):
        eh.rolling(eh.read(formats / "datasus_dengue_annual_latin1.csv")["420910 JOINVILLE"])


@pytest.mark.parametrize("flaw", ["addresses", "numbers", "repeats"])
def test_made_up_line_lists(flaw):
    frame = eh.read(MADE_UP / f"line_list_with_{flaw}.csv")
    assert frame.sum().to_dict() == {"Ashwick": 38, "Birchley": 46, "Corven": 36}
    assert ("6 exact repeats" in " ".join(frame.attrs["notes"])) == (flaw == "repeats")


@pytest.mark.parametrize(
    ("file", "choices", "place", "periods", "first", "total"),
    [
        ("age_groups.csv", {}, "0-4", 12, "2025-01-05", 389),
        ("weeks_ending_sunday.csv", {}, "cases", 12, "2024-12-30", 397),
        ("unnamed_value_column.csv", {}, "Ashwick", 21, "2023-01-01", 1_381),
        ("n_is_number_of_sites.tsv", {"value": "viruslast"}, "Virus A", 15, "2023-01-01", 22_835.49),
        ("place_year_by_month_grid.xlsx", {}, "Aldoria", 48, "2019-01-01", 2_007),
        ("blank_means_zero.csv", {"absent": "zero"}, "Nordmark", 70, "2023-01-02", 95),
        ("rows_only_on_days_with_cases.csv", {"absent": "zero"}, "Ashwick", 420, "2023-01-01", 180),
        ("wide_with_numeric_code.csv", {"where": {"condition": "011"}}, "NOR", 12, "2005-01-01", 488),
        ("code_preferred_to_name.csv", {}, "Aldoria", 12, "2005-01-01", 535),
        ("one_series_called_value.csv", {}, "value", 30, "2023-01-01", 1_103),
        ("rare_disease_by_county.csv", {"absent": "missing"}, "Alderton, Ohio", 25, "2025-03-13", 165),
        ("side_calculation_hides_header.csv", {}, "Positives", 110, "2020-05-24", 5_665),
        ("year_month_day_with_decimals.csv", {}, "Admissions a day", 80, "2023-01-01", 2_545.4),
        ("one_value_a_row_under_week_numbers.csv", {}, "Value", 104, "2022-10-02", 7_932),
        ("long_list_beside_county.csv", {}, "Alderton, Ohio", 22, "2023-01-01", 93),
        ("reporting_triangle.csv", {}, "confirm", 30, "2023-01-01", 5_489),
        ("week_53_under_next_year.csv", {"add_rows": True}, "cases", 105, "2019-12-29", 5_303),
        ("local_midnight_in_utc.csv", {}, "cases", 90, "2024-03-01", 2_665),
        ("line_list_ends_midweek.csv", {}, "Cases", 12, "2024-01-07", 252),
        ("forecast_truth.csv", {}, "NA", 150, "2022-01-02", 17_284),
    ],
)
def test_made_up_tables(file, choices, place, periods, first, total):
    series = by_answering(MADE_UP / file, choices)[place].dropna()
    assert (len(series), str(series.index[0].date()), series.sum()) == (periods, first, pytest.approx(total))


@pytest.mark.parametrize("file", sorted({path.name for path in MADE_UP.glob("*.csv")} - {"blank_means_zero.csv"}))
def test_a_frame_reads_as_its_file_does(file):
    def outcome(read):
        try:
            return read().table.to_dict("split")
        except eh.InputError as error:
            return str(error)[:30]

    as_file = outcome(lambda: reader.read_file(MADE_UP / file, reader.Choices())[0])
    frame = pd.read_csv(MADE_UP / file, dtype={"condition": str})
    assert str(outcome(lambda: frames.to_dataset(frame))) == str(as_file)


def test_the_command_prints_a_series_called_value():
    printed = CliRunner().invoke(main, ["read", str(MADE_UP / "one_series_called_value.csv")]).stdout
    assert printed.splitlines()[:2] == ["period,location,value", "2023-01-01,value,14"]


def test_what_else_the_made_up_files_show():
    ages = MADE_UP / "age_groups.csv"
    offered = filters.offered(reader.read(ages.read_bytes(), reader.Choices()))
    assert {text for _, text in offered} == {"0-4", "5-17", "18-64", "65+"}
    assert eh.read(ages, where={"age group": "0-4"}).sum().to_dict() == {"cases": 389}
    assert str(frames.to_dataset(eh.read(MADE_UP / "weeks_ending_sunday.csv")).last_day.date()) == "2025-03-23"
    by_week = eh.read(MADE_UP / "rows_only_on_days_with_cases.csv", absent="zero", per="week")["Ashwick"]
    assert (by_week.count(), by_week.sum()) == (60, 180)
    coded = frames.to_dataset(eh.read(MADE_UP / "wide_with_numeric_code.csv", where={"condition": "011"}))
    assert (coded.parts, coded.totals) == (["NOR", "STH", "WST"], ("Aldo",))


def test_the_layouts_that_a_refusal_shows_can_be_read():
    with pytest.raises(eh.InputError, match="No dates") as refusal:
        eh.read(MADE_UP / "week_columns_year_in_title.csv")
    layouts = re.findall("the header “(.+?)” above rows such as “(.+?)”", str(refusal.value))
    assert [eh.read("\n".join(layout).encode())["North"].iloc[0] for layout in layouts] == [12, 12]
