#!/bin/sh
# Adds the secrets that docker-compose.yml needs to .env. Those already there stay as they are.
set -eu
umask 077
touch .env
for name in SLIPWAY_SECRET_KEY POSTGRES_PASSWORD REDIS_PASSWORD; do
    if ! grep -q "^$name=" .env; then
        [ -z "$(tail -c 1 .env)" ] || echo >> .env
        echo "$name=$(od -An -N32 -tx1 /dev/urandom | tr -d ' \n')" >> .env
    fi
done
