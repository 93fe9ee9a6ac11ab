-- One row for each delivery from an outside service that has been handled.
CREATE TABLE arrivals (
    id         TEXT PRIMARY KEY,
    attempt    TEXT NOT NULL,
    created_at TIMESTAMP NOT NULL
);
CREATE INDEX arrivals_by_age ON arrivals (created_at);

-- In both tables, user_id is NULL for the holder of admin.token.
CREATE TABLE chat_links (
    id         TEXT PRIMARY KEY,
    service    TEXT NOT NULL,
    team       TEXT NOT NULL,
    chat_user  TEXT NOT NULL,
    chat_name  TEXT NOT NULL,
    user_id    TEXT REFERENCES users (id) ON DELETE CASCADE,
    account    TEXT NOT NULL,
    created_at TIMESTAMP NOT NULL,
    UNIQUE (service, team, chat_user)
);

CREATE TABLE chat_codes (
    account    TEXT PRIMARY KEY,
    user_id    TEXT REFERENCES users (id) ON DELETE CASCADE,
    digest     TEXT NOT NULL UNIQUE,
    expires_at TIMESTAMP NOT NULL
);
