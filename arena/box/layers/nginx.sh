# shellcheck shell=bash
add nginx
