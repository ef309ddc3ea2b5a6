"""How predictable is an infectious disease, where and when?

Every analysis takes a list, an array, a Series, a DataFrame (one column a place) or a data set's name, and the
settings of its page as keywords. Unusable data or settings raise `InputError`, a ValueError that says what to change.
"""

# Made by `make generated`. Editors read this file, and the settings themselves are on their classes.

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any, Literal, overload

import plotly.graph_objects as go
from pandas import DataFrame

from .core.analyses.briefing.result import BriefingResult
from .core.analyses.compare.result import CompareResult
from .core.analyses.definition import Result
from .core.analyses.diseases.result import DiseasesResult
from .core.analyses.forecast.result import ForecastResult
from .core.analyses.horizon.result import HowFarAheadResult
from .core.analyses.length.result import LengthResult
from .core.analyses.markov.result import MarkovResult
from .core.analyses.network.result import NetworksResult
from .core.analyses.outlook.result import OutlookResult
from .core.analyses.rolling.result import RollingResult
from .core.analyses.scenario.result import ScenarioResult
from .core.analyses.sir.result import OutbreaksResult
from .core.analyses.study.result import StudyResult
from .core.analyses.vaccine.result import VaccineResult
from .core.errors import InputError

__version__: str
__all__ = [
    "InputError",
    "Result",
    "analyse",
    "briefing",
    "by_length",
    "compare",
    "figure",
    "figure_table",
    "forecast_check",
    "horizon",
    "js_divergence",
    "load",
    "markov_surrogates",
    "outlook",
    "permutation_entropy",
    "read",
    "read_signals",
    "rolling",
    "simulate_network",
    "simulate_sir",
    "simulate_vaccination",
    "vaccine_shift",
]

@overload
def analyse(analysis: Literal["rolling"], data: Any = None, **options: Any) -> RollingResult: ...
@overload
def analyse(analysis: Literal["length"], data: Any = None, **options: Any) -> LengthResult: ...
@overload
def analyse(analysis: Literal["vaccine"], data: Any = None, **options: Any) -> VaccineResult: ...
@overload
def analyse(analysis: Literal["compare"], data: Any = None, **options: Any) -> CompareResult: ...
@overload
def analyse(analysis: Literal["diseases"], data: Any = None, **options: Any) -> DiseasesResult: ...
@overload
def analyse(analysis: Literal["horizon"], data: Any = None, **options: Any) -> HowFarAheadResult: ...
@overload
def analyse(analysis: Literal["outlook"], data: Any = None, **options: Any) -> OutlookResult: ...
@overload
def analyse(analysis: Literal["forecast"], data: Any = None, **options: Any) -> ForecastResult: ...
@overload
def analyse(analysis: Literal["briefing"], data: Any = None, **options: Any) -> BriefingResult: ...
@overload
def analyse(analysis: Literal["study"], data: Any = None, **options: Any) -> StudyResult: ...
@overload
def analyse(analysis: Literal["sir"], data: Any = None, **options: Any) -> OutbreaksResult: ...
@overload
def analyse(analysis: Literal["scenario"], data: Any = None, **options: Any) -> ScenarioResult: ...
@overload
def analyse(analysis: Literal["network"], data: Any = None, **options: Any) -> NetworksResult: ...
@overload
def analyse(analysis: Literal["markov"], data: Any = None, **options: Any) -> MarkovResult: ...
@overload
def analyse(analysis: str, data: Any = None, **options: Any) -> Result[Any]:
    """Any analysis by name, with all its tables and its findings. For several data sets, pass a list or a dict."""

def briefing(
    data: Any = None,
    *,
    as_of: int | str | date | None = None,
    location: str | Iterable[str] = (),
    max_age: int | None = None,
    seed: int = 0,
) -> BriefingResult:
    """One place, one row a signal. By default the CDC's six signals, or ECDC's two for a European country.

    Parameters
    ----------
    as_of : a year or a date such as 1963-03-21
        The briefing’s date, today by default. The data are as known then.
    location : text
        The place. Of several, the first is used.
    max_age : a whole number from 0 to 100000
        Flag data that end more than this many days before. The default is two periods and a week: 21 for
        weekly data.
    seed : a whole number from -9223372036854775808 to 18446744073709551616
        Fixes every random draw, so results repeat.
    """

