package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"gorm.io/gorm"
)

// SnapshotPostgres is Snapshot for the PostgreSQL database at url. The copy is
// a SQLite file at the same migrations, which MoveIn takes back.
func SnapshotPostgres(ctx context.Context, url, to string) error {
	settings, err := parseURL(url)
	if err != nil {
		return err
	}
	db, err := connectPostgres(settings, 1)
	if err != nil {
		return err
	}
	err = db.WithContext(ctx).Transaction(func(tx *gorm.DB) error { return snapshot(tx, to) },
		&sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	return errors.Join(err, disconnect(db))
}

// moveOut fills the empty SQLite file at path from a PostgreSQL transaction
// that either has one view of the rows or holds the write lock.
func moveOut(from *gorm.DB, path string) (err error) {
	if err := allowIdling(from); err != nil {
		return err
	}
	applied, err := appliedMigrations(from)
	if err != nil {
		return err
	}
	to, err := connect(path, "_journal_mode=MEMORY", 1) // a draft that fails is thrown away
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, disconnect(to)) }()
	if err := migrateOnly(to, func(name string) bool { return slices.Contains(applied, name) }); err != nil {
		return err
	}
	tables, err := tablesOf(to)
	if err != nil {
		return err
	}
	for _, table := range tables {
		if table == "moves" { // its rows would mark the copy as out of date
			continue
		}
		if _, err := copyTable(from, to, table); err != nil {
			return fmt.Errorf("table %s: %w", table, err)
		}
	}
	return nil
}

// allowIdling keeps a PostgreSQL transaction alive while the other end of a copy works.
func allowIdling(tx *gorm.DB) error {
	return tx.Exec("SET LOCAL idle_in_transaction_session_timeout = 0").Error
}
