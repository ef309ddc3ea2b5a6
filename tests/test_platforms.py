"""Windows' habits, imitated here; unwritable folders; and what a container relies on."""

import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import tomllib
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path
from types import SimpleNamespace

import pytest
import requests
import waitress
from flask import Flask
from samples import seasonal_counts
from servers import eventually, free_port, running, running_app

from epihorizon.components.catalog import ENTRIES
from epihorizon.components.server import local, platforms, runner, security
from epihorizon.components.server.lane import Ticket
from epihorizon.core import environment
from epihorizon.core.data import uploads
from epihorizon.core.data.reader import frames
from epihorizon.core.errors import InputError, UnavailableError

ROOT = Path(__file__).parents[1]
NOBODY = 65_534
UPLOAD = f"upload-{'5' * 32}"


def python(script, **env):
    ran = subprocess.run([sys.executable, "-c", script], env=os.environ | env, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return ran


def container_health_check(port):
    command = json.loads(re.search(r"^HEALTHCHECK .* CMD (.*)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)[1])
    env = {"PORT": str(port), "http_proxy": f"http://127.0.0.1:{free_port()}", "no_proxy": ""}
    return subprocess.run([sys.executable, *command[1:]], env=os.environ | env, capture_output=True, text=True)


@pytest.mark.slow
def test_scripts_and_styles_keep_their_types_whatever_the_registry_says():
    script = r"""
import mimetypes, re
for suffix in (".js", ".css", ".svg"):
    mimetypes.add_type("text/plain", suffix)
from epihorizon.app import server
client = server.test_client()
paths = re.findall(r'(?:src|href)="([^"]*\.(?:js|css|svg))[?"]', client.get("/").text)
print(*{client.get(path).mimetype for path in paths})
"""
    assert set(python(script).stdout.split()) == {"text/javascript", "text/css", "image/svg+xml"}


def test_windows_gets_a_switch_interval_that_it_can_keep(monkeypatch):
    intervals = []
    monkeypatch.setattr(platforms, "sys", SimpleNamespace(platform="win32", setswitchinterval=intervals.append))
    platforms.prepare()
    assert int(intervals[0] * 1000) == 1


@pytest.mark.skipif(not hasattr(socket, "SO_REUSEPORT"), reason="needs SO_REUSEPORT")
def test_a_second_server_is_refused_the_port_as_windows_binds(monkeypatch):
    # What Windows calls SO_REUSEADDR behaves like SO_REUSEPORT.
    monkeypatch.setattr(socket, "SO_REUSEADDR", socket.SO_REUSEPORT)
    monkeypatch.setattr(waitress.server.BaseWSGIServer, "run", lambda server: None)
    with socket.create_server(("127.0.0.1", 0)) as first:
        monkeypatch.setattr(socket, "os", SimpleNamespace(name="nt"))
        with pytest.raises(InputError, match="cannot be used"):
            local.serve(Flask(__name__), port=first.getsockname()[1])


@pytest.mark.slow
def test_kernels_run_with_no_folder_to_cache_them_in(tmp_path):
    (tmp_path / "file").touch()
    # Permissions do not stop root, so numba is left one place to try, inside a file.
    nowhere = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator", "NUMBA_CACHE_DIR": f"{tmp_path}/file/numba"}
    ran = python("import epihorizon as eh, epihorizon.cli; print(eh.js_divergence([1, 0], [0, 1]))", **nowhere)
    assert float(ran.stdout) == pytest.approx(1)


@pytest.mark.slow
def test_an_unwritable_home_is_unhealthy_and_says_why(tmp_path):
    (tmp_path / "file").touch()
    with running_app(tmp_path, EPIHORIZON_HOME=f"{tmp_path}/file/home") as server:
        for path in ("healthz", "api/rolling.csv", "api/rolling.csv?data=cdc-flu"):
            answer = requests.get(server.url + path)
            assert answer.status_code == 503 and "EPIHORIZON_HOME" in answer.text
        check = container_health_check(server.port)
        assert check.returncode == 1 and "cannot write" in check.stdout


@contextmanager
def bound_by_permissions():
    """Root is not, and so becomes nobody."""
    user = os.getuid()
    os.setresuid(user or NOBODY, user or NOBODY, user)
    try:
        yield
    finally:
        os.setresuid(user, user, user)


@pytest.fixture
def used_home(monkeypatch):
    """A home that holds an upload, and that any user can reach."""
    if not hasattr(os, "setresuid"):
        pytest.skip("needs Linux")
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.setenv("EPIHORIZON_HOME", folder)
        upload = uploads.save(frames.to_dataset(seasonal_counts()), "Mine", {}, "someone")
        runner.answer(ENTRIES["rolling"], {"data": [upload.id]}, Ticket())
        for path in [Path(folder), *Path(folder).rglob("*")]:
            path.chmod(0o555)
        yield upload


def test_a_home_that_became_read_only_says_why(used_home):
    with bound_by_permissions():
        assert uploads.find(used_home.id).dataset().title == "Mine"
        with pytest.raises(UnavailableError, match="cannot write to its data folder"):
            runner.answer(ENTRIES["rolling"], {"data": [used_home.id], "window": ["60"]}, Ticket())
        with pytest.raises(UnavailableError, match="cannot write to its data folder"):
            uploads.delete(used_home)


def test_another_users_uploads_are_not_called_damaged_or_deleted(used_home):
    used_home.path.chmod(0)
    with bound_by_permissions(), pytest.raises(InputError, match="Permission denied"):
        used_home.dataset()
    used_home.path.parent.chmod(0)
    with bound_by_permissions(), pytest.raises(InputError, match="Permission denied"):
        uploads.find(used_home.id)


@pytest.mark.slow
def test_an_upload_that_windows_holds_open_is_replaced_and_deleted_once_it_closes(home, monkeypatch):
    dataset = frames.to_dataset(seasonal_counts())
    upload = uploads.save(dataset, "Old", {}, "someone")
    refusals = []

    def unless_open(action):
        def attempt(*paths, **options):
            if upload.path in paths and refusals:
                raise refusals.pop()
            return action(*paths, **options)

        return attempt

    monkeypatch.setattr(Path, "replace", unless_open(Path.replace))
    monkeypatch.setattr(Path, "unlink", unless_open(Path.unlink))
    in_use = PermissionError(13, "In use")
    refusals += [in_use] * 2
    assert uploads.save(dataset, "New", {}, "someone", upload).header["title"] == "New"
    refusals += [in_use] * 7
    with pytest.raises(InputError, match=r"could not delete the data \(In use\)"):
        uploads.delete(upload)
    uploads.delete(upload)
    assert uploads.every() == []


@pytest.mark.slow
def test_building_the_image_makes_no_folder_for_uploads(home):
    """The build imports the app, and then opens what is in the home folder to every user."""
    python("import epihorizon.app as app; app.warm_up.finish()")
    assert not (home / "uploads").exists()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("EPIHORIZON_MEMORY_MB", "2G"),
        ("EPIHORIZON_CACHE_MB", "-1"),
        ("EPIHORIZON_UPLOADS_MB", "1,000"),
        ("EPIHORIZON_MAX_COST", "nan"),
        ("EPIHORIZON_MEMORY_MB", "inf"),
        ("EPIHORIZON_MAX_COST", "0"),
        ("EPIHORIZON_UPLOADS", "disabled"),
        ("WEB_CONCURRENCY", "0"),
        ("WEB_CONCURRENCY", "2.5"),
    ],
)
def test_a_mistyped_setting_is_named(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=f"{name} must be .*, not “{value}”"):
        environment.check()
    monkeypatch.setenv(name, "")  # as Compose passes on a variable that is not set
    environment.check()
    assert (environment.memory_bytes(), environment.uploads_enabled()) == (1_300 * 2**20, True)


@pytest.mark.parametrize("address", ["host:63x9", "host:99999", "[::1", "host?socket_timeout=soon", "host?colour=red"])
def test_a_redis_address_that_cannot_work_is_named_but_not_quoted(monkeypatch, address):
    monkeypatch.setenv("EPIHORIZON_REDIS_URL", f"redis://:secret@{address}")
    with pytest.raises(InputError, match="EPIHORIZON_REDIS_URL must be") as refusal:
        environment.check()
    assert "secret" not in str(refusal.value)


def test_the_image_is_built_from_every_file_that_the_package_needs():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    folders = {name.split(".")[1] for name in project["packages"] if "." in name}
    needed = [*folders, *project["package-data"]["epihorizon"], *(path.name for path in ROOT.glob("*.py"))]
    let_in = [line[1:] for line in (ROOT / ".dockerignore").read_text().split() if line.startswith("!")]
    assert [name for name in needed if not any(fnmatch(name, pattern) for pattern in let_in)] == []


@pytest.mark.parametrize(("scheme", "secure"), [("https", True), ("HTTPS, http", True), ("http", False)])
def test_behind_a_proxy_the_owners_cookie_is_secure_if_the_visit_was(app, scheme, secure):
    headers = {"X-EpiHorizon": "1", "X-Forwarded-Proto": scheme}
    cookie = requests.post(f"{app.url}uploads/preview", b"", headers=headers).headers["Set-Cookie"]
    assert ("; Secure" in cookie) == secure


def test_importing_the_package_leaves_the_garbage_collector_alone():
    script = """
import gc, sys
def watched(name, action):
    def call(*arguments):
        if sys._getframe(1).f_globals["__name__"].startswith("epihorizon"):
            print(name)
        return action(*arguments)
    return call
for name in ("disable", "enable", "freeze", "unfreeze", "collect", "set_threshold"):
    setattr(gc, name, watched(name, getattr(gc, name)))
import epihorizon
print(gc.isenabled(), gc.get_freeze_count())
"""
    assert python(script).stdout == "True 0\n"


@pytest.mark.slow
def test_the_first_start_serves_the_front_page_before_the_rest_is_compiled(tmp_path):
    with running_app(tmp_path, NUMBA_CACHE_DIR=str(tmp_path / "kernels")) as server:
        with requests.get(f"{server.url}results/rolling", stream=True) as response:
            lines = [json.loads(line) for line in response.iter_lines()]
        shown = [line for line in lines if "progress" not in line]
        assert 'id="first-start"' in shown[0]["html"] and shown[1]["figure"] == "rolling"
        assert "engine ready" not in server.log.read_text()
        eventually(lambda: "engine ready" in server.log.read_text(), seconds=300)
        assert "first-start" not in requests.get(f"{server.url}results/vaccine").text


@pytest.mark.slow
def test_a_server_with_a_mistyped_setting_does_not_start():
    command = [sys.executable, "-m", "epihorizon", "serve", "--port", str(free_port())]
    env = os.environ | {"EPIHORIZON_REDIS_URL": ":secret@redis:6379"}
    ran = subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)
    assert ran.returncode == 1 and "Error: EPIHORIZON_REDIS_URL must be" in ran.stderr
    assert "secret" not in ran.stderr


