-- An issue's ledger may be in a folder that a `bdx host` offers.
ALTER TABLE bullets ADD COLUMN issue_host TEXT NOT NULL DEFAULT '';
DROP INDEX bullets_one_per_issue;
CREATE UNIQUE INDEX bullets_one_per_issue ON bullets (page_id, issue_host, issue_dir, issue_id) WHERE issue_id <> '';
