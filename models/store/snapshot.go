package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"gorm.io/gorm"
)

// BeforeUpgrade ends the name of the copy that Open makes of an older database.
const BeforeUpgrade = ".before-upgrade"

// Snapshot copies the SQLite database at path, as it stands at one instant, to
// the file named to. It neither migrates it nor holds up a server that has it open.
func Snapshot(ctx context.Context, path, to string) error {
	db, err := connect(path, "mode=ro&_synchronous=FULL", 1)
	if err != nil {
		return err
	}
	if isMoved(db) { // it is out of date, and no restore would take it
		return errors.Join(fmt.Errorf("database %s: %w", path, ErrMoved), disconnect(db))
	}
	return errors.Join(snapshot(db.WithContext(ctx), to), disconnect(db))
}

// snapshot replaces the file named to only once the copy is whole and on disk.
func snapshot(db *gorm.DB, to string) error {
	draft, err := os.OpenFile(to+".partial", os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if isPostgres(db) {
		err = moveOut(db, draft.Name())
	} else {
		err = db.Exec("VACUUM INTO ?", draft.Name()).Error
	}
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), to)
}

// backUpBeforeMigrating keeps a copy of an older database in the file named
// to, in place of the last such copy.
func backUpBeforeMigrating(db *gorm.DB, to string) error {
	if !db.Migrator().HasTable("migrations") {
		return nil
	}
	applied, err := appliedMigrations(db)
	if err != nil {
		return err
	}
	files, err := fs.ReadDir(migrations, "migrations")
	if !slices.ContainsFunc(files, func(f fs.DirEntry) bool { return !slices.Contains(applied, f.Name()) }) {
		return err
	}
	if err := snapshot(db, to); err != nil {
		return fmt.Errorf("it was not upgraded, as it could not be backed up first: %w", err)
	}
	return nil
}
