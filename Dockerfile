# BASE needs python3 (3.11 to 3.14) with venv.
ARG BASE=python:3.12-slim

FROM ${BASE} AS build
RUN python3 -m venv /opt/epihorizon
ENV PATH=/opt/epihorizon/bin:$PATH PIP_NO_CACHE_DIR=1 EPIHORIZON_HOME=/data NUMBA_CACHE_DIR=/opt/kernels
WORKDIR /source
COPY requirements.txt .
RUN grep -v '^-e' requirements.txt > pinned.txt && pip install -r pinned.txt \
    && find /opt/epihorizon \( -type d -name tests -o -name '*.map' -o -name '*.dev.js' -o -path '*/pyarrow/include' \) -prune -exec rm -r {} +
COPY . .
RUN pip install --no-deps . && cd / && python -c "import epihorizon.app as app; app.warm_up.finish()"
ARG DOWNLOADS=no
ARG EPIHORIZON_MIRROR
RUN mkdir -p /data && if [ "$DOWNLOADS" = yes ]; then epihorizon fetch; fi && rm -rf /data/locks \
    && chmod -R a+rwX /data && chmod -R a+rX /opt/kernels

FROM ${BASE}
COPY --from=build /opt /opt
COPY --from=build /data /data
# Open to any user id. What the server creates inside is private to the one it runs as.
RUN chmod 1777 /data
ENV PATH=/opt/epihorizon/bin:$PATH EPIHORIZON_HOME=/data NUMBA_CACHE_DIR=/dev/shm/kernels PORT=8050
# The engine's threads follow the container's quota. Those of BLAS and Arrow would follow the host's cores.
ENV OMP_NUM_THREADS=1
# Freed memory then goes back to the system. By default glibc and Arrow keep tens of megabytes for each thread.
ENV MALLOC_MMAP_THRESHOLD_=4194304 MALLOC_TRIM_THRESHOLD_=8388608 ARROW_DEFAULT_MEMORY_POOL=system
USER 10001
VOLUME /data
EXPOSE 8050
# http.client, unlike urllib, ignores HTTP_PROXY.
HEALTHCHECK --start-period=90s CMD ["python", "-c", "import http.client, os, sys; app = http.client.HTTPConnection('127.0.0.1', int(os.environ['PORT'] or 8050)); app.request('GET', '/healthz'); reply = app.getresponse(); print(reply.read().decode()); sys.exit(reply.status != 200)"]
# gunicorn cannot read an empty WEB_CONCURRENCY.
# numba reads its cache only from a folder that it can write to, and /dev/shm stays writable under a read-only root.
CMD ["sh", "-c", "mkdir -p $NUMBA_CACHE_DIR && cp -r /opt/kernels/. $NUMBA_CACHE_DIR && export WEB_CONCURRENCY=${WEB_CONCURRENCY:-4} && exec gunicorn --bind 0.0.0.0:${PORT:-8050} --worker-tmp-dir /dev/shm -c python:epihorizon.components.server.gunicorn_config epihorizon.app:server"]
