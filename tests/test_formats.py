"""Real exports, which belong to their publishers and are not in this repository."""

import pytest

import epihorizon as eh

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

ILI = {"indicator": "ILIconsultationrate", "age": "total"}
WEEKLY = {"PartOfCumulativeCountSeries": 0}


@pytest.mark.parametrize(
    ("file", "choices", "place", "periods", "first", "total"),
    [
        ("cdc_fluview_ilinet.csv", {"value": "ILITOTAL"}, "Texas", 815, "2010-10-03", 1_019_233),
        ("tycho_v2_west_nile.csv", {"where": WEEKLY}, "TEXAS", 22, "2010-04-04", 70),
        ("nndss_table2_2017.csv", {"value": "Giardiasis, Current week"}, "OHIO", 42, "2017-01-01", 361),
        ("ecdc_erviss_ili_ari.csv", {"where": ILI}, "Belgium", 254, "2021-06-21", 48_645.7),
        ("jhu_confirmed_global.csv", {}, "Italy", 352, "2020-01-23", 2_237_890),
        ("sentinelles_ili_france.csv", {"value": "inc"}, "France", 1_832, "1984-10-29", 113_099_387),
        ("infodengue_fortaleza.csv", {"value": "casos"}, "casos", 575, "2013-12-29", 271_916),
        ("opendengue_national_searo.csv", {"where": {"T_res": "Month"}}, "THAILAND", 195, "2009-01-01", 1_036_161),
        ("tennessee_covid_daily.xlsx", {"value": "NEW_CASES"}, "NEW_CASES", 1_774, "2020-03-05", 2_821_399),
        ("linelist_ebola_simulated.csv", {"time": "date_onset"}, "Cases", 102, "2013-12-29", 3_736),
        ("hungary_chickenpox_dayfirst.csv", {}, "BUDAPEST", 522, "2005-01-03", 52_850),
        ("datasus_dengue_annual_latin1.csv", {}, "420910 JOINVILLE", 4, "2018-01-01", 25_229),
    ],
)
def test_right_reading(formats, file, choices, place, periods, first, total):
    for given in (choices, {"where": choices.get("where")}):  # the columns are guessed right too
        series = eh.read(formats / file, **given)[place].dropna()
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
    assert "TEXAS" not in eh.read(formats / "nndss_table2_2017.csv")
    with pytest.raises(eh.InputError, match="too short"):
        eh.rolling(eh.read(formats / "datasus_dengue_annual_latin1.csv")["420910 JOINVILLE"])
