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
	files, err := fs.ReadDir(migrations, "migrations")
	if err != nil {
		return err
	}
	return db.Transaction(func(tx *gorm.DB) error {
		if err := tx.Exec("CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY, applied_at TIMESTAMP NOT NULL)").Error; err != nil {
			return err
		}
		var applied []string
		if err := tx.Table("migrations").Pluck("name", &applied).Error; err != nil {
			return err
		}
		for _, name := range applied {
			if !slices.ContainsFunc(files, func(f fs.DirEntry) bool { return f.Name() == name }) {
				return fmt.Errorf("a newer bdx wrote it (migration %s is unknown here); upgrade bdx, or restore a backup", name)
			}
		}
		for _, f := range files {
			if slices.Contains(applied, f.Name()) {
				continue
			}
			if err := applyMigration(tx, f.Name()); err != nil {
				return fmt.Errorf("migration %s: %w", f.Name(), err)
			}
		}
		return nil
	})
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
