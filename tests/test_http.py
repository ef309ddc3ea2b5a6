import io
import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import psutil
import pytest
import requests
from samples import AWKWARD_NAMES, long_csv, seasonal_counts
from servers import eventually, running_app, stored_bytes

import epihorizon as eh
from epihorizon.components.catalog import ENTRIES
from epihorizon.components.server import runner
from epihorizon.components.server.lane import Ticket

CONTENT = long_csv(seasonal_counts(places=AWKWARD_NAMES))


def visitor():
    session = requests.Session()
    session.headers["X-EpiHorizon"] = "1"
    return session


def upload(session, app, content=CONTENT, **params):
    response = session.post(f"{app.url}uploads", content, params={"title": "Mine"} | params)
    assert response.ok, response.text
    return response.json()["id"]


def get(app, path, **params):
    return requests.get(app.url + path, params)


def test_the_api_returns_what_is_drawn(app):
    query = {"location": "Ohio", "window": 40, "tau": "1-2"}
    table = pd.read_csv(io.StringIO(get(app, "api/rolling.csv", **query).text))
    expected = eh.rolling("measles", **query)["above_chance"].to_numpy()
    traces = get(app, "api/rolling.plotly", **query).json()["data"]
    whole, faint = (
        next(trace["y"] for trace in traces if trace.get("name") == name) for name in ("Ohio", "Ohio, partial")
    )
    for found in (
        table["above_chance"],
        pd.DataFrame(get(app, "api/rolling.json", **query).json())["above_chance"],
        pd.Series(whole, dtype=float).fillna(pd.Series(faint, dtype=float)),
    ):
        assert pd.Series(found, dtype=float).to_numpy() == pytest.approx(expected, abs=1e-6, nan_ok=True)
    assert get(app, "api/rolling.csv", table="grid").text.startswith("d,tau,entropy")


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("api/rolling.csv?d=9", "2-7"),
        ("api/rolling.csv?windw=9", "no setting"),
        ("api/rolling.csv?table=x", "no table"),
        ("api/nothing.json", "no analysis"),
        ("api/rolling.csv?data=../notes.csv", "no data set"),
        ("api/rolling.csv?data=upload-*", "does not exist"),
        ("api/length.csv?d=2-7&tau=1-26&weighted=yes&starts=10000", "Narrow"),
        ("api/rolling.csv?data=simulated:r0=abc", "R0"),
        ("embed/rolling?figure=x", "no figure"),
        ("embed/rolling?location=<script>", "&lt;script&gt;"),
    ],
)
def test_a_bad_request_gets_400_and_a_sentence(app, path, cause):
    response = get(app, path)
    assert response.status_code == 400 and cause in response.text


def test_an_unknown_format_is_not_the_dashboard(app):
    response = get(app, "api/rolling.png")
    assert response.status_code == 404 and ".csv" in response.text


@pytest.mark.parametrize(
    "name", [name for name, entry in ENTRIES.items() if "start" in entry.analysis.settings.options()]
)
@pytest.mark.parametrize(
    "dates", [{"end": 9999}, {"start": 1600}, {"start": "0001"}, {"start": 9999}, {"end": 1600}], ids=str
)
def test_any_year_gives_a_result_or_a_sentence(app, name, dates):
    covers_the_data = dates in ({"end": 9999}, {"start": 1600}, {"start": "0001"})
    response = get(app, f"report/{name}", data="simulated:regions=2", **dates)
    assert response.status_code == (200 if covers_the_data else 400)


def test_a_year_that_an_error_offers_is_taken(app):
    offer = re.search(r"from (\d{4}) to (\d{4})", get(app, "api/vaccine.csv", year=2050).text)
    assert all(get(app, "api/vaccine.csv", year=year).ok for year in offer.groups())


