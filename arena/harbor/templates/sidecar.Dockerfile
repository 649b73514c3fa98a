# The sidecar. It holds the box, the answers and the grader. Only the last step differs from task to task.
FROM debian:bookworm-slim

RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        ca-certificates iproute2 libseccomp2 mmdebstrap python3-venv \
    && rm -rf /var/lib/apt/lists/* \
    && python3 -m venv /opt/arena
ENV PATH=/opt/arena/bin:$PATH PYTHONPATH=/src XDG_CACHE_HOME=/var/cache

COPY requirements.txt /src/
RUN pip install --no-cache-dir --quiet --requirement /src/requirements.txt
ADD source.tar.gz /src/
RUN python -c 'from arena.backends.namespace.image import ensure_archive; ensure_archive()'

# Before Linux 6.6, a box writes to a disk, which cannot be the container's own overlay.
VOLUME /var/tmp

COPY reset.json /src/
CMD ["python", "-m", "arena", "sidecar", "/src/reset.json", "/result", "0.0.0.0", "8000"]