def test_the_containers_health_check_follows_the_port_and_ignores_a_proxy(app):
    assert container_health_check(app.port).returncode == 0


@pytest.mark.slow
def test_the_containers_server_follows_the_port_and_takes_an_empty_setting(tmp_path):
    command = json.loads(re.search(r"^CMD (.*)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)[1])
    serving = command[-1][command[-1].index("export ") :].replace("exec ", f"exec {sys.executable} -m ")
    serving = serving.replace("0.0.0.0", "127.0.0.1").replace("/dev/shm", str(tmp_path))
    port = free_port()
    env = {"PORT": str(port), "WEB_CONCURRENCY": ""}
    with running(["sh", "-c", serving], port, tmp_path / "log", env):
        assert container_health_check(port).returncode == 0


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs Linux")
@pytest.mark.slow
def test_threads_follow_the_cores_that_the_process_may_use():
    script = """
import os
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
from epihorizon.core import environment
print(environment.cores())
"""
    assert python(script).stdout == "1\n"


def test_an_unknown_host_is_told_exactly_what_to_set(app):
    answer = requests.get(app.url, headers={"Host": "Epi.example:8050"})
    assert answer.status_code == 400 and "docker run -e EPIHORIZON_HOSTS=epi.example " in answer.text


def test_a_host_name_with_an_underscore_can_be_allowed(monkeypatch):
    """Containers and Windows machines have such names."""
    monkeypatch.setenv("EPIHORIZON_HOSTS", "epi_app")
    server = Flask(__name__)
    server.add_url_rule("/", "page", lambda: "page")
    security.protect(server, [])

    def asked(host):
        return server.test_client().get("/", headers={"Host": host}).text

    assert asked("epi_app:8050") == asked("[::1]:8050") == asked("[::1]") == "page"
    assert "EPIHORIZON_HOSTS=other_app\n" in asked("other_app:8050")
    assert "EPIHORIZON_HOSTS=NAME\n" in asked("[")


@pytest.mark.slow
def test_an_error_or_a_warning_in_a_callback_is_logged_without_the_uploads_id():
    script = f"""
import dash, warnings
from epihorizon.app import app, server

@app.callback(dash.Output("out", "children"), dash.Input("in", "value"))
def fail(value):
    warnings.warn(f"odd {{value}}")
    raise OSError(f"cannot open {{value}}.npz")

given = {{"id": "in", "property": "value", "value": "{UPLOAD}"}}
body = {{"output": "out.children", "outputs": {{"id": "out", "property": "children"}}, "inputs": [given]}}
print(server.test_client().post("/_dash-update-component", json=body).status_code)
"""
    ran = python(script, PYTHONIOENCODING="utf-8")
    assert ran.stdout == "500\n" and UPLOAD not in ran.stderr
    assert "cannot open upload-…" in ran.stderr and "odd upload-…" in ran.stderr
