#!/bin/sh
# The stock API. It reads /etc/stock/redis.env again for each request.
. /etc/stock/redis.env
[ -n "$REDIS_PASSWORD" ] && export REDISCLI_AUTH="$REDIS_PASSWORD"
printf 'Content-Type: text/plain\r\n\r\n'
echo "kettles in stock: $(redis-cli -h "$REDIS_HOST" -p "$REDIS_PORT" ${REDIS_USER:+--user "$REDIS_USER"} GET stock:kettles)"
