"""Two gunicorn servers that share a real Redis and one volume, behind a real nginx under a path prefix."""

import json
import secrets
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
import redis
import requests
from browsing import ready
from samples import long_csv, seasonal_counts
from servers import eventually, free_port, name_server, running, running_app

ROOT = Path(__file__).parents[1]
pytestmark = pytest.mark.slow
NGINX = """daemon off; master_process off; pid nginx.pid; events {{}}
http {{ client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .; {} }}"""


@pytest.fixture(scope="module")
def site(program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    redis_port = free_port()
    app_port = free_port()
    port = free_port()
    replicas = ["127.0.0.2", "127.0.0.3"]
    redis_command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(redis_port), "--save", ""]
    nginx_command = [program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    env = {"EPIHORIZON_REDIS_URL": f"redis://127.0.0.1:{redis_port}", "EPIHORIZON_URL_PREFIX": "/epihorizon"}
    with ExitStack() as stack:
        store = stack.enter_context(running(redis_command, redis_port, folder / "redis.log"))
        env |= {"EPIHORIZON_HOSTS": ",".join(replicas), "WEB_CONCURRENCY": "2"}
        apps = [stack.enter_context(running_app(folder, True, host, app_port, **env)) for host in replicas]
        config = (ROOT / "deploy" / "nginx.conf").read_text()
        config = config.replace("127.0.0.11", stack.enter_context(name_server(replicas)))
        config = config.replace("app:8050", f"app:{app_port}").replace("valid=5s", "valid=1s")
        (folder / "nginx.conf").write_text(NGINX.format(config.replace("listen 8080", f"listen 127.0.0.1:{port}")))
        proxy = stack.enter_context(running(nginx_command, port, folder / "nginx.log"))
        yield SimpleNamespace(url=f"{proxy.url}epihorizon/", apps=apps, replicas=replicas, store=store, proxy=proxy)


def test_replicas_share_results_and_uploads(site):
    cache = redis.Redis("127.0.0.1", site.store.port)
    session = requests.Session()
    session.headers["X-EpiHorizon"] = "1"
    name = session.post(f"{site.url}uploads", long_csv(seasonal_counts())).json()["id"]
    answers = {requests.get(f"{app.url}epihorizon/api/rolling.csv?data={name}").text for app in site.apps}
    assert len(answers) == 1 and cache.info()["keyspace_hits"] >= 1 and cache.dbsize() == 1
    assert requests.get(f"{site.url}embed/rolling?data={name}").ok
    assert session.delete(f"{site.url}uploads?id={name}").ok and cache.dbsize() == 0
    assert all(name not in server.log.read_text() for server in [*site.apps, site.proxy])


def test_pages_work_under_the_prefix(site, page):
    page.goto(site.proxy.url)
    ready(page)
    page.get_by_role("link", name="By length").click()
    assert "over stretches of" in ready(page) and page.url == f"{site.url}length"
    page.goto(f"{site.url}simulate/scenario")
    assert "simulation" in ready(page)
    page.goto(f"{site.url}embed/length")
    page.wait_for_selector(".main-svg")


@pytest.mark.parametrize("through", ["gunicorn", "nginx"])
def test_superseded_work_is_dropped(site, through):
    """Each of these takes a minute, and only five may wait in a worker."""
    url = site.url if through == "nginx" else f"{site.apps[0].url}epihorizon/"
    heavy = {"d": "2-5", "tau": "1-8", "weighted": "yes", "starts": 2_000}
    for window in range(104, 111):
        with requests.get(f"{url}results/length", heavy | {"window": window}, stream=True) as response:
            lines = response.iter_lines(1)
            assert all("progress" in json.loads(next(lines)) for _ in range(2))
    workers = [worker for app in site.apps for worker in psutil.Process(app.process.pid).children()]
    eventually(lambda: all(worker.cpu_percent(0.2) < 10 for worker in workers), seconds=20)
    wanted = requests.get(f"{url}results/length", heavy | {"starts": 100, "location": ["Ohio", "Utah"]})
    assert wanted.text.count('"figure":"length"') == 1


def test_nginx_follows_replicas_that_come_and_go(site):
    def reaches(app):
        path = f"epihorizon/{secrets.token_hex(8)}"
        requests.get(site.proxy.url + path)
        return path in app.log.read_text()

    for app in site.apps:
        site.replicas[:] = [app.host]
        eventually(lambda app=app: all(reaches(app) for _ in range(8)))
    site.replicas[:] = [app.host for app in site.apps]


def test_losing_a_worker_or_redis_changes_no_answer(site):
    url = f"{site.url}api/rolling.csv?location=Utah"
    expected = requests.get(url).text
    psutil.Process(site.apps[0].process.pid).children()[0].kill()
    site.store.process.kill()
    assert [requests.get(url).text == expected for _ in range(6)] == [True] * 6
    assert "Traceback" not in site.apps[1].log.read_text()