@pytest.mark.slow
def test_abandoned_work_is_dropped_and_the_wanted_request_is_answered(app):
    """Each of these takes a minute, and only five may wait."""
    heavy = {"d": "2-5", "tau": "1-8", "weighted": "yes", "starts": 2_000}
    for window in range(104, 111):
        with requests.get(f"{app.url}results/length", heavy | {"window": window}, stream=True) as response:
            lines = response.iter_lines(1)
            assert all("progress" in json.loads(next(lines)) for _ in range(2))
    server = psutil.Process(app.process.pid)
    eventually(lambda: server.cpu_percent(0.3) < 10, seconds=15)
    assert get(app, "api/length.csv", **heavy | {"starts": 100, "location": ["Ohio", "Utah"]}).ok


def test_an_address_never_opens_a_file(app, tmp_path):
    (file := tmp_path / "private.csv").write_bytes(CONTENT)
    assert "no data set" in get(app, "api/rolling.csv", data=str(file)).text


def test_headers(app):
    page, embed = get(app, "rolling"), get(app, "embed/rolling")
    assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]
    assert "frame-ancestors" not in embed.headers["Content-Security-Policy"]
    assert page.headers["Referrer-Policy"] == "no-referrer"
    for path in re.findall(r'src="([^"]*(?:vendor|address\.js)[^"]*)"', page.text):
        script = get(app, path.lstrip("/"))
        assert "immutable" in script.headers["Cache-Control"] and script.headers["Content-Encoding"]
    assert requests.get(app.url, headers={"Host": "other.example"}).status_code == 400
    assert requests.get(app.url + "healthz", headers={"Host": "other.example"}).ok
    assert requests.post(app.url + "_dash-update-component", json={"padding": "x" * 2**21}).status_code == 413


def test_only_the_owner_replaces_or_deletes(app):
    owner, stranger = visitor(), visitor()
    name = upload(owner, app, where="region==1+1")
    upload(stranger, app)
    cookie = next(iter(owner.cookies))
    assert cookie.has_nonstandard_attr("HttpOnly") and cookie.get_nonstandard_attr("SameSite") == "Strict"
    assert stranger.delete(f"{app.url}uploads?id={name}").status_code == 403
    assert stranger.post(f"{app.url}uploads?replacing={name}", CONTENT).status_code == 403
    assert requests.delete(f"{app.url}uploads?id={name}", cookies=owner.cookies).status_code == 403
    before = get(app, "api/compare.json", data=name).json()

    assert owner.post(f"{app.url}uploads?replacing={name}", b"not a table").status_code == 400
    assert get(app, "api/compare.json", data=name).json() == before
    assert upload(owner, app, long_csv(seasonal_counts(600, AWKWARD_NAMES)), replacing=name) == name
    after = get(app, "api/compare.json", data=name).json()
    assert [row["location"] for row in after] == ["=1+1"] and after[0]["windows"] > before[0]["windows"]
    assert name not in app.log.read_text()


def test_the_file_is_never_stored_and_deleting_leaves_nothing(app):
    owner = visitor()
    days = pd.date_range("2020-01-01", periods=900, freq="D").repeat(2)
    cases = pd.DataFrame({"case_id": range(len(days)), "patient": "Ada Quill", "onset": days, "district": "Quenby"})
    content = cases.sample(frac=0.6, random_state=0).to_csv(index=False).encode()
    assert owner.post(f"{app.url}uploads/preview", content).ok and b"Quenby" not in stored_bytes(app.home)
    name = upload(owner, app, content)
    assert get(app, "api/rolling.csv", data=name).ok
    assert b"Quenby" in stored_bytes(app.home) and b"Ada Quill" not in stored_bytes(app.home)
    assert owner.delete(f"{app.url}uploads?id={name}").ok
    assert b"Quenby" not in stored_bytes(app.home)
    assert "deleted" in get(app, "api/rolling.csv", data=name).text


