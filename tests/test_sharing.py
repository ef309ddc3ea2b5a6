"""What an analyst sees is what they share."""

import base64
import io
import re
import struct
import subprocess
import sys

import pandas as pd
import pytest
import requests
from browsing import change, control, copied, downloaded, point_in_plot, ready, redrawing, share
from playwright.sync_api import expect
from samples import long_csv, seasonal_counts
from servers import serving

import epihorizon as eh
from epihorizon.components.catalog import ENTRIES
from epihorizon.components.exports import to_csv_file

DPI_300 = b"pHYs" + struct.pack(">IIB", 11_811, 11_811, 1)


def report(page, folder):
    with page.expect_download() as download:
        page.get_by_role("button", name="Report", exact=True).click()
    download.value.save_as(folder / "report.html")
    return folder / "report.html"


def test_the_figure_menu(page, tmp_path):
    page.goto("length?tau=2-3&location=Ohio")
    ready(page)
    png = downloaded(page, "PNG")
    assert struct.unpack(">I", png[16:20]) == (1_950,) and png[37:50] == DPI_300
    assert b"Project Tycho" in downloaded(page, "SVG")
    assert "Alt text: Line chart. Measles in Ohio" in copied(page, "caption")
    script = copied(page, "Python") + "table.to_pickle('numbers')"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, capture_output=True)
    assert to_csv_file(pd.read_pickle(tmp_path / "numbers")) == downloaded(page, "CSV")
    read_by_r = re.match(r'table <- read\.csv\("(.*?)"', copied(page, "Load in R"))[1]
    assert requests.get(read_by_r).content == downloaded(page, "CSV")
    (tmp_path / "figure.html").write_bytes(downloaded(page, "Standalone"))
    (tmp_path / "index.html").write_text("<link rel=icon href=data:,>" + copied(page, "embed code"))
    assert copied(page, "Copy link") == page.url
    page.goto((tmp_path / "figure.html").as_uri())
    page.wait_for_selector(".scatterlayer path", state="attached")
    with serving(tmp_path) as other_origin:
        page.goto(other_origin)
        frame = page.frame_locator("iframe")
        expect(frame.locator(".scatterlayer path").first).to_be_attached()
        expect(frame.locator("figcaption")).to_contain_text("Data to 28 Dec 2002")
        assert "length?tau=2-3&location=Ohio" in frame.get_by_role("link").get_attribute("href")


def shown(page):
    """The first plot's dates, and the places that it draws."""
    page.wait_for_selector(".plot .main-svg")
    plot = page.locator(".plot").first.evaluate("({ data, layout }) => ({ data, range: layout.xaxis.range })")
    return plot["range"], {
        trace["meta"]
        for trace in plot["data"]
        if trace.get("name") and "meta" in trace and trace.get("visible", True) is True
    }


def test_the_zoom_and_hidden_lines_go_into_everything(page, tmp_path):
    page.goto("rolling?location=Ohio&location=Texas")
    ready(page)
    with redrawing(page):
        page.mouse.move(*point_in_plot(page, 0.3, 0.5))
        page.mouse.down()
        page.mouse.move(*point_in_plot(page, 0.55, 0.5), steps=5)
        page.mouse.up()
    with redrawing(page):
        page.locator(".legend .traces").filter(has_text=re.compile("^Ohio$")).locator(".legendtoggle").click()
    view = dates, places = shown(page)
    assert [date[:3] for date in dates] == ["195", "196"] and places == {"Texas"}
    rows = pd.read_csv(io.BytesIO(downloaded(page, "CSV")))
    assert set(rows.pop("line").dropna()) <= {"Level, Texas"}
    rows = rows.dropna(subset="period")
    assert set(rows["location"]) == {"Texas"} and len(rows) > 900
    assert rows["period"].between(str(pd.Timestamp(dates[0]) - pd.Timedelta(days=6))[:10], dates[1]).all()
    picture = downloaded(page, "SVG").decode()
    assert ">1960<" in picture and ">1990<" not in picture and ">Ohio<" not in picture
    assert "Ohio not shown" in picture and "It shows Chance (5–95%) and Texas" in copied(page, "caption")
    assert f"zoom={tuple(dates)}, hide=('Ohio',)" in copied(page, "Python")
    embed = re.search('src="(.*?)"', copied(page, "embed code"))[1].replace("&amp;", "&")
    link = copied(page, "Copy link")
    file = report(page, tmp_path).as_uri()
    assert not re.search("zoom|hide", page.get_by_role("link", name="By length").get_attribute("href"))
    for url in (embed, file, link):
        page.goto(url)
        assert shown(page) == view
    with redrawing(page):
        page.get_by_role("link", name="Show all dates").click()
    assert shown(page)[0][0].startswith("1928")


@pytest.mark.parametrize(
    ("path", "figure", "name"), [("rolling?start=1945&end=1960", "rolling", "Average"), ("vaccine", "years", "Before")]
)
def test_a_hidden_mean_stays_hidden_when_its_number_changes(page, path, figure, name):
    page.goto(path)
    ready(page)
    with redrawing(page):
        page.locator(".legend .traces").filter(has_text=name).locator(".legendtoggle").click()
    change(page, "start", "1950")
    traces = page.locator(f"#plot-{figure}").evaluate("({ data }) => data.map(({ name, visible }) => [name, visible])")
    assert [visible for label, visible in traces if (label or "").startswith(name)] == ["legendonly"]


