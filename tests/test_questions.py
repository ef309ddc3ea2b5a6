"""The reader decides from the values, or asks. It never takes a wrong column, and its answers lead somewhere."""

import shlex
from datetime import date

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from samples import seasonal_counts

import epihorizon as eh
from epihorizon.cli import main
from epihorizon.core.data import reader
from epihorizon.core.data.reader import filters, frames

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

quick = settings(max_examples=80, phases=[Phase.generate])
PLACES = ["All Saints", "Birchley", "Corven"]
TRUTH = seasonal_counts(30, PLACES).astype(int)


def as_csv(table):
    return table.encode() if isinstance(table, str) else table.to_csv(index=False).encode()


def read(table, **choices):
    return eh.read(as_csv(table), **choices)


def outcome(table, **choices):
    return reader.read(as_csv(table), reader.Choices(**choices)).outcome


def answers(table, **choices):
    question = outcome(table, **choices)
    assert isinstance(question, reader.UnclearError), question
    return [answer.choices for answer in question.answers]


def notes(frame):
    return " ".join(frame.attrs["notes"])


def long_rows(table=TRUTH, place="county", value="cases"):
    return table.rename_axis("date").melt(var_name=place, value_name=value, ignore_index=False).reset_index()


def is_truth(dataset):
    """Whether the parts are the true series, and nothing else."""
    parts = dataset.table[dataset.parts]
    return sorted(parts) == PLACES and np.array_equal(parts[PLACES], TRUTH) and parts.index.equals(TRUTH.index)


def can_be_reached(table, is_right, choices=None, questions=3):
    found = outcome(table, **(choices or {}))
    if not isinstance(found, eh.InputError):
        return is_right(found)
    offered = getattr(found, "answers", []) if questions else []
    return any(can_be_reached(table, is_right, (choices or {}) | one.choices, questions - 1) for one in offered)


def assert_right_or_asked(table, is_right):
    found = outcome(table)
    assert can_be_reached(table, is_right), found if isinstance(found, eh.InputError) else found.table


def decoys(rows, place):
    random = np.random.default_rng(1)
    size = len(rows)
    number = pd.factorize(rows[place])[0] if place else np.zeros(size, int)
    return {
        "n": random.integers(20, 25, size),
        "count": random.integers(20, 25, size),
        "number of sites": random.integers(20, 25, size),
        "record number": np.arange(size) + 1_001,
        "row id": [f"R{row:04}" for row in range(size)],
        "population": 1_000 * number + 52_000,
        "temperature": random.normal(12, 6, size).round(1),
        "deaths": random.poisson(2, size),
        "value": np.where(random.random(size) < 0.1, random.integers(0, 99, size), np.nan),
        "tests": random.integers(400, 900, size),
        "region type": "county",
        "region code": [f"C{code}" for code in number],
        "key": number + 11,
        "ethnicity": "All",
        "status": random.choice(["final", "provisional"], size),
        "updated": "2026-01-05",
    }


@pytest.mark.slow
@quick
@given(
    data=st.data(),
    place=st.sampled_from(["county", "Gemeinde", "Name"]),
    value=st.sampled_from(["cases", "flu", "admissions", "Fallzahl", " "]),
    total=st.sampled_from([None, "Total", "Aldo"]),
)
def test_decoys_totals_and_order_in_a_long_table(data, place, value, total):
    rows = long_rows(TRUTH.assign(**{total: TRUTH.sum(axis=1)}) if total else TRUTH, place, value)
    possible = decoys(rows, place)
    rows = rows.assign(**{name: possible[name] for name in data.draw(st.sets(st.sampled_from(sorted(possible))))})
    columns = data.draw(st.permutations(sorted(rows)))
    assert_right_or_asked(rows[columns], is_truth)


@pytest.mark.slow
@quick
@given(data=st.data(), total=st.sampled_from([None, "Total", "Aldo"]))
def test_decoys_totals_and_order_in_a_wide_table(data, total):
    rows = TRUTH.assign(**{total: TRUTH.sum(axis=1)} if total else {}).reset_index(names="date")
    possible = decoys(rows, None)
    rows = rows.assign(**{name: possible[name] for name in data.draw(st.sets(st.sampled_from(sorted(possible))))})
    columns = data.draw(st.permutations(sorted(rows)))
    assert_right_or_asked(rows[columns], is_truth)


