"""One file with several signals: reading it, storing it, and replacing it by next week's."""

import io
import json
import shutil

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from samples import county_export, seasonal_counts
from test_uploads import FIRST_RELEASE, page_text, visitor

import epihorizon as eh
from epihorizon.cli import main
from epihorizon.core import environment
from epihorizon.core.data import reader, uploads

pytestmark = [pytest.mark.usefixtures("home"), pytest.mark.filterwarnings("ignore::UserWarning")]

EXPORT = county_export(60)
NEXT_WEEK = county_export(61)
TITLES = ["COVID-19", "Influenza", "RSV"]


def csv(rows):
    return rows.to_csv(index=False).encode()


def a_column_each(rows):
    return rows.pivot(index=["week_ending", "county"], columns="pathogen", values="admissions").reset_index()


def question(rows, **choices):
    return reader.read(csv(rows), reader.Choices(**choices), seeks_signals=True).outcome


def stored(rows, **answers):
    response = visitor().post("/uploads", data=csv(rows), query_string=answers)
    assert response.status_code == 200, response.text
    return uploads.find(response.json["id"])


def replace(upload, rows, *flags):
    before = upload.path.read_bytes()
    result = CliRunner().invoke(main, ["uploads", "replace", upload.id, "-", *flags], input=csv(rows))
    assert (upload.path.read_bytes() == before) == (result.exit_code == 1), result.output
    return result


def preview(upload, content):
    response = visitor().post(f"/uploads/preview?replacing={upload.id}", data=content)
    assert response.status_code == 200, response.text
    return json.dumps(response.json, ensure_ascii=False)


@pytest.mark.parametrize(("layout", "unit"), [(lambda rows: rows, "Admissions"), (a_column_each, "Count")])
def test_each_signal_has_its_own_values_and_their_total(layout, unit):
    signals = eh.read_signals(layout(EXPORT))
    assert list(signals) == TITLES
    for title, frame in signals.items():
        expected = EXPORT[EXPORT["pathogen"] == title].pivot(index="week_ending", columns="county", values="admissions")
        np.testing.assert_array_equal(frame, expected.assign(total=expected.sum(axis=1)))
        assert list(frame) == ["Adams", "Brook", "Clay", "All places"] and frame.attrs["unit"] == unit


def test_names_and_units_are_the_files_and_rates_are_never_added():
    names = {"Influenza": "flu_admissions", "RSV": "rsv_rate_per_100k", "COVID-19": "COVID-19 (ICU beds)"}
    signals = eh.read_signals(a_column_each(EXPORT).rename(columns=names))
    assert {title: (frame.attrs["unit"], "All places" in frame) for title, frame in signals.items()} == {
        "COVID-19 (ICU beds)": ("ICU beds", True),
        "Flu admissions": ("Admissions", True),
        "RSV rate per 100k": ("Rate per 100k", False),
    }
    rows = EXPORT.rename(columns={"admissions": "value"})
    signals = eh.read_signals(rows.assign(unit=np.where(rows["pathogen"] == "RSV", "% of visits", "patients")))
    assert [(frame.attrs["unit"], frame.attrs["measure"]) for frame in signals.values()][1:] == [
        ("Patients", "counts"),
        ("% of visits", "rates"),
    ]


def test_a_files_own_total_is_not_added_to():
    whole = EXPORT.groupby(["week_ending", "pathogen"], as_index=False)["admissions"].sum().assign(county="Statewide")
    assert list(eh.read_signals(pd.concat([EXPORT, whole]))["RSV"]) == ["Adams", "Brook", "Clay", "Statewide"]


def test_a_signal_that_lacks_a_place_has_no_total_unless_absent_rows_are_zeros():
    rows = EXPORT[(EXPORT["pathogen"] != "RSV") | (EXPORT["county"] != "Clay")]
    assert ["All places" in frame for frame in eh.read_signals(rows).values()] == [True, True, False]
    assert "All places" in eh.read_signals(rows, absent="zero")["RSV"]


def test_a_renamed_column_is_replaced_within_its_list():
    answers = question(a_column_each(EXPORT).rename(columns={"RSV": "RS virus"}), signals=TITLES).answers
    assert [answers[number].choices["signals"] for number in (0, -1)] == [TITLES[:2], [*TITLES[:2], "RS virus"]]


def test_a_column_that_may_hold_signals_or_places_is_asked_about():
    rows = EXPORT[EXPORT["county"] == "Clay"].drop(columns="county").rename(columns={"pathogen": "series"})
    as_signals, as_places, _ = (answer.choices for answer in question(rows).answers)
    assert len(eh.briefing(eh.read_signals(rows, **as_signals)).signals) == 3
    assert [list(frame) for frame in eh.read_signals(rows, **as_places).values()] == [TITLES]
    assert list(eh.read(rows)) == TITLES


