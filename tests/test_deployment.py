"""Two gunicorn servers that share a real Redis and one volume, behind a real nginx under a path prefix."""

from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
import redis
import requests
from browsing import ready
from samples import long_csv, seasonal_counts
from servers import free_port, running, running_app

NGINX = """daemon off; master_process off; pid nginx.pid; events {{}}
http {{ client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .; {} }}"""


@pytest.fixture(scope="module")
def site(program, tmp_path_factory):
    folder, redis_port, port = tmp_path_factory.mktemp("site"), free_port(), free_port()
    redis_command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(redis_port), "--save", ""]
    nginx_command = [program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    env = {"EPIHORIZON_REDIS_URL": f"redis://127.0.0.1:{redis_port}", "EPIHORIZON_URL_PREFIX": "/epihorizon"}
    with ExitStack() as stack:
        store = stack.enter_context(running(redis_command, redis_port, folder / "redis.log"))
        apps = [stack.enter_context(running_app(folder, gunicorn=True, **env)) for _ in range(2)]
        config = (Path(__file__).parents[1] / "deploy" / "nginx.conf").read_text()
        config = config.replace("server app:8050;", "".join(f"server 127.0.0.1:{app.port};" for app in apps))
        (folder / "nginx.conf").write_text(NGINX.format(config.replace("listen 8080", f"listen 127.0.0.1:{port}")))
        proxy = stack.enter_context(running(nginx_command, port, folder / "nginx.log"))
        yield SimpleNamespace(url=f"{proxy.url}epihorizon/", apps=apps, store=store, proxy=proxy)


def test_replicas_share_results_and_uploads(site):
    cache, session = redis.Redis("127.0.0.1", site.store.port), requests.Session()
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
    assert "most predictable" in ready(page) and page.url == f"{site.url}length"
    page.goto(f"{site.url}simulate/scenario")
    assert "simulation" in ready(page)
    page.goto(f"{site.url}embed/length")
    page.wait_for_selector(".main-svg")


def test_losing_a_worker_or_redis_changes_no_answer(site):
    url = f"{site.url}api/rolling.csv?location=Utah"
    expected = requests.get(url).text
    psutil.Process(site.apps[0].process.pid).children()[0].kill()
    site.store.process.kill()
    assert [requests.get(url).text == expected for _ in range(6)] == [True] * 6
    assert "Traceback" not in site.apps[1].log.read_text()
