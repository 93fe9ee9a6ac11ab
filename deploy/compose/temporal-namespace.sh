#!/bin/sh
# Waits for the namespace that bdx uses, making it on the first start.
set -eu
for _ in $(seq 60); do
  temporal workflow count --namespace default && exit
  temporal operator namespace create --namespace default --retention 720h || true
  sleep 2
done
exit 1
