ALTER TABLE runs ADD COLUMN counted TEXT;
ALTER TABLE runs ADD COLUMN worked_ms BIGINT NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN cap_usd DOUBLE PRECISION NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN parking BOOLEAN NOT NULL DEFAULT FALSE;

-- Limits that outrank the configured ones. A project's hold for one day.
CREATE TABLE budgets (
    holder  TEXT NOT NULL,
    day     TEXT NOT NULL,
    usd     DOUBLE PRECISION NOT NULL,
    tokens  BIGINT NOT NULL,
    minutes DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (holder, day)
);
