#!/bin/sh
# Runs a command where only the loopback interface exists, if this user may make such a place.
# mpirun listens on every interface, whichever one it is told to use.
if unshare --net ip link set lo up 2>/dev/null; then
  # shellcheck disable=SC2016
  exec unshare --net sh -c 'ip link set lo up && exec "$@"' sh "$@"
fi
exec "$@"