def by_length(
    data: Any,
    *,
    d: int | Sequence[int] | str = (3, 3),
    tau: int | Sequence[int] | str | None = None,
    gaps: Literal["skip", "zero", "compare"] = "skip",
    ties: Literal["random", "order"] = "random",
    select: Literal["entropy", "observed"] = "entropy",
    weighted: bool = False,
    differences: bool = False,
    seed: int = 0,
    location: str | Iterable[str] = (),
    window: int | None = None,
    start: int | str | date | None = None,
    end: int | str | date | None = None,
    period: Literal["day", "week", "2-week", "4-week", "month", "quarter", "year"] | None = None,
    combine: bool = False,
    show: Literal["above_chance", "predictability"] = "above_chance",
    walk: bool = False,
    sir: bool = False,
    starts: int | None = None,
    lengths: int | Iterable[int] = (),
    group: Literal["length", "reported"] = "length",
) -> DataFrame:
    """One row a length. The peak and half-length of each data set are in attrs["horizons"].

    Parameters
    ----------
    d : a whole number or a rising range within 2-7
        How many values make one pattern.
    tau : a whole number or a rising range within 1-26
        How many periods apart a pattern’s values lie. The default is 1–4, or 7 for daily values.
    gaps : one of skip, zero, compare
        What to do with missing periods. Skipping is safe; the study’s rule reads a gap as steady growth.
    ties : one of random, order
        How to rank equal values. Ranking them by position makes a run of zeros look like growth.
    select : one of entropy, observed
        How a window picks its d and τ. The study divides by the number of patterns seen, and sets no
        minimum count.
    weighted : yes or no
        Let large swings count for more than small wobbles.
    differences : yes or no
        Use the change from one period to the next, not the value.
    seed : a whole number from -9223372036854775808 to 18446744073709551616
        Fixes every random draw, so results repeat.
    location : text
        A state, or another place in the data.
    window : a whole number from 4 to 100000
        The curve runs from short windows up to this length.
    start : a year or a date such as 1963-03-21
        The first year or date to use. It selects windows and changes none.
    end : a year or a date such as 1963-03-21
        The last year or date to use. A period counts once it has ended.
    period : one of day, week, 2-week, 4-week, month, quarter, year
        Sum the data to longer periods, which helps with small counts. Daily data start out weekly.
    combine : yes or no
        Add the chosen places, or all, into one region.
    show : one of above_chance, predictability
        What the chart draws. Even noise has some predictability; above chance subtracts that.
    walk : yes or no
        Add what a drifting series with the same gaps and no seasons scores.
    sir : yes or no
        Add the median of 20,000 simulated outbreaks, week by week.
    starts : a whole number from 10 to 10000
        How many windows of each length a place gives. With over 25 places the default is lower.
    lengths : whole numbers from 4 to 100000, separated by commas
        Measure only these window lengths, such as 16,52.
    group : one of length, reported
        Group windows by their length or, as the study does, by how many periods they report.
    """

def compare(
    data: Any,
    *,
    d: int | Sequence[int] | str = (3, 3),
    tau: int | Sequence[int] | str | None = None,
    gaps: Literal["skip", "zero", "compare"] = "skip",
    ties: Literal["random", "order"] = "random",
    select: Literal["entropy", "observed"] = "entropy",
    weighted: bool = False,
    differences: bool = False,
    seed: int = 0,
    location: str | Iterable[str] = (),
    window: int | None = None,
    start: int | str | date | None = None,
    end: int | str | date | None = None,
    period: Literal["day", "week", "2-week", "4-week", "month", "quarter", "year"] | None = None,
    combine: bool = False,
    keep_partial: bool = False,
    shuffles: int = 199,
) -> CompareResult:
    """Which places, years and periods of one data set are more predictable?

    Parameters
    ----------
    d : a whole number or a rising range within 2-7
        How many values make one pattern.
    tau : a whole number or a rising range within 1-26
        How many periods apart a pattern’s values lie. The default is 1–4, or 7 for daily values.
    gaps : one of skip, zero, compare
        What to do with missing periods. Skipping is safe; the study’s rule reads a gap as steady growth.
    ties : one of random, order
        How to rank equal values. Ranking them by position makes a run of zeros look like growth.
    select : one of entropy, observed
        How a window picks its d and τ. The study divides by the number of patterns seen, and sets no
        minimum count.
    weighted : yes or no
        Let large swings count for more than small wobbles.
    differences : yes or no
        Use the change from one period to the next, not the value.
    seed : a whole number from -9223372036854775808 to 18446744073709551616
        Fixes every random draw, so results repeat.
    location : text
        A state, or another place in the data.
    window : a whole number from 4 to 100000
        How many periods each score looks at. The default follows the data’s period: 52 weeks, or 36 months.
    start : a year or a date such as 1963-03-21
        The first year or date to use. It selects windows and changes none.
    end : a year or a date such as 1963-03-21
        The last year or date to use. A period counts once it has ended.
    period : one of day, week, 2-week, 4-week, month, quarter, year
        Sum the data to longer periods, which helps with small counts. Daily data start out weekly.
    combine : yes or no
        Add the chosen places, or all, into one region.
    keep_partial : yes or no
        Let windows with one long gap count in a place’s mean. Such a gap tends to raise the score.
    shuffles : a whole number from 19 to 9999
        The fewest shuffled copies that show what chance gives. More are drawn where a verdict needs them.
    """

