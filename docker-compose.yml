# A cluster on one host. Run deploy/compose/make-secrets.sh once, put your own
# settings in bdx.env, then: docker compose up --detach --wait
name: bdx

x-bdx: &bdx
  build:
    context: .
    dockerfile: deploy/Dockerfile
  init: true
  restart: unless-stopped
  stop_grace_period: 1m
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file:
    - path: bdx.env
      required: false
  environment:
    BDX_DATA_DIR: /var/lib/bdx/data
    BDX_SECRETS_DIR: /var/lib/bdx/shared
    BDX_LISTEN: 0.0.0.0:8420
    BDX_INBOUND_LISTEN: 0.0.0.0:8765
    BDX_PUBLIC_ORIGIN: ${BDX_PUBLIC_ORIGIN:-http://localhost:8420}
    BDX_DATABASE_URL_FILE: /run/secrets/database-url
    BDX_TEMPORAL_ADDRESS: temporal:7233
    BDX_DISPATCH_WEBHOOK_SECRET_FILE: /run/secrets/dispatch-webhook-secret
    BDX_LOG_FORMAT: json
  secrets: [database-url, dispatch-webhook-secret, dolt-password]
  depends_on:
    postgres: {condition: service_healthy}
    temporal-namespace: {condition: service_completed_successfully}
  healthcheck:
    test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8420/readyz"]
    interval: 10s
    start_period: 1m

services:
  server:
    <<: *bdx
    command: [serve]
    ports: ["127.0.0.1:8420:8420", "127.0.0.1:8765:8765"]
    volumes: ["server:/var/lib/bdx/data", "shared:/var/lib/bdx/shared"]

  # For another worker, copy this with a data volume of its own.
  worker:
    <<: *bdx
    command: [worker]
    volumes: ["worker:/var/lib/bdx/data", "shared:/var/lib/bdx/shared"]

  postgres:
    image: postgres:17.6-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_PASSWORD_FILE: /run/secrets/postgres-password
    secrets: [postgres-password, bdx-password, temporal-password]
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./deploy/compose/databases.sql:/docker-entrypoint-initdb.d/databases.sql:ro
    healthcheck:
      # Over TCP, which is closed until the first start has made the databases.
      test: [CMD, pg_isready, --host, 127.0.0.1]
      interval: 5s
      start_period: 1m

  temporal-schema:
    image: temporalio/admin-tools:1.32.1
    command: [sh, /temporal-schema.sh]
    secrets: [temporal-password]
    volumes: ["./deploy/compose/temporal-schema.sh:/temporal-schema.sh:ro"]
    depends_on:
      postgres: {condition: service_healthy}

  temporal:
    image: temporalio/server:1.32.1
    restart: unless-stopped
    command: [sh, -c, 'POSTGRES_PWD="$$(cat /run/secrets/temporal-password)" exec /etc/temporal/entrypoint.sh']
    environment:
      DB: postgres12
      DB_PORT: "5432"
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      BIND_ON_IP: 0.0.0.0
      NUM_HISTORY_SHARDS: "16" # fixed for the life of the database
    secrets: [temporal-password]
    volumes: ["./deploy/compose/temporal.yaml:/etc/temporal/config/dynamicconfig/docker.yaml:ro"]
    ports: ["127.0.0.1:7233:7233"]
    depends_on:
      temporal-schema: {condition: service_completed_successfully}
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "7233"]
      interval: 5s
      start_period: 1m

  temporal-namespace:
    image: temporalio/admin-tools:1.32.1
    command: [sh, /temporal-namespace.sh]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    volumes: ["./deploy/compose/temporal-namespace.sh:/temporal-namespace.sh:ro"]
    depends_on:
      temporal: {condition: service_healthy}

  temporal-ui:
    image: temporalio/ui:2.55.0
    restart: unless-stopped
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    ports: ["127.0.0.1:8233:8080"]
    depends_on:
      temporal: {condition: service_healthy}
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/healthz"]
      interval: 10s

volumes:
  postgres:
  server:
  worker:
  shared:

secrets:
  postgres-password: {file: secrets/postgres-password}
  temporal-password: {file: secrets/temporal-password}
  bdx-password: {file: secrets/bdx-password}
  database-url: {file: secrets/database-url}
  dispatch-webhook-secret: {file: secrets/dispatch-webhook-secret}
  dolt-password: {file: secrets/dolt-password}
