#!/bin/sh
# Usage: follow-register.sh REGISTER COPY
# A container that mounts one file goes on seeing the old one after an editor has replaced it, and
# one that mounts the register's folder sees every secret. So this keeps a copy in a bare folder.
umask 077
while sleep 1; do
    cmp -s "$1" "$2" && continue
    # The second look keeps a half-saved file from being passed on.
    cat "$1" >"$2.next" && sleep 0.5 && cmp -s "$1" "$2.next" && mv "$2.next" "$2"
done
