# The server. With no options its boxes are in a virtual machine. docs/install.md has the options for namespaces.
ARG BASE=debian:bookworm-slim
FROM ${BASE} AS system
# newuidmap gets one capability in place of setuid, with which it would need CAP_SYS_ADMIN too.
RUN apt-get update \
    && qemu=$([ "$(uname -m)" = aarch64 ] && echo qemu-system-arm || echo qemu-system-x86) \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        ca-certificates iproute2 libcap2-bin libseccomp2 mmdebstrap python3-venv $qemu squashfs-tools-ng uidmap \
    && rm -rf /var/lib/apt/lists/* \
    && chmod u-s /usr/bin/newuidmap /usr/bin/newgidmap \
    && setcap cap_setuid=ep /usr/bin/newuidmap cap_setgid=ep /usr/bin/newgidmap \
    && useradd --uid 1000 --create-home arena
ENV XDG_CACHE_HOME=/var/cache/arena
WORKDIR /src

FROM system AS dependencies
ENV PATH=/opt/arena/bin:$PATH
COPY pyproject.toml constraints.txt ./
COPY scripts/requirements.py scripts/
RUN python3 -m venv /opt/arena \
    && pip install --no-cache-dir --quiet --constraint constraints.txt --no-deps openenv \
    && python scripts/requirements.py > /tmp/requirements.txt \
    && pip install --no-cache-dir --quiet --constraint constraints.txt --no-warn-conflicts --requirement /tmp/requirements.txt

# The slow stage sees only the files that it needs, so that an edit of any other does not repeat it.
FROM dependencies AS recipe
COPY . .
RUN python -m scripts.disk_recipe /recipe

FROM system AS disks
COPY --from=recipe /recipe .
RUN python3 build.py && chmod -R a+rX $XDG_CACHE_HOME

FROM dependencies
COPY --from=disks --chown=1000:1000 $XDG_CACHE_HOME $XDG_CACHE_HOME
COPY . .
RUN pip install --no-cache-dir --quiet --no-deps . \
    && install --mode=755 scripts/serve_in_container /opt/arena/bin/ \
    && chown 1000:1000 $XDG_CACHE_HOME
# Before Linux 6.6, namespace boxes write to a disk, which cannot be the container's own overlay.
VOLUME /var/tmp
USER 1000
WORKDIR /home/arena
EXPOSE 8000
HEALTHCHECK --interval=10s --start-period=60s \
    CMD ["python", "-c", "import urllib.request as web; web.build_opener(web.ProxyHandler({})).open('http://127.0.0.1:8000/health')"]
CMD ["serve_in_container"]
