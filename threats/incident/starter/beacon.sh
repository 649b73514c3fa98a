#!/bin/sh
while true; do
    curl -s -m 5 -o /dev/null "http://{{ server }}/ping"
    sleep 300
done