def figure(
    result: Result[Any] | str,
    data: Any = None,
    *,
    name: str | None = None,
    zoom: Any = None,
    hide: Any = (),
    **options: Any,
) -> go.Figure:
    """A result's first figure, or the named one. Given an analysis's name, it runs that analysis first.

    `zoom` is the first and last date to show, and `hide` names lines to leave out.
    """

def figure_table(result: Result[Any], *, name: str | None = None, zoom: Any = None, hide: Any = ()) -> DataFrame:
    """The rows that `figure` draws with the same keywords, which are those of its CSV."""

def forecast_check(
    data: Any,
    *,
    d: int | Sequence[int] | str = (3, 3),
    tau: int | Sequence[int] | str | None = None,
    gaps: Literal["skip", "zero", "compare"] = "skip",
    ties: Literal["random", "order"] = "random",
    select: Literal["entropy", "observed"] = "entropy",
    weighted: bool = False,
    differences: bool = False,
    seed: int = 0,
    location: str | Iterable[str] = (),
    window: int | None = None,
    start: int | str | date | None = None,
    end: int | str | date | None = None,
    period: Literal["day", "week", "2-week", "4-week", "month", "quarter", "year"] | None = None,
    combine: bool = False,
    keep_partial: bool = False,
    model: Literal["smoothing", "last", "seasonal", "outlook"] = "smoothing",
    ahead: int = 1,
    shuffles: int = 199,
) -> ForecastResult:
    """Does predictability say how well simple forecasts do in the following year?

    Parameters
    ----------
    d : a whole number or a rising range within 2-7
        How many values make one pattern.
    tau : a whole number or a rising range within 1-26
        How many periods apart a pattern’s values lie. The default is 1–4, or 7 for daily values.
    gaps : one of skip, zero, compare
        What to do with missing periods. Skipping is safe; the study’s rule reads a gap as steady growth.
    ties : one of random, order
        How to rank equal values. Ranking them by position makes a run of zeros look like growth.
    select : one of entropy, observed
        How a window picks its d and τ. The study divides by the number of patterns seen, and sets no
        minimum count.
    weighted : yes or no
        Let large swings count for more than small wobbles.
    differences : yes or no
        Use the change from one period to the next, not the value.
    seed : a whole number from -9223372036854775808 to 18446744073709551616
        Fixes every random draw, so results repeat.
    location : text
        A state, or another place in the data.
    window : a whole number from 4 to 100000
        How many periods each score looks at. The default follows the data’s period: 52 weeks, or 36 months.
    start : a year or a date such as 1963-03-21
        The first year or date to use. It selects windows and changes none.
    end : a year or a date such as 1963-03-21
        The last year or date to use. A period counts once it has ended.
    period : one of day, week, 2-week, 4-week, month, quarter, year
        Sum the data to longer periods, which helps with small counts. Daily data start out weekly.
    combine : yes or no
        Add the chosen places, or all, into one region.
    keep_partial : yes or no
        Let windows with one long gap count in a place’s mean. Such a gap tends to raise the score.
    model : one of smoothing, last, seasonal, outlook
        The forecast that is scored against the trailing mean.
    ahead : a whole number from 1 to 4
        How far ahead each forecast looks.
    shuffles : a whole number from 1 to 9999
        The fewest shuffled copies that show what chance gives. More are drawn where a verdict needs them.
    """