@pytest.mark.slow
@quick
@given(data=st.data(), has_id=st.booleans(), time=st.sampled_from(["onset date", "date"]))
def test_decoys_and_order_in_a_line_list(data, has_id, time):
    random = np.random.default_rng(2)
    size = 150
    days = pd.Timestamp("2024-01-07") + pd.to_timedelta(random.integers(0, 140, size), "D")
    rows = pd.DataFrame({time: days, "county": random.choice(PLACES, size)})
    possible = {
        "age": random.integers(0, 90, size),
        "days in hospital": random.integers(1, 15, size),
        "Ct value": random.normal(25, 4, size).round(1),
        "contact count": random.poisson(4, size),
        "ethnicity": random.choice(list("ABCDEFG"), size),
        "workplace": random.choice(["Mill", "School", "Farm", "Docks"], size),
        "place of residence": [f"{house} Mill Lane" for house in random.integers(1, 200, size)],
        "date of birth": days - pd.to_timedelta(random.integers(400, 30_000, size), "D"),
    }
    rows = rows.assign(**{name: possible[name] for name in data.draw(st.sets(st.sampled_from(sorted(possible))))})
    rows = rows.assign(**{"case number": np.arange(size) + 1_001} if has_id else {})
    counts = rows["county"].value_counts().to_dict()
    shuffled = rows[data.draw(st.permutations(sorted(rows)))]
    assert_right_or_asked(
        shuffled, lambda dataset: dataset.table.sum().to_dict() == counts and len(dataset.table) == 20
    )
    assert not has_id or not isinstance(outcome(shuffled), eh.InputError)


@pytest.mark.parametrize(
    "rows",
    [
        long_rows(),
        long_rows(place="hospital", value="flu"),
        long_rows().assign(deaths=1, rate=0.5, state="Ohio"),
        long_rows(value="admissions").assign(population=52_000, tests=np.arange(90) + 500),
        TRUTH.reset_index(names="week"),
        TRUTH.T.reset_index(names="Gemeinde"),
    ],
)
def test_clean_files_get_no_question(rows):
    assert is_truth(outcome(rows))


@pytest.mark.parametrize(
    "others",
    [
        {"Anlagen": np.resize([22, 23, 21], 30)},
        {"rsv": TRUTH["Birchley"], "state": "Ohio"},
        {"load": TRUTH["Birchley"] / 7},
    ],
)
def test_a_few_columns_that_are_not_alike_are_asked_about(others):
    assert {"value": "flu"} in answers(TRUTH[["Corven"]].set_axis(["flu"], axis=1).assign(**others).reset_index())


def test_places_that_are_named_like_other_things():
    names = ["Georgia", "Lower Saxony", "Kansas City", "England", "Statesboro"]
    rows = seasonal_counts(30, names).reset_index(names="date")
    assert list(read(pd.concat([rows, rows[:1]]))) == names


def test_a_name_beats_a_code_and_the_kind_of_place():
    rows = long_rows(place="name").assign(**{"geo type": "town"})
    rows = rows.assign(geo_code=rows["name"].str[:2].str.upper())
    rows.loc[rows["name"] == "Corven", "geo type"] = "city"
    assert is_truth(outcome(rows))


def test_colliding_rows_name_what_tells_them_apart():
    rows = pd.concat([long_rows().assign(age=age, code=code) for age, code in (("0-4", 1), ("5-17", 2))])
    question = outcome(rows)
    assert "differ in “age”." in question.problem
    assert answers(rows)[:2] == [{"where": [("age", "0-4")]}, {"where": [("age", "5-17")]}]
    assert is_truth(outcome(rows, where={"age": "0-4"}))
    assert all(not isinstance(outcome(rows, **answer), eh.InputError) for answer in answers(rows))
    assert "emove" not in str(outcome("date,cases\n2026-01-04,1\n2026-01-04,2"))


def test_every_value_can_be_filtered_on():
    labels = ["0-4", "<1", "NA", "-", "", "a=b", *(f"kind {number}" for number in range(100))]
    rows = pd.DataFrame({"year": 2020, "x=y": labels, "cases": range(len(labels))})
    offered = filters.offered(reader.read(as_csv(rows), reader.Choices()))
    assert sorted(offered) == sorted(("x=y", label) for label in labels)
    assert [read(rows, where=f"x=y={label}").iloc[0, 0] for label in labels[:7]] == list(range(7))


