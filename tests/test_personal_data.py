"""Details about single people and households are never stored, wherever in a line list they stand."""

import json
from contextlib import suppress
from itertools import product

import numpy as np
import pandas as pd
import pytest

import epihorizon as eh
from epihorizon.core.data import reader, uploads

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

CASES = 120
COUNTIES = ["Ashwick", "Birchley", "Corven"]
LETTERS = ["".join(pair) for pair in product("abcdefghijkl", repeat=2)]
# Every planted detail holds "quill" or 555.
DETAILS = {
    "addresses": [f"{number + 1} Quill Street" for number in range(CASES)],
    "shared addresses": [f"{number % 6 + 8} Quill Street" for number in range(CASES)],
    "one shared address": ["Flat 2, 14 Quill Road"] * CASES,
    "shared addresses with no street": [f"{number % 6 + 8} Quillfield" for number in range(CASES)],
    "shared German addresses": [f"Quillstraße {number % 6 + 8}" for number in range(CASES)],
    "names": [f"Ada Quill{LETTERS[number]}" for number in range(CASES)],
    "mail addresses": [f"quill{number % 6}@example.org" for number in range(CASES)],
    "telephone numbers": [f"(614) 555-01{number % 6:02}" for number in range(CASES)],
    "coordinates": [f"39.9555{number % 6}, -82.99871" for number in range(CASES)],
}
COLUMNS = ["Place of residence", "Address (street, city)", "Workplace", "Location", "City", "Site", "Name", "Notes"]


def line_list(**columns):
    random = np.random.default_rng(0)
    onsets = pd.Timestamp("2024-01-07") + pd.to_timedelta(random.integers(0, 140, CASES), "D")
    basics = {"Case ID": [f"C{number:04}" for number in range(CASES)], "Onset date": onsets}
    return pd.DataFrame(basics | {"County": np.resize(COUNTIES, CASES), "Age": random.integers(1, 90, CASES)} | columns)


def reading(rows, /, header=True, **choices):
    return reader.read(rows.to_csv(index=False, header=header).encode(), reader.Choices(**choices))


def store_by_any_way(rows, column, also_without_header=True):
    """As a user might: with no choices, by choosing the column or filtering on it, and by the first answers offered."""
    ways = [
        {},
        {"location": column},
        {"location": ["County", column]},
        {"where": {column: rows[column].iloc[0]}},
        {"location": column, "value": "Age", "absent": "zero", "add_rows": True},
    ]
    readings = [reading(rows, **way) for way in ways]
    for way, first in zip(ways, readings.copy(), strict=True):
        readings += [reading(rows, **way | answer.choices) for answer in getattr(first.outcome, "answers", [])[:2]]
    if also_without_header:
        readings.append(reading(rows, header=False))
    for found in readings:
        with suppress(eh.InputError):
            uploads.save(found.dataset(), "Cases", found.choices.query(), "someone")


def stored_text(home):
    """Uploads are compressed, so a search of their bytes would find nothing in any case."""
    assert {path.suffix for path in (home / "uploads").iterdir()} <= {".npz", ""} and uploads.every()
    headers = [upload.header | {"saved": ""} for upload in uploads.every()]
    return json.dumps(headers).lower()


@pytest.mark.slow
@pytest.mark.parametrize("detail", DETAILS)
def test_planted_details_are_never_stored(detail, home):
    for column in COLUMNS:
        store_by_any_way(line_list(**{column: DETAILS[detail]}), column)
    store_by_any_way(line_list(County=DETAILS[detail]), "County")
    assert "ashwick" in stored_text(home)
    assert "quill" not in stored_text(home) and "555" not in stored_text(home)


@pytest.mark.parametrize("column", ["Household", "Surname", "Patient", "Location", "Place of residence"])
def test_households_are_never_stored(column, home):
    store_by_any_way(line_list(**{column: [f"Quill{LETTERS[number // 6]}" for number in range(CASES)]}), column)
    assert "quill" not in stored_text(home)