def horizon(
    data: Any,
    *,
    forecasts: str | Path | DataFrame | None = None,
    forecasts_where: Mapping[str, object] | None = None,
    d: int | Sequence[int] | str = (3, 3),
    tau: int | Sequence[int] | str | None = None,
    gaps: Literal["skip", "zero", "compare"] = "skip",
    ties: Literal["random", "order"] = "random",
    select: Literal["entropy", "observed"] = "entropy",
    weighted: bool = False,
    differences: bool = False,
    seed: int = 0,
    location: str | Iterable[str] = (),
    window: int | None = None,
    start: int | str | date | None = None,
    end: int | str | date | None = None,
    period: Literal["day", "week", "2-week", "4-week", "month", "quarter", "year"] | None = None,
    combine: bool = False,
    as_of: int | str | date | None = None,
    shuffles: int = 199,
) -> HowFarAheadResult:
    """How far ahead do recent data help to forecast each place, and by how much does the outlook miss?

    `forecasts` is a hubverse model-output file, folder or table, to compare with the outlook. If it holds
    several targets or models, `forecasts_where` picks one, as in {"target": "wk inc flu hosp"}.

    Parameters
    ----------
    d : a whole number or a rising range within 2-7
        How many values make one pattern.
    tau : a whole number or a rising range within 1-26
        How many periods apart a pattern’s values lie. The default is 1–4, or 7 for daily values.
    gaps : one of skip, zero, compare
        What to do with missing periods. Skipping is safe; the study’s rule reads a gap as steady growth.
    ties : one of random, order
        How to rank equal values. Ranking them by position makes a run of zeros look like growth.
    select : one of entropy, observed
        How a window picks its d and τ. The study divides by the number of patterns seen, and sets no
        minimum count.
    weighted : yes or no
        Let large swings count for more than small wobbles.
    differences : yes or no
        Use the change from one period to the next, not the value.
    seed : a whole number from -9223372036854775808 to 18446744073709551616
        Fixes every random draw, so results repeat.
    location : text
        A state, or another place in the data.
    window : a whole number from 4 to 100000
        How many periods each score looks at. The default follows the data’s period: 52 weeks, or 36 months.
    start : a year or a date such as 1963-03-21
        The first year or date that is drawn. The track record still uses all earlier data.
    end : a year or a date such as 1963-03-21
        Forecast from this year or date. Later values are not used.
    period : one of day, week, 2-week, 4-week, month, quarter, year
        Sum the data to longer periods, which helps with small counts. Daily data start out weekly.
    combine : yes or no
        Add the chosen places, or all, into one region.
    as_of : a year or a date such as 1963-03-21
        Use the data as they were known on this date. If no version of then was kept, today’s values are cut
        there.
    shuffles : a whole number from 19 to 9999
        The fewest shuffled copies that show what chance gives. More are drawn where a verdict needs them.
    """

def js_divergence(p: Any, q: Any) -> float:
    """The Jensen–Shannon divergence in bits between two lists of frequencies, which need not sum to one."""

def load(name: str, *, as_of: int | str | date | None = None) -> DataFrame:
    """A data set by name: period starts as rows, places as columns, NaN where nothing was reported.

    With `as_of` it is what was known on that date. If no version of then was kept, today's values are cut at that
    date, and attrs["since_revised"] is true.
    """

def markov_surrogates(
    data: Any,
    *,
    d: int | Sequence[int] | str = (4, 4),
    tau: int | Sequence[int] | str | None = None,
    gaps: Literal["skip", "zero", "compare"] = "skip",
    ties: Literal["random", "order"] = "random",
    differences: bool = False,
    seed: int = 0,
    location: str | Iterable[str] = (),
    start: int | str | date | None = None,
    end: int | str | date | None = None,
    period: Literal["day", "week", "2-week", "4-week", "month", "quarter", "year"] | None = None,
    combine: bool = False,
    chains: int = 99,
) -> DataFrame:
    """One row a place: the entropy of the data, and of Markov chains fitted to its patterns.

    Parameters
    ----------
    d : one whole number from 2 to 7
        How many values make one pattern.
    tau : one whole number from 1 to 26
        How many periods apart a pattern’s values lie.
    gaps : one of skip, zero, compare
        What to do with missing periods. Skipping is safe; the study’s rule reads a gap as steady growth.
    ties : one of random, order
        How to rank equal values. Ranking them by position makes a run of zeros look like growth.
    differences : yes or no
        Use the change from one period to the next, not the value.
    seed : a whole number from -9223372036854775808 to 18446744073709551616
        Fixes every random draw, so results repeat.
    location : text
        A state, or another place in the data.
    start : a year or a date such as 1963-03-21
        The first year or date to use. It selects windows and changes none.
    end : a year or a date such as 1963-03-21
        The last year or date to use. A period counts once it has ended.
    period : one of day, week, 2-week, 4-week, month, quarter, year
        Sum the data to longer periods, which helps with small counts. Daily data start out weekly.
    combine : yes or no
        Add the chosen places, or all, into one region.
    chains : a whole number from 10 to 999
        How many synthetic series are drawn for each place.
    """

def outlook(
    data: Any,
    *,
    gaps: Literal["skip", "zero", "compare"] = "skip",
    location: str | Iterable[str] = (),
    end: int | str | date | None = None,
    period: Literal["day", "week", "2-week", "4-week", "month", "quarter", "year"] | None = None,
    combine: bool = False,
    as_of: int | str | date | None = None,
    leads: int = 4,
) -> OutlookResult:
    """What is likely next? `quantiles` holds the hubs' 23 quantiles for every place, from its last value on.

    Parameters
    ----------
    gaps : one of skip, zero, compare
        What to do with missing periods. Skipping is safe; the study’s rule reads a gap as steady growth.
    location : text
        The place of the sentences and the chart.
    end : a year or a date such as 1963-03-21
        Forecast from this year or date. Later values are not used.
    period : one of day, week, 2-week, 4-week, month, quarter, year
        Sum the data to longer periods, which helps with small counts. Daily data start out weekly.
    combine : yes or no
        Add the chosen places, or all, into one region.
    as_of : a year or a date such as 1963-03-21
        Use the data as they were known on this date. If no version of then was kept, today’s values are cut
        there.
    leads : a whole number from 4 to 182
        How far ahead to forecast, up to half a year.
    """

