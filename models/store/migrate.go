package store

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"

	"gorm.io/gorm"

	"bdx/models"
)

// migrations holds the schema, as numbered SQL files applied in order. A
// released file is never edited.
//
//go:embed migrations/*.sql
var migrations embed.FS

// migrate applies the missing migrations in one transaction, and refuses a
// database that has met migrations which this binary lacks.
func migrate(db *gorm.DB) error {
	return migrateOnly(db, func(string) bool { return true })
}

func migrateOnly(db *gorm.DB, wanted func(name string) bool) error {
	files, err := fs.ReadDir(migrations, "migrations")
	if err != nil {
		return err
	}
	return db.Transaction(func(tx *gorm.DB) error {
		if err := tx.Exec("CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY, applied_at TIMESTAMP NOT NULL)").Error; err != nil {
			return err
		}
		applied, err := appliedMigrations(tx)
		if err != nil {
			return err
		}
		for _, f := range files {
			if slices.Contains(applied, f.Name()) || !wanted(f.Name()) {
				continue
			}
			if err := applyMigration(tx, f.Name()); err != nil {
				return fmt.Errorf("migration %s: %w", f.Name(), err)
			}
		}
		return nil
	})
}

// appliedMigrations returns their names, or Conflict if this binary lacks one.
func appliedMigrations(db *gorm.DB) (applied []string, err error) {
	err = db.Table("migrations").Pluck("name", &applied).Error
	for _, name := range applied {
		if _, err := fs.Stat(migrations, "migrations/"+name); err != nil {
			return nil, models.Errorf(models.Conflict, "a newer bdx wrote it (migration %s is unknown here); upgrade bdx, or restore a backup", name)
		}
	}
	return applied, err
}

func applyMigration(tx *gorm.DB, name string) error {
	sql, err := migrations.ReadFile("migrations/" + name)
	if err != nil {
		return err
	}
	if err := tx.Exec(inDialect(tx, string(sql))).Error; err != nil {
		return err
	}
	return tx.Exec("INSERT INTO migrations (name, applied_at) VALUES (?, ?)", name, models.Now()).Error
}
