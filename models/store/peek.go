package store

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"bdx/models"
)

// PeekProjects lists the projects in the database at path, if there is one,
// without migrating it or disturbing a server that has it open.
func PeekProjects(ctx context.Context, path string) ([]models.Project, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	db, err := connect(path, "_query_only=on", 1)
	if err != nil {
		return nil, err
	}
	projects, err := Reader{db: db.WithContext(ctx)}.Projects()
	return projects, errors.Join(err, disconnect(db))
}