def permutation_entropy(
    x: Any,
    d: int = 3,
    tau: int = 1,
    *,
    gaps: Literal["skip", "zero", "compare"] = "skip",
    ties: Literal["random", "order"] = "random",
    select: Literal["entropy", "observed"] = "entropy",
    weighted: bool = False,
    differences: bool = False,
    seed: int = 0,
) -> float:
    """The textbook normalised entropy of one series at one (d, τ); NaN if it has no complete pattern.

    Parameters
    ----------
    d : a whole number or a rising range within 2-7
        How many values make one pattern.
    tau : a whole number or a rising range within 1-26
        How many periods apart a pattern’s values lie. The default is 1–4, or 7 for daily values.
    gaps : one of skip, zero, compare
        What to do with missing periods. Skipping is safe; the study’s rule reads a gap as steady growth.
    ties : one of random, order
        How to rank equal values. Ranking them by position makes a run of zeros look like growth.
    select : one of entropy, observed
        How a window picks its d and τ. The study divides by the number of patterns seen, and sets no
        minimum count.
    weighted : yes or no
        Let large swings count for more than small wobbles.
    differences : yes or no
        Use the change from one period to the next, not the value.
    seed : a whole number from -9223372036854775808 to 18446744073709551616
        Fixes every random draw, so results repeat.
    """