def test_unknown_names_are_offered_as_signals():
    rows = EXPORT.replace({"Influenza": "A", "RSV": "B", "COVID-19": "C"}).rename(columns={"pathogen": "what"})
    for layout in (rows, a_column_each(rows.rename(columns={"what": "pathogen"}))):
        assert list(eh.read_signals(layout, **question(layout).answers[0].choices)) == ["A", "B", "C"]


def test_an_answer_holds_for_every_signal():
    rows = pd.concat([EXPORT.assign(age="adults"), EXPORT.assign(age="children", admissions=1)])
    answer = next(answer for answer in question(rows).answers if answer.label == "age: adults")
    assert answer.choices == {"where": [("age", "adults")]}
    assert eh.read_signals(rows, **answer.choices)["RSV"].equals(eh.read_signals(EXPORT)["RSV"])


def test_no_signal_is_named_after_a_person():
    cases = EXPORT[:400].drop(columns="admissions").rename(columns={"week_ending": "onset"})
    cases = cases.assign(case_id=range(400), household=np.resize(["Quill", "Woldig"], 400))
    cases.loc[7, "pathogen"] = "Ada Quill"
    cases.loc[8, "pathogen"] = "Measles"
    upload = stored(cases.assign(unit=["Quill House", "Other"] * 200))
    assert [signal["title"] for signal in upload.header["signals"]] == sorted([*TITLES, "Measles"])
    assert "quill" not in json.dumps(upload.header).lower()
    assert "never kept" in str(question(cases, signals="household"))
    assert "never kept" in str(question(EXPORT.replace("RSV", "12 Quill Street")))
    wide = a_column_each(EXPORT).rename(columns={"RSV": "12 Quill Street"})
    assert "never kept" in str(question(wide, signals=wide.columns[2:]))


def test_the_page_the_command_and_python_give_one_briefing(tmp_path):
    upload = stored(EXPORT)
    (tmp_path / "export.csv").write_bytes(csv(EXPORT))
    arguments = ["briefing", "--data", str(tmp_path / "export.csv"), "--location", "All places", "--counts"]
    printed = CliRunner().invoke(main, arguments).stdout
    served = visitor().get(f"/api/briefing.csv?data={upload.id}&location=All+places&counts=yes").text
    last_week = EXPORT[EXPORT["week_ending"] == EXPORT["week_ending"].max()].groupby("pathogen")["admissions"].sum()
    for signals in (
        pd.read_csv(io.StringIO(printed)),
        pd.read_csv(io.StringIO(served)),
        eh.briefing(eh.read_signals(EXPORT), location="All places").signals,
        eh.briefing(upload.id, location="All places").signals,
    ):
        assert dict(zip(signals["data"], signals["latest"], strict=True)) == last_week.to_dict()


def test_each_signal_opens_on_other_pages_and_keeps_its_address():
    upload = stored(EXPORT)
    names = list(upload.signals)
    assert all(name in page_text("rolling", visitor()) for name in names)
    assert all(visitor().get(f"/api/rolling.csv?data={name}").status_code == 200 for name in [upload.id, *names])
    assert replace(upload, county_export(61, pathogens=["Adenovirus", *TITLES])).exit_code == 0
    assert [(eh.load(name).attrs["title"], len(eh.load(name))) for name in names] == [(title, 61) for title in TITLES]
    assert len(eh.briefing(upload.id).signals) == 4 and uploads.owned_by("someone") == [upload]


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        (NEXT_WEEK[9:], "lacks 1 of the stored weeks"),
        (NEXT_WEEK[NEXT_WEEK["county"] != "Clay"], "lacks 1 place: “Clay”"),
        (NEXT_WEEK[NEXT_WEEK["pathogen"] != "RSV"], "lacks 1 signal: “RSV”"),
        (NEXT_WEEK.drop(index=2), "“RSV”: 2 stored values would become missing"),
    ],
)
def test_the_command_loses_nothing_unless_told_to(rows, said):
    upload = stored(EXPORT)
    refused = replace(upload, rows)
    assert refused.exit_code == 1 and said in refused.stderr and said in preview(upload, csv(rows))
    assert replace(upload, rows, "--allow-loss").exit_code == 0


