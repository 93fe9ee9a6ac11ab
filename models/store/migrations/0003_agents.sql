ALTER TABLE missions ADD COLUMN branch TEXT NOT NULL DEFAULT '';
ALTER TABLE missions ADD COLUMN input_tokens BIGINT;
ALTER TABLE missions ADD COLUMN output_tokens BIGINT;
ALTER TABLE missions ADD COLUMN cost_usd DOUBLE PRECISION;
ALTER TABLE missions ADD COLUMN issue_status TEXT NOT NULL DEFAULT '';
ALTER TABLE missions ADD COLUMN issue_note TEXT NOT NULL DEFAULT '';
ALTER TABLE missions ADD COLUMN wrapping_up BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX missions_wrapping_up ON missions (project_id, issue_id) WHERE wrapping_up;

ALTER TABLE runs ADD COLUMN input_tokens BIGINT;
ALTER TABLE runs ADD COLUMN output_tokens BIGINT;
ALTER TABLE runs ADD COLUMN cost_usd DOUBLE PRECISION;

CREATE TABLE diffs (
    mission_id  TEXT PRIMARY KEY REFERENCES missions (id) ON DELETE CASCADE,
    branch      TEXT NOT NULL,
    base        TEXT NOT NULL,
    head_commit TEXT NOT NULL,
    files       INTEGER NOT NULL,
    added       INTEGER NOT NULL,
    removed     INTEGER NOT NULL,
    patch       TEXT NOT NULL,
    truncated   BOOLEAN NOT NULL
);

-- A provider that has met a usage limit launches nothing until resume_at.
CREATE TABLE pauses (
    provider  TEXT PRIMARY KEY,
    resume_at TIMESTAMP NOT NULL
);

CREATE TABLE approvals (
    id           TEXT PRIMARY KEY,
    project_id   TEXT NOT NULL,
    mission_id   TEXT NOT NULL,
    subject      TEXT NOT NULL,
    title        TEXT NOT NULL,
    reason       TEXT NOT NULL,
    detail       TEXT NOT NULL,
    requested_by TEXT NOT NULL,
    verdict      TEXT NOT NULL,
    decided_by   TEXT NOT NULL,
    decided_at   TIMESTAMP,
    expires_at   TIMESTAMP NOT NULL,
    created_at   TIMESTAMP NOT NULL
);
CREATE INDEX approvals_by_subject ON approvals (subject, created_at);
CREATE INDEX approvals_by_mission ON approvals (mission_id, created_at);
CREATE UNIQUE INDEX approvals_one_pending ON approvals (subject) WHERE verdict = 'pending';

CREATE INDEX issues_filed_by_bdx ON issues (project_id) WHERE metadata LIKE '%bdx_request%';
