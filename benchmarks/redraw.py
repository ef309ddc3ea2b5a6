"""From a key pressed on a slider to the redrawn chart, uncached, beside a bare redraw of that chart."""

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from browsing import control, ready
from servers import running_app

TARGETS = {"rolling": 100, "length": 100, "vaccine": 200}
CHANGES = 15

WATCH = """() => {
  addEventListener("keydown", () => (window.pressed = performance.now()), true);
  document.querySelector(".plot").on("plotly_react", () => (window.drawn = performance.now() - pressed));
  new MutationObserver(() => (window.finished = performance.now() - pressed))
    .observe(document.body, { attributeFilter: ["class"] });
}"""
BARE_REDRAW = """async () => {
  const plot = document.querySelector(".plot");
  const data = structuredClone(plot.data);
  const start = performance.now();
  await Plotly.react(plot, data, structuredClone(plot.layout));
  return performance.now() - start;
}"""

with tempfile.TemporaryDirectory() as folder, running_app(Path(folder)) as server, sync_playwright() as playwright:
    browser = playwright.chromium.launch(
        executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
    )
    print("| Page | First chart, ms | Target | Whole page | Bare redraw |\n|---|--:|--:|--:|--:|")
    for path, target in TARGETS.items():
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.goto(server.url + path)
        ready(page)
        page.evaluate(WATCH)
        times = []
        for _ in range(CHANGES):
            control(page, "window").get_by_role("slider").press("ArrowRight")
            page.wait_for_timeout(700)  # polling for the end would take a core from the work
            ready(page)
            times.append([*page.evaluate("[drawn, finished]"), page.evaluate(BARE_REDRAW)])
        first, whole, bare = np.median(times, axis=0)
        print(f"| `/{path}` | {first:.0f} | {target} | {whole:.0f} | {bare:.0f} |", flush=True)
        page.close()