def test_one_signal_and_several_do_not_replace_each_other_unasked():
    one = NEXT_WEEK[NEXT_WEEK["pathogen"] == "RSV"]
    assert "reads as 1 signal," in replace(stored(EXPORT), one).stderr
    assert "reads as 3 signals," in replace(stored(one), NEXT_WEEK).stderr


def test_a_file_of_one_signal_is_read_as_by_itself():
    content = csv(EXPORT[EXPORT["pathogen"] == "RSV"].iloc[:, [2, 0, 1, 3]]) + b"Source: our laboratory\n"
    (frame,) = eh.read_signals(content).values()
    assert frame.equals(eh.read(content)) and "All places" not in frame


def test_a_name_and_a_unit_are_answers_too():
    upload = stored(EXPORT, names="RSV=RSV in children", units="RSV=Children admitted")
    assert replace(upload, NEXT_WEEK).exit_code == 0
    signals = eh.briefing(upload.id).signals
    assert signals[["data", "unit"]].iloc[-1].tolist() == ["RSV in children", "Children admitted"]
    assert "Two signals are called" in replace(upload, NEXT_WEEK, "--names", "RSV=Influenza").stderr


def test_only_answers_are_kept():
    rows = EXPORT[EXPORT["pathogen"] == "RSV"]
    upload = stored(rows, location="county")
    assert upload.header["choices"] == {"location": ["county"]}
    rates = rows.assign(admissions=rows["admissions"] / 7).rename(columns={"week_ending": "week end"})
    assert "of rates" in replace(upload, rates).stderr
    assert replace(upload, rates, "--allow-loss").exit_code == 0 and eh.load(upload.id).attrs["measure"] == "rates"


def test_a_week_53_settles_the_calendar_anew():
    rows = pd.DataFrame({"year": 2026, "week": range(1, 54), "cases": seasonal_counts(53)["North"].to_numpy()})
    upload = stored(rows[:52])
    assert replace(upload, rows).exit_code == 0
    assert eh.load(upload.id).iloc[:, 0].tolist() == rows["cases"].tolist()


def test_a_new_column_is_asked_about_once():
    wide = seasonal_counts(60, ["Adams", "Brook", "Clay", "Dale"]).rename_axis("date").reset_index()
    upload = stored(wide.drop(columns="Dale"), value=["Adams", "Brook"])
    assert "Add “Dale”" in preview(upload, csv(wide))
    assert "--value Adams --value Brook --value Dale" in replace(upload, wide).stderr
    assert replace(upload, wide, "--value", "Adams", "--value", "Brook").exit_code == 0
    assert replace(upload, wide.assign(Adams=wide["Adams"] + 1)).exit_code == 0

    guessed = stored(wide.drop(columns="Dale"))
    assert replace(guessed, wide).exit_code == 0 and "Dale" in eh.load(guessed.id)


def workbook(rows, sheet):
    content = io.BytesIO()
    rows.to_excel(content, sheet_name=sheet, index=False)
    return content.getvalue()


def test_an_answer_that_no_longer_fits_is_asked_again_with_buttons():
    upload = stored(EXPORT.assign(age="all"), time="week_ending", where="age=all")
    renamed = NEXT_WEEK.assign(age="all").rename(columns={"week_ending": "week_end"})
    assert r"{\"time\": [\"week_end\"]}" in preview(upload, csv(renamed))
    assert "--time week_end " in replace(upload, renamed).stderr
    assert "Remove this filter" in preview(upload, csv(NEXT_WEEK))
    assert "--where ''" in replace(upload, NEXT_WEEK).stderr
    assert replace(upload, NEXT_WEEK, "--where", "").exit_code == 0

    upload = uploads.find(visitor().post("/uploads?sheet=May", data=workbook(EXPORT, "May")).json["id"])
    assert r"{\"sheet\": [\"June\"]}" in preview(upload, workbook(NEXT_WEEK, "June"))


def test_format_1_keeps_its_answers_and_asks_about_a_guess_that_differs():
    shutil.copy(FIRST_RELEASE, environment.folder("uploads"))
    (upload,) = uploads.every()
    rows = eh.load(upload.id).rename_axis("date").melt(var_name="region", value_name="cases", ignore_index=False)
    rows = pd.concat([rows.assign(age="all"), rows.assign(age="young", cases=1)]).reset_index()
    asked = replace(upload, rows.assign(cases=rows["cases"] / 7))
    assert "--measure rates or --measure counts" in asked.stderr
    assert replace(upload, rows).exit_code == 0
    header = uploads.find(upload.id).header
    assert (header["format"], header["title"], header["choices"]["where"]) == (2, "Grippe – Süd", ["age=all"])
    assert "measure" not in header["choices"]
