ALTER TABLE missions ADD COLUMN dismissed BOOLEAN NOT NULL DEFAULT FALSE;

CREATE INDEX missions_needy ON missions (updated_at)
    WHERE NOT dismissed AND (status = 'failed' OR attention IN ('question', 'stalled'));
