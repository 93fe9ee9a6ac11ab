// Package backup archives what cannot be rebuilt of an installation, and puts
// it back.
package backup

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"bdx/config"
	"bdx/models/store"
)

// databaseEntry is not the database's usual name, so that a backup which was
// unpacked by hand cannot be served without Restore's precautions.
const databaseEntry = "database"

// Installation says where an installation's state is.
type Installation struct {
	DataDir, SecretsDir string
	// Database is the SQLite file, which is where Restore puts any database.
	Database string
	// PostgresURL, if set, is the database that Write copies instead.
	PostgresURL string
}

// part is a folder of the archive. Each match of its patterns is kept whole.
type part struct {
	name, dir string
	patterns  []string
}

func (in Installation) parts() []part {
	return []part{
		{"data", in.DataDir, []string{"config.yaml", config.MachineFile, "alerts.jsonl*", "logins/*", "checkouts/cache/*.git"}},
		{"secrets", in.SecretsDir, []string{config.AdminTokenFile, "secrets.json"}},
	}
}

// Write makes a new archive, private to its owner, while a server may be
// running. The archive appears only once it is whole and on disk.
func (in Installation) Write(ctx context.Context, file string) error {
	if _, err := os.Lstat(file); err == nil {
		return fmt.Errorf("%s exists already; name a new file", file)
	}
	if _, err := os.Stat(in.DataDir); err != nil {
		return fmt.Errorf("there is nothing to back up (%w); set BDX_DATA_DIR", err)
	}
	draft, err := os.CreateTemp(filepath.Dir(file), ".bdx-backup-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	zipped := gzip.NewWriter(draft)
	archive := tar.NewWriter(zipped)
	err = in.fill(ctx, archive, draft.Name()+".db")
	if err := errors.Join(err, archive.Close(), zipped.Close(), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return errors.Join(os.Rename(draft.Name(), file), config.Sync(filepath.Dir(file)))
}

// fill takes the database first, as a file is written before the row that names it.
func (in Installation) fill(ctx context.Context, archive *tar.Writer, scratch string) error {
	snapshot, database := store.Snapshot, in.Database
	if in.PostgresURL != "" {
		snapshot, database = store.SnapshotPostgres, in.PostgresURL
	}
	defer os.Remove(scratch)
	if err := snapshot(ctx, database, scratch); err != nil {
		return err
	}
	if err := add(archive, scratch, databaseEntry); err != nil {
		return err
	}
	for _, p := range in.parts() {
		for _, item := range p.items(p.dir) {
			for _, root := range piecesOf(item) {
				if err := p.addTree(ctx, archive, root); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// items lists what the part has in dir.
func (p part) items(dir string) (items []string) {
	for _, pattern := range p.patterns {
		found, _ := fs.Glob(os.DirFS(dir), pattern) // only a bad pattern fails
		items = append(items, found...)
	}
	return items
}

// piecesOf orders a repository so that it can be copied while git works in it:
// loose refs before packed ones, and refs before the objects that they need.
func piecesOf(item string) []string {
	if !strings.HasPrefix(item, "checkouts/") {
		return []string{item}
	}
	return []string{item + "/HEAD", item + "/config", item + "/refs", item + "/packed-refs", item + "/objects"}
}

// addTree passes over what is gone by the time it is reached, such as git's
// temporary files, and over git's locks.
func (p part) addTree(ctx context.Context, archive *tar.Writer, root string) error {
	return fs.WalkDir(os.DirFS(p.dir), root, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && path.Ext(name) != ".lock" && (entry.IsDir() || entry.Type().IsRegular()) {
			err = add(archive, filepath.Join(p.dir, name), path.Join(p.name, name))
		}
		if errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
		return errors.Join(err, ctx.Err())
	})
}

// add takes a file as far as it reached when opened, as a log may be growing.
func add(archive *tar.Writer, file, name string) error {
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	header, err := tar.FileInfoHeader(info, "")
	if err != nil {
		return err
	}
	header.Name = name
	if err := archive.WriteHeader(header); err != nil {
		return err
	}
	_, err = io.CopyN(archive, f, header.Size)
	return err
}
