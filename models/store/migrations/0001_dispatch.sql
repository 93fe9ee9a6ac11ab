CREATE TABLE missions (
    id               TEXT PRIMARY KEY,
    project_id       TEXT NOT NULL,
    operation        TEXT NOT NULL,
    intent           TEXT NOT NULL,
    issue_id         TEXT NOT NULL,
    provider         TEXT NOT NULL,
    retry_of         TEXT NOT NULL,
    status           TEXT NOT NULL,
    attention        TEXT NOT NULL,
    wait_reason      TEXT NOT NULL,
    cancel_requested BOOLEAN NOT NULL,
    agent_id         TEXT NOT NULL,
    agent_url        TEXT NOT NULL,
    result_summary   TEXT NOT NULL,
    duration_ms      BIGINT,
    git_pr_url       TEXT NOT NULL,
    error_message    TEXT NOT NULL,
    title            TEXT NOT NULL,
    actor            TEXT NOT NULL,
    idempotency_key  TEXT NOT NULL UNIQUE,
    request          TEXT NOT NULL,
    repository       TEXT,
    run_number       INTEGER NOT NULL,
    turn_seq         INTEGER NOT NULL,
    event_seq        BIGINT NOT NULL,
    created_at       TIMESTAMP NOT NULL,
    updated_at       TIMESTAMP NOT NULL
);

-- One launch: an issue never has two live missions, whatever the code does.
CREATE UNIQUE INDEX missions_one_live_per_issue ON missions (project_id, issue_id)
    WHERE issue_id <> '' AND status IN ('queued', 'launching', 'launched', 'running');
CREATE INDEX missions_by_status ON missions (status, created_at);
CREATE INDEX missions_by_age ON missions (created_at);
CREATE INDEX missions_by_project ON missions (project_id, created_at);
CREATE INDEX missions_by_issue ON missions (issue_id, created_at);
CREATE INDEX missions_cancelling ON missions (id) WHERE cancel_requested;

CREATE TABLE runs (
    mission_id      TEXT NOT NULL REFERENCES missions (id) ON DELETE CASCADE,
    number          INTEGER NOT NULL,
    actor           TEXT NOT NULL,
    actor_role      INTEGER NOT NULL,
    text            TEXT NOT NULL,
    idempotency_key TEXT NOT NULL,
    opened          BOOLEAN NOT NULL,
    attempt         INTEGER NOT NULL,
    unsent_since    TIMESTAMP,
    claimed_at      TIMESTAMP,
    external_id     TEXT NOT NULL,
    cursor          TEXT NOT NULL,
    cancelled_by    TEXT NOT NULL,
    cancel_at       TIMESTAMP,
    stop_reason     TEXT NOT NULL,
    outcome         TEXT NOT NULL,
    attention       TEXT NOT NULL,
    error           TEXT NOT NULL,
    ended_at        TIMESTAMP,
    created_at      TIMESTAMP NOT NULL,
    PRIMARY KEY (mission_id, number)
);

CREATE TABLE turns (
    mission_id TEXT NOT NULL REFERENCES missions (id) ON DELETE CASCADE,
    seq        INTEGER NOT NULL,
    role       TEXT NOT NULL,
    text       TEXT NOT NULL,
    run_id     TEXT NOT NULL,
    status     TEXT NOT NULL,
    created_at TIMESTAMP NOT NULL,
    PRIMARY KEY (mission_id, seq)
);

CREATE TABLE events (
    mission_id TEXT NOT NULL REFERENCES missions (id) ON DELETE CASCADE,
    seq        BIGINT NOT NULL,
    event      TEXT NOT NULL,
    PRIMARY KEY (mission_id, seq)
);

CREATE TABLE policies (
    project_id   TEXT PRIMARY KEY,
    allow_file   BOOLEAN NOT NULL,
    allow_tackle BOOLEAN NOT NULL,
    provider     TEXT NOT NULL,
    tackle_map   TEXT,
    file_map     TEXT
);

-- The single row of switches that apply to every project.
CREATE TABLE switches (
    id    INTEGER PRIMARY KEY CHECK (id = 1),
    armed BOOLEAN NOT NULL
);
INSERT INTO switches (id, armed) VALUES (1, TRUE);
