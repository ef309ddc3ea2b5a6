"""Production settings: gunicorn -c python:epihorizon.components.server.gunicorn_config epihorizon.app:server"""

from ...core import environment

workers = environment.workers()
worker_class = "gthread"
threads = 12  # more than the heavy requests that a worker admits, so that light ones always find one
preload_app = True  # kernels load once, and workers share that memory
limit_request_line = 8_190
keepalive = 75  # longer than a proxy's, so that the proxy is the one to hang up
control_socket_disable = True
