CREATE TABLE projects (
    id            TEXT PRIMARY KEY,
    name          TEXT NOT NULL,
    dir           TEXT NOT NULL,
    dolt_database TEXT NOT NULL,
    ledger        TEXT NOT NULL
);

-- Long text comes last, so that lists never read past it.
CREATE TABLE issues (
    project_id          TEXT NOT NULL,
    id                  TEXT NOT NULL,
    revision            BIGINT NOT NULL,
    digest              TEXT NOT NULL,
    title               TEXT NOT NULL,
    status              TEXT NOT NULL,
    priority            INTEGER NOT NULL,
    issue_type          TEXT NOT NULL,
    assignee            TEXT NOT NULL,
    owner               TEXT NOT NULL,
    labels              TEXT,
    created_at          TIMESTAMP NOT NULL,
    updated_at          TIMESTAMP NOT NULL,
    ready               BOOLEAN NOT NULL,
    blocked             BOOLEAN NOT NULL,
    dependency_count    INTEGER NOT NULL,
    dependent_count     INTEGER NOT NULL,
    comment_count       INTEGER NOT NULL,
    created_by          TEXT NOT NULL,
    external_ref        TEXT NOT NULL,
    estimate            INTEGER NOT NULL,
    closed_at           TIMESTAMP NOT NULL,
    due_at              TIMESTAMP NOT NULL,
    defer_until         TIMESTAMP NOT NULL,
    description         TEXT NOT NULL,
    acceptance_criteria TEXT NOT NULL,
    design              TEXT NOT NULL,
    notes               TEXT NOT NULL,
    close_reason        TEXT NOT NULL,
    metadata            TEXT,
    dependencies        TEXT,
    dependents          TEXT,
    comments            TEXT,
    PRIMARY KEY (project_id, id)
);
CREATE INDEX issues_by_revision ON issues (project_id, revision);

-- Counts each change to a project's issues, so that a search index in any
-- process can catch up. A row outlives its project, so it never counts back.
CREATE TABLE issue_revisions (
    project_id   TEXT PRIMARY KEY,
    revision     BIGINT NOT NULL,
    last_removal BIGINT NOT NULL
);

CREATE TABLE issue_events (
    project_id TEXT NOT NULL,
    issue_id   TEXT NOT NULL,
    seq        INTEGER NOT NULL,
    event_type TEXT NOT NULL,
    actor      TEXT NOT NULL,
    created_at TIMESTAMP NOT NULL,
    PRIMARY KEY (project_id, issue_id, seq)
);
CREATE INDEX issue_events_by_time ON issue_events (project_id, created_at, seq, issue_id);

CREATE TABLE dolt_health (
    configured   BOOLEAN NOT NULL,
    reachable    BOOLEAN NOT NULL,
    failure_kind TEXT NOT NULL,
    latency_ms   BIGINT
);
INSERT INTO dolt_health VALUES (FALSE, FALSE, '', NULL);
