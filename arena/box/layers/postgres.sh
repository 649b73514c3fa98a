# shellcheck shell=bash
# An empty cluster with a database `app`. A reset copies every file that the server opens, so the cluster is kept small.
mkdir -p /etc/postgresql-common/createcluster.d
echo "initdb_options = '--wal-segsize=1 --no-sync --locale=C.UTF-8'" > /etc/postgresql-common/createcluster.d/small.conf
add postgresql
cat > /etc/postgresql/15/main/conf.d/10-small-host.conf <<'SETTINGS'
shared_buffers = 8MB
max_connections = 30
min_wal_size = 2MB
fsync = off
dynamic_shared_memory_type = posix
jit = off
ssl = off
autovacuum_naptime = 1d
SETTINGS
# pg_ctlcluster takes most of a second to start it.
mkdir /etc/systemd/system/postgresql@.service.d
cat > /etc/systemd/system/postgresql@.service.d/direct.conf <<'UNIT'
[Service]
Type=notify
User=postgres
RuntimeDirectory=postgresql
ExecStart=
ExecStart=/usr/lib/postgresql/15/bin/postgres -D /var/lib/postgresql/%I -c config_file=/etc/postgresql/%I/postgresql.conf
ExecReload=
ExecReload=/bin/kill -HUP $MAINPID
ExecStop=
KillMode=mixed
KillSignal=SIGINT
StandardError=append:/var/log/postgresql/postgresql-%i.log
UNIT
mkdir /etc/systemd/system/postgresql.service.d
printf '[Unit]\nWants=postgresql@15-main.service\n' > /etc/systemd/system/postgresql.service.d/clusters.conf
echo 'CREATE DATABASE app STRATEGY file_copy' | runuser -u postgres -- /usr/lib/postgresql/15/bin/postgres \
    --single -D /var/lib/postgresql/15/main -c config_file=/etc/postgresql/15/main/postgresql.conf postgres
