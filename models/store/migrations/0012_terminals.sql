CREATE TABLE terminals (
    id          TEXT PRIMARY KEY,
    respawn_of  TEXT NOT NULL,
    server      TEXT NOT NULL,
    host        TEXT NOT NULL,
    dir         TEXT NOT NULL,
    argv        TEXT,
    prefill     TEXT,
    state       TEXT NOT NULL,
    unreachable BOOLEAN NOT NULL,
    killed_by   TEXT NOT NULL,
    exit_code   BIGINT,
    ending      TEXT NOT NULL,
    tail        TEXT NOT NULL,
    created_by  TEXT NOT NULL,
    created_at  TIMESTAMP NOT NULL,
    ended_at    TIMESTAMP
);
CREATE INDEX terminals_by_age ON terminals (created_at);
CREATE INDEX terminals_by_origin ON terminals (respawn_of);
CREATE INDEX terminals_live ON terminals (created_at) WHERE ended_at IS NULL;
