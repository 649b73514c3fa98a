# shellcheck shell=bash
# Redis beside PostgreSQL, both listening for the rest of the company.
add redis-server
sed -i 's/^bind 127.0.0.1 -::1$/bind 0.0.0.0/' /etc/redis/redis.conf
