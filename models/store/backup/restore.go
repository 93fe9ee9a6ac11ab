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
	"time"

	"bdx/config"
	"bdx/models/store"
)

// Restore puts back an archive, or the copy made before an upgrade. The caller
// holds the data folder's lock. Nothing changes unless the backup is sound.
//
// Only the database is replaced: the one in use moves to a new folder, which is
// returned. Other files are put back where they are missing, since those that
// remain are at least as new.
func (in Installation) Restore(ctx context.Context, file string) (setAside string, err error) {
	staged, err := os.MkdirTemp(in.DataDir, ".restore-*")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(staged)
	if err := unpack(file, staged); err != nil {
		return "", fmt.Errorf("%s is not a whole bdx backup: %w", file, err)
	}
	database := filepath.Join(staged, databaseEntry)
	if !exists(database) {
		return "", fmt.Errorf("%s is not a whole bdx backup: it holds no database", file)
	}
	if err := markRestored(ctx, database); err != nil {
		return "", err
	}
	for _, p := range in.parts() {
		if err := p.putBack(filepath.Join(staged, p.name)); err != nil {
			return "", err
		}
	}
	if setAside, err = in.setDatabaseAside(); err != nil {
		return setAside, err
	}
	return setAside, errors.Join(os.Rename(database, in.Database), config.Sync(in.DataDir))
}

// markRestored comes before the database takes its place, so that no crash can
// leave it there armed.
func markRestored(ctx context.Context, database string) error {
	s, err := store.Open(database)
	if err != nil {
		return err
	}
	return errors.Join(s.Write(ctx, (*store.Tx).MarkRestored), s.Close())
}

// setDatabaseAside takes Temporal's files too, whose workflows are ahead of the backup.
func (in Installation) setDatabaseAside() (folder string, err error) {
	for _, old := range []string{in.Database, in.Database + "-wal", in.Database + "-shm", filepath.Join(in.DataDir, "temporal")} {
		if !exists(old) {
			continue
		}
		if folder == "" {
			if folder, err = os.MkdirTemp(in.DataDir, "replaced-"+time.Now().Format(time.DateOnly)+"-"); err != nil {
				return "", err
			}
		}
		if err := os.Rename(old, filepath.Join(folder, filepath.Base(old))); err != nil {
			return folder, err
		}
	}
	return folder, nil
}

func (p part) putBack(staged string) error {
	for _, item := range p.items(staged) {
		from, to := filepath.Join(staged, item), filepath.Join(p.dir, item)
		if exists(to) {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
			return err
		}
		err := os.Rename(from, to)
		if err != nil { // the secrets, which are plain files, may be on another volume
			err = copyFile(from, to)
		}
		if err := errors.Join(err, config.Sync(filepath.Dir(to))); err != nil {
			return err
		}
	}
	return nil
}

func unpack(file, dir string) error {
	if strings.HasSuffix(file, store.BeforeUpgrade) {
		return copyFile(file, filepath.Join(dir, databaseEntry))
	}
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	zipped, err := gzip.NewReader(f)
	if err != nil {
		return err
	}
	for archive := tar.NewReader(zipped); err == nil; {
		var header *tar.Header
		if header, err = archive.Next(); err == nil {
			err = unpackEntry(archive, header, dir)
		}
	}
	if errors.Is(err, io.EOF) {
		_, err = io.Copy(io.Discard, zipped) // the checksum comes last
	}
	return err
}

func unpackEntry(content io.Reader, header *tar.Header, dir string) error {
	name := path.Clean(header.Name)
	to := filepath.Join(dir, name)
	switch {
	case !filepath.IsLocal(name), header.Typeflag != tar.TypeDir && header.Typeflag != tar.TypeReg:
		return fmt.Errorf("it has the entry %q", header.Name)
	case header.Typeflag == tar.TypeDir:
		return os.MkdirAll(to, 0o700)
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	return create(to, header.FileInfo().Mode().Perm(), content)
}

func copyFile(from, to string) error {
	f, err := os.Open(from)
	if err != nil {
		return err
	}
	defer f.Close()
	return create(to, 0o600, f)
}

func create(file string, mode fs.FileMode, content io.Reader) error {
	f, err := os.OpenFile(file, os.O_CREATE|os.O_EXCL|os.O_WRONLY, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, content)
	return errors.Join(err, f.Sync(), f.Close())
}

func exists(file string) bool {
	_, err := os.Lstat(file)
	return err == nil
}
