CREATE TABLE pages (
    id         TEXT PRIMARY KEY,
    name       TEXT NOT NULL UNIQUE,
    fs_path    TEXT NOT NULL,
    fs_host    TEXT NOT NULL,
    git_repo   TEXT NOT NULL,
    git_ref    TEXT NOT NULL,
    version    BIGINT NOT NULL,
    updated_at TIMESTAMP NOT NULL
);

CREATE TABLE bullets (
    id          TEXT PRIMARY KEY,
    page_id     TEXT NOT NULL REFERENCES pages (id) ON DELETE CASCADE,
    place       BIGINT NOT NULL,
    depth       BIGINT NOT NULL,
    kind        TEXT NOT NULL,
    box         TEXT NOT NULL,
    closing_for TEXT NOT NULL,
    version     BIGINT NOT NULL,
    issue_id    TEXT NOT NULL,
    issue_dir   TEXT NOT NULL,
    terminal_id TEXT NOT NULL,
    mission_id  TEXT NOT NULL,
    call_id     TEXT NOT NULL,
    failed      BOOLEAN NOT NULL,
    url         TEXT NOT NULL,
    text        TEXT NOT NULL,
    detail      TEXT NOT NULL
);
CREATE INDEX bullets_by_page ON bullets (page_id, place);
CREATE UNIQUE INDEX bullets_one_per_issue ON bullets (page_id, issue_dir, issue_id) WHERE issue_id <> '';
CREATE INDEX bullets_closing ON bullets (id) WHERE closing_for <> '';

CREATE TABLE page_revisions (
    page_id    TEXT NOT NULL REFERENCES pages (id) ON DELETE CASCADE,
    version    BIGINT NOT NULL,
    actor      TEXT NOT NULL,
    action     TEXT NOT NULL,
    bullet_id  TEXT NOT NULL,
    text       TEXT NOT NULL,
    created_at TIMESTAMP NOT NULL,
    PRIMARY KEY (page_id, version)
);

CREATE TABLE calls (
    id              TEXT PRIMARY KEY,
    parent_id       TEXT NOT NULL,
    tool            TEXT NOT NULL,
    page_id         TEXT NOT NULL,
    owner           TEXT NOT NULL,
    machine         TEXT NOT NULL,
    idempotency_key TEXT NOT NULL UNIQUE,
    gate            TEXT NOT NULL,
    approved_by     TEXT NOT NULL,
    status          TEXT NOT NULL,
    attention       TEXT NOT NULL,
    wait_reason     TEXT NOT NULL,
    cancelled_by    TEXT NOT NULL,
    error           TEXT NOT NULL,
    created_at      TIMESTAMP NOT NULL,
    claimed_at      TIMESTAMP,
    ended_at        TIMESTAMP,
    input           TEXT NOT NULL,
    plan            TEXT,
    result          TEXT NOT NULL
);
CREATE INDEX calls_by_parent ON calls (parent_id, created_at);
CREATE INDEX calls_by_page ON calls (page_id, created_at);
CREATE INDEX calls_live ON calls (created_at) WHERE ended_at IS NULL;
