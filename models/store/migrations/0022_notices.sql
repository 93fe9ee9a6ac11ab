CREATE TABLE notices (
    id         TEXT PRIMARY KEY,
    subject    TEXT NOT NULL UNIQUE,
    title      TEXT NOT NULL,
    text       TEXT NOT NULL,
    path       TEXT NOT NULL,
    created_at TIMESTAMP NOT NULL
);