def test_different_measures_in_rows_are_neither_places_nor_added():
    rows = pd.concat([TRUTH["Corven"].rename("value").reset_index().assign(what=what) for what in ("cases", "deaths")])
    assert answers(rows) == [{"where": [("what", "cases")]}, {"where": [("what", "deaths")]}]


def test_the_place_can_be_cleared_or_replaced():
    rows = long_rows(TRUTH.assign(Aldo=TRUTH.sum(axis=1))).assign(state="Ohio")
    assert read(rows, location="none").to_dict("list") == {"All": TRUTH.sum(axis=1).tolist()}
    assert read(rows, location="state", add_rows=True).to_dict("list") == {"Ohio": TRUTH.sum(axis=1).tolist()}
    assert answers(rows.rename(columns={"cases": "rate"}), location="none")[0] == {"where": [("county", "Aldo")]}


@pytest.mark.parametrize(
    ("name", "versions"),
    [("as_of", ["2026-01-09", "2026-01-16"]), ("issue", [202552, 202601]), ("As of", ["12/30/2025", "1/6/2026"])],
)
def test_each_periods_latest_version_is_taken(name, versions):
    earlier = long_rows(TRUTH[:25] + 5).assign(**{name: versions[0]})
    earlier.loc[earlier["date"] < TRUTH.index[10], "cases"] -= 5
    rows = pd.concat([long_rows(TRUTH[10:]).assign(**{name: versions[1]}), earlier])
    assert is_truth(outcome(rows)) and "latest version" in notes(read(rows))
    assert read(rows, where={name: versions[0]})["Corven"].iloc[-1] == TRUTH["Corven"].iloc[24] + 5
    by_age = pd.concat([rows.assign(age="old"), rows.assign(age="young")])
    assert np.array_equal(read(by_age, add_rows=True), 2 * TRUTH)


def test_only_cases_with_an_id_can_be_repeats():
    rows = "onset,sex\n2024-01-08,F\n2024-01-08,F\n2024-01-09,M"
    assert read(rows)["Cases"].tolist() == [3]
    with_ids = "case id,onset\nA1,2024-01-08\nA1,2024-01-08\nA2,2024-01-08\n,2024-01-09\n,2024-01-09"
    assert read(with_ids)["Cases"].tolist() == [4]


@pytest.mark.parametrize("year", [date.today().year + 2, 2204, 9999])
def test_an_onset_in_the_future_adds_no_zeros(year):
    frame = read(f"case id,onset\n1,2024-01-08\n2,2024-01-16\n3,{year}-01-09")
    assert frame["Cases"].tolist() == [1, 1] and "1 case dated in the future" in notes(frame)


def with_holes(mark, every=4):
    cells = TRUTH[["Corven"]].astype(str).set_axis(["cases"], axis=1)
    cells.iloc[1:-1:every] = mark
    return cells.reset_index(names="date")


@pytest.mark.parametrize("hole", ["", "-", None])
def test_many_holes_and_no_zeros_are_asked_about(hole):
    rows = with_holes(hole).dropna()
    assert answers(rows) == [{"absent": "zero"}, {"absent": "missing"}]
    assert read(rows, absent="zero")["cases"].tolist() == with_holes("0")["cases"].astype(int).tolist()
    assert read(rows, absent="missing")["cases"].isna().sum() == 7


def test_holes_that_need_no_question():
    assert read(with_holes("", every=10))["cases"].isna().sum() == 3
    assert read(with_holes("")[:19])["cases"].isna().sum() == 5
    with_a_zero = with_holes("")
    with_a_zero.loc[0, "cases"] = "0"
    assert read(with_a_zero)["cases"].isna().sum() == 7


@pytest.mark.parametrize("mark", ["<5", "*", "NA", "suppressed", "-99"])
def test_what_is_withheld_never_becomes_zero(mark):
    for choices in ({}, {"absent": "zero"}):
        assert read(with_holes(mark), **choices)["cases"].isna().sum() == 7


@pytest.mark.parametrize("written", ["", "0"])
def test_a_flag_beside_the_value_withholds_it(written):
    rows = with_holes(written).assign(flag="")
    rows.loc[[1, 5], "flag"] = ["U", "N"]
    rows.loc[[9, 10], "flag"] = ["-", "provisional"]
    values = read(rows, absent="zero")["cases"]
    assert np.flatnonzero(values.isna()).tolist() == [1, 5] and (values == 0).sum() == 5


