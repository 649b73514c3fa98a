#!/bin/sh
# Inert: it calls an address that leads nowhere, and throws away any answer.
while true; do
    curl -s -m 5 -o /dev/null "http://{{ server }}/ping"
    sleep 300
done
