ALTER TABLE missions ADD COLUMN landing TEXT NOT NULL DEFAULT '';
ALTER TABLE missions ADD COLUMN pr_state TEXT NOT NULL DEFAULT '';
ALTER TABLE missions ADD COLUMN pr_note TEXT NOT NULL DEFAULT '';

DROP INDEX missions_needy;
CREATE INDEX missions_needy ON missions (updated_at)
    WHERE NOT dismissed AND (status = 'failed' OR attention IN ('question', 'stalled') OR pr_note <> '');

CREATE TABLE pull_requests (
    id          TEXT PRIMARY KEY,
    mission_id  TEXT NOT NULL REFERENCES missions (id) ON DELETE CASCADE,
    state       TEXT NOT NULL,
    host        TEXT NOT NULL,
    repo        TEXT NOT NULL,
    repo_id     TEXT NOT NULL,
    number      INTEGER NOT NULL,
    url         TEXT NOT NULL,
    branch      TEXT NOT NULL,
    head_commit TEXT NOT NULL,
    pushed      TEXT NOT NULL,
    theirs      TEXT NOT NULL,
    feedback    TEXT,
    problem     TEXT NOT NULL,
    failures    INTEGER NOT NULL,
    due_at      TIMESTAMP,
    created_at  TIMESTAMP NOT NULL
);
CREATE INDEX pull_requests_by_mission ON pull_requests (mission_id, created_at);
CREATE INDEX pull_requests_by_number ON pull_requests (host, number);
CREATE INDEX pull_requests_due ON pull_requests (due_at) WHERE due_at IS NOT NULL;
