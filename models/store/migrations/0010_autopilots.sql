ALTER TABLE missions ADD COLUMN autopilot_id TEXT NOT NULL DEFAULT '';
ALTER TABLE missions ADD COLUMN base TEXT NOT NULL DEFAULT '';
CREATE INDEX missions_by_autopilot ON missions (autopilot_id) WHERE autopilot_id <> '';

CREATE TABLE autopilots (
    id              TEXT PRIMARY KEY,
    project_id      TEXT NOT NULL,
    state           TEXT NOT NULL,
    reason          TEXT NOT NULL,
    actor           TEXT NOT NULL,
    selection       TEXT NOT NULL,
    parallel        INTEGER NOT NULL,
    landing         TEXT NOT NULL,
    provider        TEXT NOT NULL,
    is_local        BOOLEAN NOT NULL,
    verify          TEXT NOT NULL,
    base            TEXT NOT NULL,
    failures        INTEGER NOT NULL,
    summary         TEXT NOT NULL,
    outcome         TEXT,
    idempotency_key TEXT NOT NULL UNIQUE,
    created_at      TIMESTAMP NOT NULL,
    ended_at        TIMESTAMP
);

-- One merge queue: a project never has two live autopilots.
CREATE UNIQUE INDEX autopilots_one_live ON autopilots (project_id) WHERE ended_at IS NULL;

CREATE TABLE tasks (
    autopilot_id TEXT NOT NULL REFERENCES autopilots (id) ON DELETE CASCADE,
    issue_id     TEXT NOT NULL,
    title        TEXT NOT NULL,
    blockers     TEXT,
    stage        TEXT NOT NULL,
    reason       TEXT NOT NULL,
    mission_id   TEXT NOT NULL,
    run          INTEGER NOT NULL,
    attempts     INTEGER NOT NULL,
    fixes        INTEGER NOT NULL,
    follow_up    TEXT NOT NULL,
    answered     TEXT,
    work         TEXT NOT NULL,
    onto         TEXT NOT NULL,
    passed       TEXT NOT NULL,
    created_at   TIMESTAMP NOT NULL,
    PRIMARY KEY (autopilot_id, issue_id)
);
