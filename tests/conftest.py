import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from servers import running_app

from epihorizon.components.server import cache

_scratch = tempfile.TemporaryDirectory()
MIRROR = os.environ.get("EPIHORIZON_MIRROR") and str(Path(os.environ["EPIHORIZON_MIRROR"]).resolve())
for name in [name for name in os.environ if name.startswith("EPIHORIZON_") and "_TEST_" not in name]:
    del os.environ[name]
# Without a mirror, an empty one keeps every test off the network.
os.environ |= {"EPIHORIZON_HOME": _scratch.name, "EPIHORIZON_MIRROR": MIRROR or f"{_scratch.name}/no-mirror"}

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


def need(found, what):
    if not found:
        (pytest.fail if os.environ.get("EPIHORIZON_TEST_NO_SKIPS") else pytest.skip)(f"needs {what}")
    return found


@pytest.fixture(scope="session")
def mirror():
    return Path(need(MIRROR, "EPIHORIZON_MIRROR: a folder of the downloadable data"))


@pytest.fixture(scope="session")
def formats():
    return Path(need(os.environ.get("EPIHORIZON_TEST_FORMATS"), "EPIHORIZON_TEST_FORMATS: a folder of real exports"))


@pytest.fixture(scope="session")
def program():
    return lambda name: need(shutil.which(name), f"{name} on PATH")


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("EPIHORIZON_HOME", str(tmp_path / "home"))
    cache._store.cache_clear()  # it remembers its folder
    yield tmp_path / "home"
    cache._store.cache_clear()


@pytest.fixture(scope="session")
def app(tmp_path_factory):
    with running_app(tmp_path_factory.mktemp("app")) as server:
        yield server


@pytest.fixture(scope="session")
def browser(program):
    from playwright.sync_api import sync_playwright

    path = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


@pytest.fixture
def page(browser, app):
    """A new visitor. The test fails on any script error, and on any request to another host."""
    context = browser.new_context(
        base_url=app.url, viewport={"width": 1440, "height": 1000}, permissions=["clipboard-read", "clipboard-write"]
    )
    context.set_default_timeout(60_000)
    tab = context.new_page()
    faults = tab.faults = []
    tab.on("pageerror", lambda error: faults.append(str(error)))
    tab.on("console", lambda message: message.type == "error" and faults.append(message.text))
    local = ("http://127.0.0.1:", "blob:", "data:", "file:")
    tab.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
    yield tab
    context.close()
    assert faults == []
