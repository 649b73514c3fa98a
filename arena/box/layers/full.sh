# shellcheck shell=bash
# What every full host has, under the layer of its own services.
add ca-certificates etckeeper libcap2-bin libjemalloc2 logrotate rsync tree unzip zip
rm -rf /etc/.git
echo 'deb [trusted=yes] file:/var/cache/mirror ./' > /etc/apt/sources.list