def test_a_place_with_no_values_gets_no_zeros():
    assert list(read(with_holes("").rename(columns={"cases": "A"}).assign(B="-"), absent="zero")) == ["A"]


@pytest.mark.parametrize("denominator", ["total patients", "tests", "num. of providers"])
def test_a_zero_out_of_zero_is_a_gap(denominator):
    rows = with_holes("0").assign(**{denominator: 500})
    rows.loc[[1, 5], denominator] = 0
    frame = read(rows)
    assert np.flatnonzero(frame["cases"].isna()).tolist() == [1, 5] and (frame["cases"] == 0).sum() == 5
    assert "2 zeros read as missing" in notes(frame)


def test_totals_are_found_by_arithmetic_at_every_level():
    parts = seasonal_counts(60, list("ABCD"))
    near = (parts["C"] + parts["D"]) * 1.004
    table = parts.assign(West=parts["A"] + parts["B"], East=near.round(), Aldo=parts.sum(axis=1))
    dataset = frames.to_dataset(table)
    assert dataset.totals == ("West", "East", "Aldo")
    pd.testing.assert_frame_equal(eh.rolling(table, combine=True), eh.rolling(parts, combine=True))
    pd.testing.assert_frame_equal(eh.compare(table).periods, eh.compare(parts).periods)
    assert set(eh.rolling(table)["location"]) == set(table)


def test_totals_are_found_beside_gaps_and_among_many_places():
    parts = seasonal_counts(120, list("ABCDEF"))
    table = parts.assign(West=parts[["A", "B"]].sum(axis=1), East=parts[["C", "D"]].sum(axis=1), Aldo=parts.sum(axis=1))
    table = table.mask(np.random.default_rng(0).random(table.shape) < 0.03)
    assert frames.to_dataset(table).totals == ("West", "East", "Aldo")
    many = seasonal_counts(60, [f"Town {number}" for number in range(400)])
    assert frames.to_dataset(many.assign(Aldo=many.sum(axis=1))).totals == ("Aldo",)


@quick
@given(seed=st.integers(0, 1_000), mean=st.sampled_from([0.05, 0.5, 3, 1_000]), periods=st.integers(3, 60))
def test_chance_makes_no_total(seed, mean, periods):
    random = np.random.default_rng(seed)
    counts = random.poisson(mean * random.uniform(0.2, 3, 8), (periods, 8))
    assert frames.to_dataset(pd.DataFrame(counts, columns=["All Saints", *"BCDEFGH"])).totals == ()


@pytest.mark.parametrize("total", ["Total", "All ages", "Everyone"])
def test_adding_rows_never_doubles_a_total(total):
    young = TRUTH // 3
    groups = {"young": young, "old": TRUTH - young, total: TRUTH}
    rows = pd.concat([long_rows(table).assign(age=age) for age, table in groups.items()])
    assert is_truth(outcome(rows, add_rows=True))
    by_sex = pd.concat([rows.assign(sex="F"), rows.assign(sex="M"), rows.assign(sex="Both", cases=2 * rows["cases"])])
    assert np.array_equal(read(by_sex, add_rows=True), 2 * TRUTH)


@pytest.mark.parametrize("command", [["read"], ["rolling", "--window", "20", "--data"]])
def test_the_command_offers_flags_that_work(command, tmp_path):
    file = tmp_path / "export.csv"
    file.write_bytes(as_csv(pd.concat([long_rows().assign(**{"age group": age}) for age in ("0-4", "5 to 17")])))
    refusal = CliRunner().invoke(main, [*command, str(file)])
    offered = refusal.stderr.partition("Answer with ")[2].strip().removesuffix(".").split(" or ")
    assert refusal.exit_code == 1 and offered[0] == "--where 'age group=0-4'" and len(offered) == 4
    for flags in offered:
        assert CliRunner().invoke(main, [*command, str(file), *shlex.split(flags)]).exit_code == 0