def test_exports_of_an_upload_hold_no_id_no_counts_and_no_markup(app):
    name = upload(visitor(), app, title="<i>Mine</i>")
    query = {"data": name, "location": AWKWARD_NAMES}
    for path in ("api/rolling.csv", "api/rolling.html", "api/rolling.plotly", "report/rolling", "report/compare"):
        response = get(app, path, **query)
        assert response.ok and name not in response.text + str(response.headers)
        assert re.fullmatch(r"(attachment; filename=[a-z0-9.-]+)?", response.headers.get("Content-Disposition", ""))
        assert path.endswith("csv") or not re.search(r"<i>Mine|<b>x|\\u003cb>x|Typical level", response.text)
    assert "'=1+1" in get(app, "api/rolling.csv", **query).text
    assert "yaxis2" not in get(app, "api/rolling.plotly", **query).json()["layout"]
    assert "yaxis2" in get(app, "api/rolling.plotly", counts="yes", **query).json()["layout"]
    assert get(app, "api/rolling.csv", table="values", **query).status_code == 400


@pytest.mark.slow
def test_uploads_survive_a_restart_and_a_full_store_evicts_nothing(tmp_path):
    with running_app(tmp_path) as first:
        name = upload(visitor(), first)
        expected = get(first, "api/rolling.csv", data=name).text
    limits = {
        "EPIHORIZON_UPLOADS_MB": "0",
        "EPIHORIZON_CACHE_MB": "0",
        "EPIHORIZON_FRAME_ANCESTORS": "https://intranet.example",
    }
    with running_app(tmp_path, **limits) as second:
        refused = visitor().post(f"{second.url}uploads", CONTENT)
        assert refused.status_code == 400 and "used up" in refused.text
        assert [get(second, "api/rolling.csv", data=name, seed=seed).text == expected for seed in (1, 0)] == [
            False,
            True,
        ]
        assert (
            get(second, "embed/rolling")
            .headers["Content-Security-Policy"]
            .endswith("frame-ancestors https://intranet.example")
        )
    with running_app(tmp_path, EPIHORIZON_UPLOADS="off") as third:
        assert visitor().post(f"{third.url}uploads", CONTENT).status_code == 403
        assert get(third, "api/rolling.csv", data=name).status_code == 400


def test_the_first_stored_format_opens(home):
    header = {
        "format": 1,
        "title": "Old",
        "unit": "cases",
        "measure": "counts",
        "period": "month",
        "first": "2020-01-01",
    }
    header |= {"last": "2020-03-01", "places": ["A", "B"], "choices": {}, "saved": "2027-01-02T00:00:00+00:00"}
    (home / "uploads").mkdir(parents=True)
    name, values = f"upload-{'0' * 32}", [[1, 2, np.nan], [4, 5, 6]]
    np.savez(
        home / "uploads" / f"{name}.owner.npz", header=np.frombuffer(json.dumps(header).encode(), "u1"), values=values
    )
    frame = eh.load(name)
    assert frame.loc["2020-02-01"].to_dict() == {"A": 2, "B": 5} and frame.count().tolist() == [2, 3]


def test_identical_requests_are_computed_once(home):
    entry, calls = ENTRIES["length"], []

    def counted(question):
        calls.append(question.settings.seed)
        return ENTRIES["length"].analysis.compute(question)

    entry = replace(entry, analysis=replace(entry.analysis, compute=counted))
    queries = [{"seed": ["41"]}] * 5 + [{"seed": ["41"], "show": ["predictability"]}, {"seed": ["42"]}]
    with ThreadPoolExecutor(7) as pool:
        assert all(
            len(result.curve) for result in pool.map(lambda query: runner.answer(entry, query, Ticket()), queries)
        )
    assert sorted(calls) == [41, 42]


@pytest.mark.slow
def test_no_kernel_is_left_to_compile_after_the_warm_up():
    script = """
import sys, numba, epihorizon as eh, epihorizon.app
def compiled():
    modules = [module for name, module in list(sys.modules.items()) if name.startswith("epihorizon")]
    members = [member for module in modules for member in vars(module).values()]
    return {(str(member), len(member.signatures)) for member in members if numba.extending.is_jitted(member)}
epihorizon.app.warm_up.finish()
before = compiled()
for name in ("rolling", "length", "vaccine", "compare", "horizon", "briefing", "forecast", "markov"):
    eh.analyse(name, "simulated:regions=2")
eh.analyse("rolling", weighted=True, differences=True, expanding=True)
print(compiled() - before)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
