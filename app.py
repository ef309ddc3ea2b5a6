"""Builds the Dash app. `python app.py` serves it locally, and `gunicorn app:server` in production.

Both load it outside the package, so its imports are absolute.
"""

import gc
from pathlib import Path

import dash
from flask import Flask
from flask_compress import Compress

from epihorizon.components.server import platforms, security, warm_up
from epihorizon.components.server.health import health
from epihorizon.components.server.local import serve
from epihorizon.components.server.routes import routes
from epihorizon.components.server.upload_routes import upload_routes
from epihorizon.core import environment
from epihorizon.core.data.published import refreshing
from epihorizon.pages import shell
from epihorizon.pages.reading import show_reading

platforms.prepare()
security.start_logging()
refreshing.in_background()
base = environment.base_path()

server = Flask(__name__, static_folder=None)
server.add_url_rule("/healthz", "health", health)
server.add_url_rule(f"{base}healthz", "health")
server.register_blueprint(routes, url_prefix=base)
server.register_blueprint(shell.routes, url_prefix=base)
server.register_blueprint(upload_routes(show_reading), url_prefix=base)
Compress(server).compress_mimetypes_set.add("text/csv")

app = dash.Dash(
    __name__,
    server,  # type: ignore[arg-type]
    title="EpiHorizon",
    update_title=None,
    url_base_pathname=base,
    assets_folder=str(Path(__file__).parent / "assets"),
    assets_ignore="document",
    index_string=shell.index(base),
    suppress_callback_exceptions=True,
    add_log_handler=False,
    on_error=security.leave_to_the_log,
)
app.layout = shell.LAYOUT
security.protect(server, app.csp_hashes())
warm_up.begin()
gc.freeze()  # later collections skip all of the above, and so are quick

if __name__ == "__main__":
    serve(server)