@pytest.mark.slow
def test_tables_of_values_keep_no_details_either(home):
    uploads.save(reading(line_list()).dataset(), "Cases", {}, "someone")
    weeks = pd.date_range("2024-01-07", periods=CASES // 2, freq="7D")
    for name, texts in {"Patient": ["Ada Quill", "Bob Quill"], "Place": ["1 Quill St", "2 Quill St"]}.items():
        diary = pd.DataFrame({"week": weeks.repeat(2), name: texts * len(weeks), "Age": np.arange(CASES) % 9})
        # With a row every week, only the heading tells a patient from a town.
        store_by_any_way(diary.assign(County="Ashwick", cases=1), name, also_without_header=name != "Patient")
    thin = line_list(Anschrift=[f"Quillhof{LETTERS[number // 4]}" for number in range(CASES)], n=1)
    store_by_any_way(thin.drop(columns="Case ID"), "Anschrift")
    assert "quill" not in stored_text(home)
    assert "never kept" in str(reading(pd.DataFrame({"week": weeks, "1 Quill St": 1, "2 Quill St": 2})).outcome)


def test_a_stray_detail_among_places_is_counted_as_unknown():
    rows = line_list()
    rows.loc[[0, 1], "County"] = ["14 Quill Road", "2 Quillfield"]
    assert reading(rows).dataset().table.sum().to_dict() == {"Ashwick": 39, "Birchley": 39, "Corven": 40, "Unknown": 2}
    rows = line_list().rename(columns={"County": "Location"})
    rows.loc[0, "Location"] = "With Ada Quill"
    assert reading(rows).dataset().places == [*COUNTIES, "Unknown"]


@pytest.mark.parametrize("column", ["Place of residence", "Address (street, city)", "Workplace", "Ethnicity"])
def test_the_county_beats_other_columns(column):
    texts = np.resize(list("ABCDE"), CASES) if column in ("Workplace", "Ethnicity") else DETAILS["shared addresses"]
    assert reading(line_list(**{column: texts})).dataset().places == COUNTIES


def test_areas_with_few_cases_can_be_confirmed():
    rows = line_list(County=[f"Wold{LETTERS[number % 70]}" for number in range(CASES)])
    for choices in ({}, {"location": "County"}):
        offered = [answer.choices for answer in reading(rows, **choices).outcome.answers]
        assert offered == [{"rare_places": "all"}, {"rare_places": "none"}, {"location": "none"}]
    assert len(reading(rows, rare_places="all").dataset().places) == 70
    assert reading(rows, rare_places="none").dataset().places == ["Unknown"]
    assert reading(rows, location="none").dataset().table.sum().to_dict() == {"Cases": CASES}


def test_several_possible_places_are_asked_about():
    rows = line_list(
        Region=np.resize(["North", "North", "South"], CASES), **{"County code": np.resize([7, 8, 9], CASES)}
    )
    assert [answer.choices["location"] for answer in reading(rows).outcome.answers] == ["County", "Region", "none"]


def test_groups_that_many_share_can_be_places_and_filters():
    rows = line_list(Clinic=np.resize(["Clinic 1", "Clinic 2"], CASES), Strain=np.resize(["H1N1", "H3N2"], CASES))
    assert reading(rows, location="Clinic").dataset().places == ["Clinic 1", "Clinic 2"]
    assert reading(rows, where={"Strain": "H3N2"}).dataset().values.sum() == CASES / 2


@pytest.mark.parametrize("choices", [{}, {"location": "County"}, {"where": {"Sex": "F"}}])
@pytest.mark.parametrize("typed", ["Ada Quill", "Quill", "Ada Quill Ward", "Ashwick (lives with Ada Quill)"])
def test_a_name_typed_among_counties_is_counted_as_unknown(typed, choices):
    rows = line_list(County=np.resize(["Ashwick", "Birchley", "Van Corven"], CASES), Sex="F")
    rows.loc[[0, 1, 2, 3], "County"] = [typed, typed, "Lake County", "ASHWICK"]
    found = reading(rows, **choices)
    assert found.dataset().places == ["ASHWICK", "Birchley", "Lake County", "Unknown", "Van Corven"]
    assert "Quill" not in str([found.notes, found.choices])


def test_a_rare_place_is_confirmed_by_name_and_next_weeks_slip_is_not():
    rows = line_list()
    rows.loc[[0, 1], "County"] = ["Dunmow", "Ada Quill"]
    assert reading(rows, rare_places="Dunmow").dataset().places == [*COUNTIES, "Dunmow", "Unknown"]
    stored = reading(rows.drop(1), rare_places="all").choices
    assert reader.read(rows.to_csv(index=False).encode(), stored).dataset().places == [*COUNTIES, "Dunmow", "Unknown"]


@pytest.mark.parametrize("ones", [{}, {"cases": 1}])
def test_a_typed_name_is_stored_neither_as_a_filter_nor_beside_a_column_of_ones(ones, home):
    rows = line_list(**ones)
    rows.loc[0, "County"] = "Ada Quill"
    store_by_any_way(rows, "County", also_without_header=False)
    assert "ashwick" in stored_text(home) and "quill" not in stored_text(home)


def test_rows_are_counted_before_any_filter():
    rows = line_list(Result="Positive")
    rows.loc[:5, ["County", "Result"]] = ["Dunmow", "Negative"]
    rows.loc[0, "Result"] = "Positive"
    assert reading(rows, where={"Result": "Positive"}).dataset().table["Dunmow"].sum() == 1


@pytest.mark.parametrize("typed", ["Quill, Georgia", "Georgia"])
@pytest.mark.parametrize("columns", [["First name", "Last name"], ["Prénom", "Nom"]])
def test_a_label_that_repeats_a_detail_of_its_row_cannot_be_confirmed(columns, typed, home):
    rows = line_list(**{column: [f"{column[0]}{letters}" for letters in LETTERS[:CASES]] for column in columns})
    rows.loc[[0, 1, 2], ["County", *columns]] = [typed, "Georgia", "Quill"]
    for confirmed in ("all", typed):
        found = reading(rows, rare_places=confirmed)
        uploads.save(found.dataset(), "Cases", found.choices.query(), "someone")
        assert found.dataset().places == [*COUNTIES, "Unknown"] and "georgia" not in stored_text(home)


@pytest.mark.parametrize(("place", "value"), [("location_name", "value"), ("County", "confirmed"), ("City", "cases")])
def test_counts_of_a_rare_disease_by_place_are_not_personal(place, value):
    days = pd.date_range("2024-01-07", periods=CASES)
    names = [f"Wold{LETTERS[number % 100]}" for number in range(CASES)]
    rows = pd.DataFrame({"date": days, place: names, value: np.arange(CASES) % 4 + 1})
    assert len(reading(rows, absent="zero").dataset().places) == 100
    with_ages = reading(rows.assign(age=np.arange(CASES) % 80), absent="zero", location=place, value=value)
    assert isinstance(with_ages.outcome, eh.InputError) or "Woldig" not in with_ages.outcome.places


def test_a_question_offers_places_under_a_heading_in_any_language():
    rows = line_list(Powiat=np.resize(["Wola", "Ochota", "Praga", "Ursus"], CASES), Sex=np.resize(["F", "M"], CASES))
    asked = reading(rows.assign(Region=np.resize(["North", "South"], CASES))).outcome
    assert [answer.choices["location"] for answer in asked.answers] == ["County", "Region", "Powiat", "none"]
    assert "“Powiat”" in " ".join(reading(rows.drop(columns="County")).notes)


@pytest.mark.parametrize("codes", [["K1A 0B1", "K1A 0B2"], ["1011 AB", "1011 AC"], [432151234, 432151235]])
def test_full_postcodes_are_no_areas(codes):
    assert "never kept" in str(reading(line_list(Zip=np.resize(codes, CASES)), location="Zip").outcome)


@pytest.mark.parametrize(
    ("column", "texts"),
    [
        ("District nurse", ["Ada Quill", "Bob Quill"]),
        ("County investigator", ["Ada Quill", "Bob Quill"]),
        ("Travel", ["Mexico", "India", "", "", ""]),
    ],
)
def test_a_doubtful_place_is_not_taken_unasked(column, texts):
    rows = line_list(**{column: np.resize(texts, CASES)}).drop(columns="County")
    assert [answer.choices["location"] for answer in reading(rows).outcome.answers] == [column, "none"]


@pytest.mark.parametrize("column", ["County of residence", "patient_county", "County name", "Municipio de residencia"])
def test_a_plain_place_is_taken_unasked(column):
    assert reading(line_list().rename(columns={"County": column})).dataset().places == COUNTIES
