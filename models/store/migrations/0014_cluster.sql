ALTER TABLE missions ADD COLUMN machine TEXT NOT NULL DEFAULT '';
ALTER TABLE projects ADD COLUMN machine TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN claimed_by TEXT NOT NULL DEFAULT '';

CREATE TABLE machines (
    name         TEXT PRIMARY KEY,
    role         TEXT NOT NULL,
    state        TEXT NOT NULL,
    providers    TEXT,
    process      TEXT NOT NULL,
    temporal     TEXT NOT NULL,
    secrets      TEXT NOT NULL,
    seen_at      TIMESTAMP NOT NULL,
    steady_since TIMESTAMP NOT NULL,
    created_at   TIMESTAMP NOT NULL
);

-- A job that one machine does for all, for as long as it is up.
CREATE TABLE duties (
    name    TEXT PRIMARY KEY,
    machine TEXT NOT NULL REFERENCES machines (name) ON DELETE CASCADE
);

-- The number of each process's last commit, which settles one whose answer was lost.
CREATE TABLE commits (
    writer     TEXT PRIMARY KEY,
    number     BIGINT NOT NULL,
    written_at TIMESTAMP NOT NULL
);

-- A row here says that this SQLite file has been moved into PostgreSQL.
CREATE TABLE moves (
    moved_at TIMESTAMP NOT NULL
);