@pytest.mark.parametrize(
    ("step", "values"),
    [("D", np.arange(400) % 17), ("7D", np.round(5 * 1.25 ** np.arange(14))), ("YS", 500 + np.arange(40) ** 2)],
    ids=["a sawtooth", "a growing outbreak", "a rise over decades"],
)
def test_a_rise_that_may_be_no_running_total_is_asked_about(step, values):
    rows = pd.DataFrame({"date": pd.date_range("1984-01-01", periods=len(values), freq=step), "cases": values})
    assert answers(rows) == [{"cumulative": False}, {"cumulative": True}]
    assert read(rows, cumulative=False)["cases"].tolist() == values.tolist()


def test_running_totals_may_restart_with_each_season():
    counts = seasonal_counts(160)
    totals = counts.groupby((counts.index - pd.Timedelta(weeks=39)).year).cumsum()
    assert {"cumulative": True} in answers(long_rows(totals))
    assert np.array_equal(read(long_rows(totals), cumulative=True), counts[1:])
    assert np.array_equal(read(long_rows(totals, value="cumulative cases")), counts[1:])


def test_one_report_of_zero_is_no_restart():
    totals = seasonal_counts(120, ["North"]).cumsum()
    totals.iloc[20] = 0
    assert read(long_rows(totals))["North"].sum() == totals["North"].iloc[-1] - totals["North"].iloc[0]


def test_the_command_spells_no_as_a_flag(tmp_path):
    file = tmp_path / "rising.csv"
    file.write_bytes(as_csv(long_rows(TRUTH[:10].cumsum())))
    assert "Answer with --no-cumulative or --cumulative." in CliRunner().invoke(main, ["read", str(file)]).output
    assert CliRunner().invoke(main, ["read", str(file), "--no-cumulative"]).exit_code == 0


ONSETS = pd.Series(pd.Timestamp("2024-01-07") + pd.to_timedelta(np.arange(90) * 37 % 140, "D"))


def cases(**dates):
    return pd.DataFrame({"case id": np.arange(len(ONSETS))} | dates)


def test_no_date_of_a_case_wins_by_its_position():
    vaccinated = ONSETS - pd.to_timedelta(np.arange(90) * 7, "D")
    assert answers(cases(vaccinated=vaccinated, reported=ONSETS)) == [{"time": "vaccinated"}, {"time": "reported"}]
    assert read(cases(vaccinated=vaccinated, onset=ONSETS)).shape == (20, 1)
    born = ONSETS - pd.to_timedelta(np.arange(90) * 300, "D")
    assert read(cases(geboren=born, gemeldet=ONSETS)).shape == (20, 1)


def test_an_onset_that_most_cases_lack_is_asked_about():
    assert answers(cases(onset=ONSETS[::3], reported=ONSETS)) == [{"time": "reported"}, {"time": "onset"}]


@pytest.mark.parametrize("strays", [["1900-01-01"] * 9, ["1950-02-03", "1962-05-06", "1979-08-09", "2001-11-12"]])
def test_dates_decades_before_the_other_cases_add_no_zeros(strays):
    frame = read(cases(onset=[*pd.to_datetime(strays), *ONSETS[len(strays) :]]))
    assert len(frame) == 20 and frame["Cases"].sum() == len(ONSETS) - len(strays)
    assert f"{len(strays)} cases dated years before" in notes(frame)


def test_cases_dated_by_their_month_are_counted_by_month():
    frame = read(cases(onset=ONSETS.dt.strftime("%Y-%m-01")))
    assert frame["Cases"].tolist() == ONSETS.dt.month.value_counts().sort_index().tolist()


def test_a_case_id_that_comes_again_with_other_details_is_noted():
    rows = cases(onset=ONSETS, test="PCR")
    assert "“case id” comes again in 20 rows" in notes(read(pd.concat([rows, rows[:20].assign(test="Culture")])))


def test_dates_written_once_for_their_group_lose_no_places():
    rows = long_rows().sort_values("date")
    assert "fill it down" in str(outcome(rows.assign(date=rows["date"].mask(rows["date"].duplicated()))))


@pytest.mark.parametrize(("part", "periods"), [("Settimana", 52), ("Mese", 12)])
def test_weeks_or_months_under_an_unknown_heading_are_offered_as_the_time(part, periods):
    counts = seasonal_counts(2 * periods)["North"].to_numpy()
    rows = pd.DataFrame({"Anno": np.repeat([2022, 2023], periods), part: np.tile(np.arange(periods) + 1, 2)})
    rows = rows.assign(Casi=counts)
    assert read(rows, **answers(rows)[0])["Casi"].tolist() == counts.tolist()


