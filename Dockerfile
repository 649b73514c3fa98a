# The server. Its boxes are namespaces inside the container: scripts/docker_build_and_run.sh passes what they need.
ARG BASE=debian:bookworm-slim
FROM ${BASE}

RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        ca-certificates iproute2 libseccomp2 mmdebstrap python3-venv \
    && rm -rf /var/lib/apt/lists/* \
    && python3 -m venv /opt/arena
ENV PATH=/opt/arena/bin:$PATH XDG_CACHE_HOME=/var/cache

# The slow steps come before the source, so that an edit repeats neither.
WORKDIR /src
COPY pyproject.toml constraints.txt ./
RUN python -c 'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"], sep="\n")' \
    | pip install --no-cache-dir --quiet --constraint constraints.txt --requirement /dev/stdin
COPY arena/errors.py arena/
COPY threats/machine.py threats/
COPY arena/box/backend.py arena/box/recipe.py arena/box/
COPY arena/backends/namespace/image.py arena/backends/namespace/
COPY arena/box/guest arena/box/guest
RUN python -c 'from arena.backends.namespace.image import ensure_archive; ensure_archive()'

COPY . .
RUN pip install --no-cache-dir --quiet --no-deps .

WORKDIR /root
EXPOSE 8000
HEALTHCHECK --interval=10s --start-period=60s \
    CMD ["python", "-c", "import urllib.request as web; web.build_opener(web.ProxyHandler({})).open('http://127.0.0.1:8000/health')"]
CMD ["/src/scripts/serve_in_container"]
