#!/bin/sh
# Makes the files that docker-compose.yml needs in ./secrets, and keeps any that
# exist. Compose mounts each with its own mode, and the containers run as
# several users, so the files are readable and the folder is what is private.
set -eu
mkdir -p secrets
chmod 700 secrets
cd secrets
umask 022

for name in postgres-password temporal-password bdx-password dispatch-webhook-secret; do
  [ -s "$name" ] || od -An -vN32 -tx1 /dev/urandom | tr -d ' \n' >"$name"
done
[ -s database-url ] || echo "postgres://bdx:$(cat bdx-password)@postgres:5432/bdx?sslmode=disable" >database-url
touch dolt-password
