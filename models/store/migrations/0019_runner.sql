-- What came of each request that asked `bdx runner` for a run. A row with no
-- mission is a fence: its key may never start anything.
CREATE TABLE receipts (
    request_key TEXT PRIMARY KEY,
    mission_id  TEXT NOT NULL,
    run_number  INTEGER NOT NULL,
    event_seq   BIGINT NOT NULL
);
CREATE INDEX receipts_by_run ON receipts (mission_id, run_number);