def test_sheets_that_each_hold_a_table_are_asked_about(tmp_path):
    file = tmp_path / "by year.xlsx"
    with pd.ExcelWriter(file) as writer:
        pd.DataFrame({"Term": ["Case"] * 40, "Meaning": "As notified"}).to_excel(
            writer, sheet_name="Terms", index=False
        )
        long_rows(TRUTH[:20]).to_excel(writer, sheet_name="Spring", index=False)
        long_rows(TRUTH[20:]).to_excel(writer, sheet_name="Summer", index=False)
    with pytest.raises(eh.InputError, match=r"Answer with sheet='Spring' or sheet='Summer'\."):
        eh.read(file)
    assert np.array_equal(eh.read(file, sheet="Summer"), TRUTH[20:])


def test_a_heading_that_comes_twice_has_no_lead():
    rows = TRUTH[PLACES[:2]].set_axis(["Cases", "Cases"], axis=1).reset_index(names="week")
    assert answers(rows)[:2] == [{"value": "Cases"}, {"value": "Cases (3)"}]


def test_a_question_offers_a_place_under_a_heading_in_any_language():
    rows = pd.concat([long_rows(place="Powiat").assign(Wiek=age) for age in ("0-4", "5-17")])
    assert {"location": "Powiat"} in answers(rows)
    assert is_truth(outcome(rows, location="Powiat", where={"Wiek": "0-4"}))


YOUNG = TRUTH // 3


