CREATE TABLE alerts (
    id         TEXT PRIMARY KEY,
    event_key  TEXT NOT NULL UNIQUE,
    kind       TEXT NOT NULL,
    attention  TEXT NOT NULL,
    project_id TEXT NOT NULL,
    mission_id TEXT NOT NULL,
    issue_id   TEXT NOT NULL,
    actor      TEXT NOT NULL,
    title      TEXT NOT NULL,
    text       TEXT NOT NULL,
    buttons    TEXT,
    path       TEXT NOT NULL,
    logged     BOOLEAN NOT NULL DEFAULT FALSE,
    created_at TIMESTAMP NOT NULL
);
CREATE INDEX alerts_to_log ON alerts (created_at) WHERE NOT logged;

CREATE TABLE channels (
    id           TEXT PRIMARY KEY,
    name         TEXT NOT NULL,
    service      TEXT NOT NULL,
    target       TEXT NOT NULL,
    projects     TEXT,
    kinds        TEXT,
    paused_until TIMESTAMP NOT NULL,
    failures     TEXT,
    created_at   TIMESTAMP NOT NULL
);

CREATE TABLE deliveries (
    id         TEXT PRIMARY KEY,
    alert_id   TEXT NOT NULL REFERENCES alerts (id) ON DELETE CASCADE,
    channel_id TEXT NOT NULL REFERENCES channels (id) ON DELETE CASCADE,
    status     TEXT NOT NULL,
    attempts   INTEGER NOT NULL,
    error      TEXT NOT NULL,
    due_at     TIMESTAMP NOT NULL,
    give_up_at TIMESTAMP NOT NULL,
    updated_at TIMESTAMP NOT NULL
);
CREATE INDEX deliveries_by_status ON deliveries (status, channel_id, give_up_at);
CREATE INDEX deliveries_by_alert ON deliveries (alert_id);
CREATE INDEX deliveries_by_age ON deliveries (updated_at);

-- The single row that says when the digest is sent.
CREATE TABLE digest_plan (
    id        INTEGER PRIMARY KEY CHECK (id = 1),
    day       TEXT NOT NULL,
    clock     TEXT NOT NULL,
    time_zone TEXT NOT NULL
);
INSERT INTO digest_plan (id, day, clock, time_zone) VALUES (1, 'monday', '09:00', '');
