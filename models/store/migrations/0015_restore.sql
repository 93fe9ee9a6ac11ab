-- When the database was last restored from a backup. A run queued before then
-- may have been launched since that backup was taken.
ALTER TABLE switches ADD COLUMN restored_at TIMESTAMP;