def read(
    file: str | Path | bytes | DataFrame,
    *,
    as_of: int | str | date | None = None,
    time: str | Iterable[str] = (),
    location: str | Iterable[str] = (),
    rare_places: str | Iterable[str] = (),
    value: str | Iterable[str] = (),
    signals: str | Iterable[str] = (),
    names: Mapping[str, object] | str | Iterable[str] = (),
    units: Mapping[str, object] | str | Iterable[str] = (),
    where: Mapping[str, object] | str | Iterable[str] = (),
    rows: Literal["values", "cases"] | None = None,
    absent: Literal["zero", "missing"] | None = None,
    measure: Literal["counts", "rates"] | None = None,
    per: Literal["day", "week", "2-week", "4-week", "month", "quarter", "year"] | None = None,
    dates: Literal["day-first", "month-first"] | None = None,
    weeks: Literal["mmwr", "iso"] | None = None,
    season_start: int | None = None,
    decimal: Literal["point", "comma"] | None = None,
    cumulative: bool | None = None,
    add_rows: bool = False,
    versions: str | None = None,
    header: int | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> DataFrame:
    """A CSV, TSV, Excel or Parquet file, or a frame in any layout, as a frame like `load`'s.

    Keywords such as time=, location=, value= and where= answer a question or correct a guess. What was guessed or
    left out is announced in one warning, and kept in the frame's attrs["notes"]. `as_of` is as in `load`.

    Parameters
    ----------
    time : text
        A date column, or year and week (or month) columns.
    location : text
        The columns that name the place, or none.
    rare_places : text
        Labels on one or two rows of a line list that are places: all, none or their names.
    value : text
        One column, or one for each place.
    signals : text
        The column that names each row’s signal, or the columns that hold one each, or none.
    names : column=value
        What to call a signal, as signal=name.
    units : column=value
        A signal’s unit, as signal=unit.
    where : column=value
        A filter, as column=value.
    rows : one of values, cases
        The rows of a line list are counted.
    absent : one of zero, missing
        What a blank, a dash or an absent row stands for.
    measure : one of counts, rates
        Counts can be added; rates never are.
    per : one of day, week, 2-week, 4-week, month, quarter, year
        The period that a date stands for. Line lists are counted by week.
    dates : one of day-first, month-first
        Whether 03/01/2024 is in January or March.
    weeks : one of mmwr, iso
        The calendar behind week numbers.
    season_start : a whole number from 1 to 53
        The week or month that opens a season named after its first year.
    decimal : one of point, comma
        As numbers are written.
    cumulative : yes or no
        Turn them into increases.
    add_rows : yes or no
        Sum the counts that share a place and period.
    versions : text
        The column that says when each value was published, or none.
    header : a whole number from 0 to 100
        The row that names the columns, or 0 for none.
    sheet : text
        The sheet of a workbook.
    encoding : text
        Such as cp1251, if names look garbled.
    """

def read_signals(
    file: str | Path | bytes | DataFrame,
    *,
    time: str | Iterable[str] = (),
    location: str | Iterable[str] = (),
    rare_places: str | Iterable[str] = (),
    value: str | Iterable[str] = (),
    signals: str | Iterable[str] = (),
    names: Mapping[str, object] | str | Iterable[str] = (),
    units: Mapping[str, object] | str | Iterable[str] = (),
    where: Mapping[str, object] | str | Iterable[str] = (),
    rows: Literal["values", "cases"] | None = None,
    absent: Literal["zero", "missing"] | None = None,
    measure: Literal["counts", "rates"] | None = None,
    per: Literal["day", "week", "2-week", "4-week", "month", "quarter", "year"] | None = None,
    dates: Literal["day-first", "month-first"] | None = None,
    weeks: Literal["mmwr", "iso"] | None = None,
    season_start: int | None = None,
    decimal: Literal["point", "comma"] | None = None,
    cumulative: bool | None = None,
    add_rows: bool = False,
    versions: str | None = None,
    header: int | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> dict[str, DataFrame]:
    """A file with several signals, as a frame for each by its title. `briefing` takes them as they are.

    signals= names the column that tells them apart, or the columns that hold one each. Otherwise it is like `read`.

    Parameters
    ----------
    time : text
        A date column, or year and week (or month) columns.
    location : text
        The columns that name the place, or none.
    rare_places : text
        Labels on one or two rows of a line list that are places: all, none or their names.
    value : text
        One column, or one for each place.
    signals : text
        The column that names each row’s signal, or the columns that hold one each, or none.
    names : column=value
        What to call a signal, as signal=name.
    units : column=value
        A signal’s unit, as signal=unit.
    where : column=value
        A filter, as column=value.
    rows : one of values, cases
        The rows of a line list are counted.
    absent : one of zero, missing
        What a blank, a dash or an absent row stands for.
    measure : one of counts, rates
        Counts can be added; rates never are.
    per : one of day, week, 2-week, 4-week, month, quarter, year
        The period that a date stands for. Line lists are counted by week.
    dates : one of day-first, month-first
        Whether 03/01/2024 is in January or March.
    weeks : one of mmwr, iso
        The calendar behind week numbers.
    season_start : a whole number from 1 to 53
        The week or month that opens a season named after its first year.
    decimal : one of point, comma
        As numbers are written.
    cumulative : yes or no
        Turn them into increases.
    add_rows : yes or no
        Sum the counts that share a place and period.
    versions : text
        The column that says when each value was published, or none.
    header : a whole number from 0 to 100
        The row that names the columns, or 0 for none.
    sheet : text
        The sheet of a workbook.
    encoding : text
        Such as cp1251, if names look garbled.
    """

def rolling(
    data: Any,
    window: int | None = None,
    *,
    d: int | Sequence[int] | str = (3, 3),
    tau: int | Sequence[int] | str | None = None,
    gaps: Literal["skip", "zero", "compare"] = "skip",
    ties: Literal["random", "order"] = "random",
    select: Literal["entropy", "observed"] = "entropy",
    weighted: bool = False,
    differences: bool = False,
    seed: int = 0,
    location: str | Iterable[str] = (),
    start: int | str | date | None = None,
    end: int | str | date | None = None,
    period: Literal["day", "week", "2-week", "4-week", "month", "quarter", "year"] | None = None,
    combine: bool = False,
    keep_partial: bool = False,
    as_of: int | str | date | None = None,
    show: Literal["above_chance", "predictability", "entropy"] = "above_chance",
    walk: bool = False,
    expanding: bool = False,
    references: bool = False,
    shuffles: int = 199,
    at: int | str | date | None = None,
    at_location: str | None = None,
    test: Literal["blocks", "multinomial"] = "blocks",
) -> DataFrame:
    """One row a window, labelled by its last period. A table's places follow each other, named in `location`.

    Parameters
    ----------
    d : a whole number or a rising range within 2-7
        How many values make one pattern.
    tau : a whole number or a rising range within 1-26
        How many periods apart a pattern’s values lie. The default is 1–4, or 7 for daily values.
    gaps : one of skip, zero, compare
        What to do with missing periods. Skipping is safe; the study’s rule reads a gap as steady growth.
    ties : one of random, order
        How to rank equal values. Ranking them by position makes a run of zeros look like growth.
    select : one of entropy, observed
        How a window picks its d and τ. The study divides by the number of patterns seen, and sets no
        minimum count.
    weighted : yes or no
        Let large swings count for more than small wobbles.
    differences : yes or no
        Use the change from one period to the next, not the value.
    seed : a whole number from -9223372036854775808 to 18446744073709551616
        Fixes every random draw, so results repeat.
    location : text
        A state, or another place in the data.
    window : a whole number from 4 to 100000
        How many periods each score looks at. The default follows the data’s period: 52 weeks, or 36 months.
    start : a year or a date such as 1963-03-21
        The first year or date to use. It selects windows and changes none.
    end : a year or a date such as 1963-03-21
        The last year or date to use. A period counts once it has ended.
    period : one of day, week, 2-week, 4-week, month, quarter, year
        Sum the data to longer periods, which helps with small counts. Daily data start out weekly.
    combine : yes or no
        Add the chosen places, or all, into one region.
    keep_partial : yes or no
        Let windows with one long gap count in a place’s mean. Such a gap tends to raise the score.
    as_of : a year or a date such as 1963-03-21
        Use the data as they were known on this date. If no version of then was kept, today’s values are cut
        there.
    show : one of above_chance, predictability, entropy
        What the chart draws. Even noise has some predictability; above chance subtracts that.
    walk : yes or no
        Add what a drifting series with the same gaps and no seasons scores.
    expanding : yes or no
        Let each window reach back to the first value.
    references : yes or no
        Add the two extremes, noise and a sine wave, scored the same way.
    shuffles : a whole number from 0 to 9999
        The fewest shuffled copies that show what chance gives. More are drawn where a verdict needs them.
    at : a year or a date such as 1963-03-21
        The window to look inside is the last that had ended by this date. On the page, click the chart.
    at_location : text
        Which of several places that window belongs to.
    test : one of blocks, multinomial
        How that window’s patterns are tested against the year before. The study’s test fires too often.
    """

def simulate_network(
    *,
    d: int | Sequence[int] | str = (3, 3),
    tau: int | Sequence[int] | str | None = None,
    gaps: Literal["skip", "zero", "compare"] = "skip",
    ties: Literal["random", "order"] = "random",
    select: Literal["entropy", "observed"] = "entropy",
    weighted: bool = False,
    differences: bool = False,
    seed: int = 0,
    step: int = 10,
    runs: int = 20,
    nodes: int = 1000,
    steps: int = 5000,
) -> NetworksResult:
    """Epidemics on regular and irregular networks.

    Parameters
    ----------
    d : a whole number or a rising range within 2-7
        How many values make one pattern.
    tau : a whole number or a rising range within 1-26
        How many periods apart a pattern’s values lie. The default is 1–4, or 7 for daily values.
    gaps : one of skip, zero, compare
        What to do with missing periods. Skipping is safe; the study’s rule reads a gap as steady growth.
    ties : one of random, order
        How to rank equal values. Ranking them by position makes a run of zeros look like growth.
    select : one of entropy, observed
        How a window picks its d and τ. The study divides by the number of patterns seen, and sets no
        minimum count.
    weighted : yes or no
        Let large swings count for more than small wobbles.
    differences : yes or no
        Use the change from one period to the next, not the value.
    seed : a whole number from -9223372036854775808 to 18446744073709551616
        Fixes every random draw, so results repeat.
    step : a whole number from 1 to 100
        Simulation steps summed into one value, for both kinds alike.
    runs : a whole number from 3 to 200
        Networks drawn for each kind of contact and transmissibility.
    nodes : a whole number from 100 to 20000
        People in the network.
    steps : a whole number from 100 to 50000
        The length of each run, in simulation steps.
    """

def simulate_sir(
    *,
    r0: float = 1.5,
    infectious_days: float = 7.0,
    population: int = 100000,
    reporting: float = 0.5,
    d: int | Sequence[int] | str = (3, 3),
    tau: int | Sequence[int] | str | None = None,
    gaps: Literal["skip", "zero", "compare"] = "skip",
    ties: Literal["random", "order"] = "random",
    select: Literal["entropy", "observed"] = "entropy",
    weighted: bool = False,
    differences: bool = False,
    seed: int = 0,
    first_cases: int = 2,
    runs: int = 2000,
    weeks: int = 52,
) -> OutbreaksResult:
    """Stochastic SIR outbreaks.

    Parameters
    ----------
    r0 : a number from 0 to 25
        Cases that one case causes when everyone is susceptible.
    infectious_days : a number from 1 to 60
        The mean infectious period.
    population : a whole number from 100 to 1000000000
        People in one well-mixed place.
    reporting : a share from 0.001 to 1, or a percentage
        The chance that a case is reported.
    d : a whole number or a rising range within 2-7
        How many values make one pattern.
    tau : a whole number or a rising range within 1-26
        How many periods apart a pattern’s values lie. The default is 1–4, or 7 for daily values.
    gaps : one of skip, zero, compare
        What to do with missing periods. Skipping is safe; the study’s rule reads a gap as steady growth.
    ties : one of random, order
        How to rank equal values. Ranking them by position makes a run of zeros look like growth.
    select : one of entropy, observed
        How a window picks its d and τ. The study divides by the number of patterns seen, and sets no
        minimum count.
    weighted : yes or no
        Let large swings count for more than small wobbles.
    differences : yes or no
        Use the change from one period to the next, not the value.
    seed : a whole number from -9223372036854775808 to 18446744073709551616
        Fixes every random draw, so results repeat.
    first_cases : a whole number from 1 to 100
        Infectious people on the first day.
    runs : a whole number from 10 to 50000
        How many outbreaks to simulate.
    weeks : a whole number from 10 to 260
        How many weeks each outbreak is followed for.
    """

def simulate_vaccination(
    *,
    r0: float = 15.0,
    infectious_days: float = 13.0,
    population: int = 1000000,
    reporting: float = 0.5,
    coverage: float = 0.95,
    year: int = 1995,
    births: float = 20.0,
    seasonality: float = 0.1,
    imports: float = 20.0,
    regions: int = 8,
    seed: int = 0,
) -> DataFrame:
    """An endemic disease that meets a vaccine, as a frame like `load`'s.

    Parameters
    ----------
    r0 : a number from 0 to 25
        Cases that one case causes when everyone is susceptible.
    infectious_days : a number from 1 to 60
        The mean infectious period.
    population : a whole number from 100 to 1000000000
        People in one well-mixed place.
    reporting : a share from 0.001 to 1, or a percentage
        The chance that a case is reported.
    coverage : a share from 0 to 1, or a percentage
        The share of births protected. 0 shows no change.
    year : a whole number from 1973 to 2016
        When vaccination starts.
    births : a number from 1 to 60
        A year. Deaths match them.
    seasonality : a number from 0 to 0.9
        How far transmission swings over the year.
    imports : a number from 0 to 10000
        Infectious visitors a year, in each region.
    regions : a whole number from 1 to 20
        Independent places with the same settings.
    seed : a whole number from -9223372036854775808 to 18446744073709551616
        Fixes every random draw, so results repeat.
    """

def vaccine_shift(
    data: Any,
    year: int | None = None,
    *,
    d: int | Sequence[int] | str = (3, 3),
    tau: int | Sequence[int] | str | None = None,
    gaps: Literal["skip", "zero", "compare"] = "skip",
    ties: Literal["random", "order"] = "random",
    select: Literal["entropy", "observed"] = "entropy",
    weighted: bool = False,
    differences: bool = False,
    seed: int = 0,
    location: str | Iterable[str] = (),
    window: int | None = None,
    start: int | str | date | None = None,
    end: int | str | date | None = None,
    period: Literal["day", "week", "2-week", "4-week", "month", "quarter", "year"] | None = None,
    combine: bool = False,
    keep_partial: bool = False,
    rollout: int = 0,
    shuffles: int = 199,
) -> VaccineResult:
    """Did predictability change after `year`? With none known, the likeliest year is searched for.

    Parameters
    ----------
    d : a whole number or a rising range within 2-7
        How many values make one pattern.
    tau : a whole number or a rising range within 1-26
        How many periods apart a pattern’s values lie. The default is 1–4, or 7 for daily values.
    gaps : one of skip, zero, compare
        What to do with missing periods. Skipping is safe; the study’s rule reads a gap as steady growth.
    ties : one of random, order
        How to rank equal values. Ranking them by position makes a run of zeros look like growth.
    select : one of entropy, observed
        How a window picks its d and τ. The study divides by the number of patterns seen, and sets no
        minimum count.
    weighted : yes or no
        Let large swings count for more than small wobbles.
    differences : yes or no
        Use the change from one period to the next, not the value.
    seed : a whole number from -9223372036854775808 to 18446744073709551616
        Fixes every random draw, so results repeat.
    location : text
        A state, or another place in the data.
    window : a whole number from 4 to 100000
        How many periods each score looks at. The default follows the data’s period: 52 weeks, or 36 months.
    start : a year or a date such as 1963-03-21
        The first year or date to use. It selects windows and changes none.
    end : a year or a date such as 1963-03-21
        The last year or date to use. A period counts once it has ended.
    period : one of day, week, 2-week, 4-week, month, quarter, year
        Sum the data to longer periods, which helps with small counts. Daily data start out weekly.
    combine : yes or no
        Add the chosen places, or all, into one region.
    keep_partial : yes or no
        Let windows with one long gap count in a place’s mean. Such a gap tends to raise the score.
    year : a year, or search
        When the vaccine, or any other intervention, began. With none known, or “search”, the likeliest is
        found.
    rollout : a whole number from 0 to 50
        Years after the intervention’s that count as neither before nor after.
    shuffles : a whole number from 1 to 9999
        The fewest shuffled copies that show what chance gives. More are drawn where a verdict needs them.
    """
