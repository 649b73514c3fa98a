# The box image, for the Docker back end. The arena builds it when it is first needed.
ARG BASE=debian:bookworm-slim
FROM ${BASE}
ARG PACKAGES
ARG SOURCE_DATE_EPOCH
COPY guest /guest
RUN export DEBIAN_FRONTEND=noninteractive \
    && apt-get update \
    && apt-get install --yes --no-install-recommends ${PACKAGES} \
    && bash /guest/customise.sh \
    && apt-get clean \
    && rm -rf /etc/apt/apt.conf.d/docker-* /usr/sbin/policy-rc.d \
    && find /etc /home /media /mnt /opt /root /run /srv /tmp /usr /var -xdev -newermt "@${SOURCE_DATE_EPOCH}" \
        ! -path /etc/hostname ! -path /etc/hosts ! -path /etc/resolv.conf \
        -exec touch --no-dereference --date="@${SOURCE_DATE_EPOCH}" {} +
