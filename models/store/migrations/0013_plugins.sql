CREATE TABLE plugins (
    name         TEXT PRIMARY KEY,
    version      TEXT NOT NULL,
    description  TEXT NOT NULL,
    capabilities TEXT NOT NULL,
    dependencies TEXT NOT NULL,
    artifacts    TEXT NOT NULL,
    hash         TEXT NOT NULL,
    enabled      BOOLEAN NOT NULL,
    installed_by TEXT NOT NULL,
    created_at   TIMESTAMP NOT NULL
);

CREATE TABLE plugin_files (
    plugin     TEXT NOT NULL REFERENCES plugins (name) ON DELETE CASCADE,
    path       TEXT NOT NULL,
    data       BLOB NOT NULL,
    executable BOOLEAN NOT NULL,
    PRIMARY KEY (plugin, path)
);

-- A row lasts only while its chat command runs.
CREATE TABLE plugin_calls (
    id         TEXT PRIMARY KEY,
    command    TEXT NOT NULL,
    caller     TEXT NOT NULL,
    project    TEXT NOT NULL,
    text       TEXT NOT NULL,
    reply      TEXT NOT NULL,
    failure    TEXT NOT NULL,
    created_at TIMESTAMP NOT NULL
);
