#!/bin/sh
# Runs Mosquitto in this folder, and has it read its passwords again after `enrol` or `revoke`.
applied=$(cksum passwords)
while sleep 1 && kill -0 $$ 2>/dev/null; do
    found=$(cksum passwords)
    [ "$found" = "$applied" ] || kill -HUP $$
    applied=$found
done &
exec mosquitto -c mosquitto.conf