def test_a_zoom_fits_the_heights_to_its_dates(page):
    page.goto("rolling?zoom=1975,1985")
    ready(page)
    highest = eh.load("measles")["Texas"]["1975":"1985"].max()
    assert highest < page.evaluate("document.querySelector('.plot').layout.yaxis2.range[1]") < 1.2 * highest


def test_double_clicks_isolate_a_line_and_end_a_zoom(page):
    page.goto("rolling?location=Ohio&location=Texas&zoom=1950,1970")
    ready(page)
    with redrawing(page):
        page.mouse.move(*point_in_plot(page, 0.5, 0.5))
        page.wait_for_selector(".hoverlayer > *", state="attached")
        page.mouse.dblclick(*point_in_plot(page, 0.5, 0.5), delay=30)
    page.wait_for_timeout(600)  # a single click would have counted by now
    assert page.url.endswith("rolling?location=Ohio&location=Texas")
    with redrawing(page):
        page.locator(".legend .traces").filter(has_text=re.compile("^Ohio$")).locator(".legendtoggle").dblclick(
            delay=30
        )
    assert "hide=Texas" in page.url and shown(page)[1] == {"Ohio"}


def test_a_report_has_what_was_just_typed_and_opens_offline(page, tmp_path):
    page.goto("vaccine")
    ready(page)
    control(page, "year").fill("1950")
    file = report(page, tmp_path)
    answer = ready(page).splitlines()[0]
    page.context.set_offline(True)
    page.goto(file.as_uri())
    expect(page.locator(".js-plotly-plot")).to_have_count(4)
    assert "1950" in answer and answer in page.inner_text("main") and page.pdf().startswith(b"%PDF")


def test_a_report_has_the_window_that_was_just_typed(page):
    page.goto("rolling")
    ready(page)
    control(page, "window").get_by_role("spinbutton").fill("40")
    with page.expect_download() as download:
        # Both at once, so that Dash has no time to report the box.
        page.get_by_role("button", name="Report").evaluate("(button) => (button.focus(), button.click())")
    assert "; window = 40;" in download.value.path().read_text()


def embedded(html):
    found = re.findall(r'href="data:text/csv;base64,(.*?)".*?>(\w+)<', html)
    return {name: pd.read_csv(io.BytesIO(base64.b64decode(content))) for content, name in found}


def test_raw_counts_leave_only_while_their_box_is_ticked(page, app, tmp_path):
    frame = seasonal_counts()
    upload = requests.post(f"{app.url}uploads", long_csv(frame), headers={"X-EpiHorizon": "1"}).json()["id"]
    page.goto(f"rolling?data={upload}&location=North")
    ready(page)
    assert "value" not in pd.read_csv(io.BytesIO(downloaded(page, "CSV")))
    written = report(page, tmp_path).read_text()
    assert "Inside one window" in written and "Patterns with a tie" in written
    assert "values" not in embedded(written) and "value" not in embedded(written)["windows"]
    page.get_by_label("Raw counts in downloads").check()
    change(page, "location", ["South"])
    assert pd.read_csv(io.BytesIO(downloaded(page, "CSV")))["value"].dropna().tolist() == frame["South"].tolist()
    assert embedded(report(page, tmp_path).read_text())["values"]["value"].tolist() == frame["South"].tolist()
    assert "counts" not in copied(page, "Copy link")


@pytest.mark.parametrize(
    ("kind", "body", "told"),
    [
        ("text/plain", "The server is busy.", "The server is busy."),
        ("text/html", "<h1>A proxy’s page</h1>", "The server answered with error 503. Try again."),
    ],
)
def test_a_failed_download_says_why(page, kind, body, told):
    page.goto("rolling")
    ready(page)
    page.route("**/api/**", lambda route: route.fulfill(status=503, content_type=kind, body=body))
    share(page, "CSV")
    expect(page.locator("#toast")).to_have_text(told)
    page.faults.clear()


def test_every_exported_figure_stands_alone(page, app):
    """Its words lie inside the picture and clear of the legend, and its title names the disease and the place."""
    page.goto("how")
    ready(page)
    places = ["District of Columbia", "North Carolina", "South Carolina", "Massachusetts"]
    for name in ("rolling", "length", "vaccine", "compare", "diseases", "horizon", "forecast", "markov"):
        for figure in ENTRIES[name].builders:
            query = {"data": "measles", "end": 1980, "location": places, "figure": figure}
            if not (response := requests.get(f"{app.url}api/{name}.plotly", query)).ok:
                assert "has no figure" in response.text
                continue
            found = page.evaluate(MEASURE_WORDS, response.json())
            assert found["inside"] and found["clear"], (name, figure)
            assert re.search(r"Measles.*(Columbia|places?|state)", found["title"]), found["title"]


MEASURE_WORDS = """async (figure) => {
  const element = document.body.appendChild(document.createElement("div"));
  await Plotly.newPlot(element, figure.data, { ...figure.layout, width: 780 });
  const boxes = (selector) => [...element.querySelectorAll(selector)].map((part) => part.getBoundingClientRect());
  const [whole] = boxes(".main-svg");
  const [title] = boxes(".gtitle");
  const isInside = (box) => box.top >= whole.top && box.bottom <= whole.bottom && box.right <= whole.right;
  return {
    title: figure.layout.title.text,
    inside: boxes(".gtitle, .annotation").every(isInside),
    clear: boxes(".legend, .colorbar, .nsewdrag").every((box) => box.top >= title.bottom),
  };
}"""