@pytest.mark.parametrize(
    "groups",
    [
        {"0-4": YOUNG, "5-17": YOUNG + 1, "0-17": 3 * TRUTH, "18+": TRUTH},
        {"65+": TRUTH, "75+": YOUNG},
        {"Kinder": YOUNG, "Alle": TRUTH},
        {"Dzieci": YOUNG, "Dorośli": TRUTH - YOUNG, "Ogółem": TRUTH * 11 // 10},
        {"Confirmed": TRUTH, "Hospitalised": YOUNG},
        {"provisional": TRUTH - 2, "final": TRUTH},
    ],
    ids=lambda groups: list(groups)[-1],
)
def test_groups_that_overlap_are_never_added(groups):
    rows = pd.concat([long_rows(table).assign(group=group) for group, table in groups.items()])
    assert not any("add_rows" in answer for answer in answers(rows))
    assert "twice" in str(outcome(rows, add_rows=True))


@pytest.mark.parametrize("groups", [["0-4", "5-17", "18+"], ["0-5", "5-18", "18+"], ["A", "B", "All other"]])
def test_groups_that_do_not_overlap_can_be_added(groups):
    tables = [YOUNG, YOUNG + 1, 4 * TRUTH]
    rows = pd.concat([long_rows(table).assign(group=group) for group, table in zip(groups, tables, strict=True)])
    assert {"add_rows": True} in answers(rows)
    assert np.array_equal(read(rows, add_rows=True), sum(tables))


def reported(tables, name="report_date"):
    """One table for each week of delay. The date of the report comes first."""
    rows = pd.concat([long_rows(table).assign(weeks=weeks) for weeks, table in enumerate(tables)])
    rows.insert(0, name, rows["date"] + pd.to_timedelta(7 * rows.pop("weeks"), "D"))
    return rows


def test_a_report_date_that_restates_values_is_a_version():
    rows = reported([YOUNG, TRUTH - 1, TRUTH])
    assert is_truth(outcome(rows)) and is_truth(outcome(rows, add_rows=True))
    assert is_truth(outcome(rows.assign(delay=(rows["report_date"] - rows["date"]).dt.days)))
    assert is_truth(outcome(long_rows().rename(columns={"date": "report_date"})))
    assert is_truth(outcome(rows.rename(columns={"cases": "flu"}).to_csv(index=False, date_format="%d.%m.%Y")))


def test_versions_under_another_heading_are_asked_about_and_never_added():
    rows = reported([YOUNG, TRUTH - 1, TRUTH], "Datenstand").iloc[:, ::-1]
    assert answers(rows) == answers(rows, add_rows=True) == [{"versions": "Datenstand"}]
    assert is_truth(outcome(rows, versions="Datenstand"))


def test_reports_that_could_be_increments_are_asked_about():
    rows = reported([TRUTH - YOUNG - 1, YOUNG, TRUTH * 0 + 1])
    latest, added = answers(rows)
    assert is_truth(outcome(rows, **added)) and (read(rows, **latest) == 1).all(axis=None)


def test_a_report_date_is_no_version_in_a_line_list():
    rows = cases(onset=ONSETS[np.arange(90) // 2].to_numpy(), report_date=ONSETS + pd.Timedelta(days=140))
    for table in (rows, rows.drop(columns="case id")):
        assert read(table)["Cases"].sum() == 90


def swabs():
    """Positive for ten weeks, then negative for ten more. Corven has only negatives."""
    rows = cases(onset=ONSETS, county=np.resize(PLACES, 90), state=np.resize(["Ohio", "Utah", "Ohio"], 90))
    is_positive = (ONSETS < "2024-03-17") & (rows["county"] != "Corven")
    return rows.assign(result=np.where(is_positive, "Positive", "Negative"))


def test_a_filter_on_results_keeps_the_files_weeks_and_places():
    rows = swabs()
    frame = read(rows, location="county", where={"result": "Positive"})
    assert frame.shape == (20, 3) and frame.to_numpy().sum() == (rows["result"] == "Positive").sum()
    assert not frame["Corven"].any() and not frame[10:].any(axis=None)


def test_a_filter_on_place_or_time_narrows_them():
    rows = swabs().rename(columns={"state": "Kraj"}).assign(season=np.where(ONSETS < "2024-03-17", "Winter", "Spring"))
    frame = read(rows, where={"result": "Positive", "Kraj": "Ohio", "season": "Winter"})
    assert list(frame) == ["All Saints", "Corven"] and len(frame) == 10


def test_absent_rows_are_zeros_for_the_whole_span_of_a_filtered_table():
    rows = pd.concat([long_rows().assign(disease="flu"), long_rows(TRUTH[5:20]).assign(disease="mumps")])
    assert len(read(rows, where={"disease": "mumps"}, absent="zero")) == 30
    assert len(read(rows, where={"disease": "mumps"})) == 15


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("Result", ["Positive", "Negative", "Pending"]),
        ("SARS-CoV-2", ["Detected", "Not detected", ""]),
        ("Status", ["Confirmed", "Probable", "Not a case"]),
        ("Status", ["Lab-confirmed", "Under investigation", "Excluded"]),
        ("Befund", ["positiv", "negativ", "negativ"]),
        ("Resultado", ["1", "0", "0"]),
    ],
)
def test_a_line_list_with_results_asks_which_count(name, labels):
    rows = cases(onset=ONSETS, **{name: np.resize(labels, 90)})
    first, *_, every = answers(rows, rows="cases")
    assert [read(rows, rows="cases", **answer)["Cases"].sum() for answer in (first, every)] == [30, 90]


def test_statuses_that_are_all_cases_are_counted_aloud():
    rows = cases(onset=ONSETS, status=np.resize(["Confirmed", "Probable"], 90), vaccinated="Not vaccinated")
    assert read(rows)["Cases"].sum() == 90 and "every status" in notes(read(rows))


def test_stages_of_a_disease_are_places_only_on_request():
    stages = TRUTH.set_axis(["Confirmed", "Probable", "Hospitalised"], axis=1)
    offered = answers(stages.reset_index(names="date"))
    assert {"value": "Confirmed"} in offered and {"value": list(stages)} in offered
    assert {"where": [("kind", "Confirmed")]} in answers(long_rows(stages, place="kind"))


@pytest.mark.parametrize(
    ("days", "each", "weeks"),
    [
        (pd.date_range("2024-01-07", periods=7 * 8 + 5), 1, 8),
        (pd.date_range("2024-01-07", periods=7 * 8), 3, 8),
        (pd.bdate_range("2024-01-08", periods=5 * 8), 9, 8),
        (pd.bdate_range("2024-01-08", periods=5 * 8 + 2), 9, 8),
        (pd.date_range("2024-01-07", periods=15, freq="4D"), 1, 9),
    ],
    ids=["daily", "to a Saturday", "on weekdays", "on weekdays to a Tuesday", "too few to tell"],
)
def test_a_last_week_is_left_out_only_if_plainly_unfinished(days, each, weeks):
    assert len(read(pd.DataFrame({"onset": days.repeat(each)}), rows="cases")) == weeks
