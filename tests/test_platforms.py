"""Windows' habits, imitated here; unwritable folders; and what a container relies on."""

import json
import os
import re
import socket
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import requests
import waitress
from flask import Flask
from servers import free_port, running, running_app

from epihorizon.components.server import local, platforms
from epihorizon.core.errors import InputError

ROOT = Path(__file__).parents[1]
UPLOAD = f"upload-{'5' * 32}"


def python(script, **env):
    ran = subprocess.run([sys.executable, "-c", script], env=os.environ | env, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return ran


def container_health_check(port):
    command = json.loads(re.search(r"^HEALTHCHECK .* CMD (.*)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)[1])
    env = {"PORT": str(port), "http_proxy": f"http://127.0.0.1:{free_port()}", "no_proxy": ""}
    return subprocess.run([sys.executable, *command[1:]], env=os.environ | env, capture_output=True, text=True)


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


def test_kernels_run_with_no_folder_to_cache_them_in(tmp_path):
    (tmp_path / "file").touch()
    # Permissions do not stop root, so numba is left one place to try, inside a file.
    nowhere = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator", "NUMBA_CACHE_DIR": f"{tmp_path}/file/numba"}
    ran = python("import epihorizon as eh, epihorizon.cli; print(eh.js_divergence([1, 0], [0, 1]))", **nowhere)
    assert float(ran.stdout) == pytest.approx(1)


def test_an_unwritable_home_is_unhealthy_and_says_why(tmp_path):
    (tmp_path / "file").touch()
    with running_app(tmp_path, EPIHORIZON_HOME=f"{tmp_path}/file/home") as server:
        for path in ("healthz", "api/rolling.csv", "api/rolling.csv?data=cdc-flu"):
            answer = requests.get(server.url + path)
            assert answer.status_code == 503 and "EPIHORIZON_HOME" in answer.text
        check = container_health_check(server.port)
        assert check.returncode == 1 and "cannot write" in check.stdout


def test_the_containers_health_check_follows_the_port_and_ignores_a_proxy(app):
    assert container_health_check(app.port).returncode == 0


def test_the_containers_server_follows_the_port(tmp_path):
    command = json.loads(re.search(r"^CMD (.*)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)[1])
    serving = command[-1].partition("exec ")[2].replace("0.0.0.0", "127.0.0.1").replace("/dev/shm", str(tmp_path))
    port = free_port()
    env = {"PORT": str(port), "WEB_CONCURRENCY": "1"}
    with running(["sh", "-c", f"exec {sys.executable} -m {serving}"], port, tmp_path / "log", env):
        assert container_health_check(port).returncode == 0


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs Linux")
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
